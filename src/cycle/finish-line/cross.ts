import type { Card } from '../../../board-adapter/card.ts';
import { COMMITTED, cardForCommit, isClosed, isOpen, isReviewers } from '../../cards/kinds.ts';
import { mayBeHandedOff } from '../../cards/match.ts';
import { handOff } from '../../cards/moves.ts';
import { tryProof } from '../../cards/proofs.ts';
import { tagValue } from '../../cards/terms.ts';
import { earlierEdits } from '../../gate/doubts/earlier-edits.ts';
import { CYCLE_TRAILER } from '../../landing/commit-message.ts';
import type { AtTip } from '../../landing/tip.ts';
import type { LoopState } from '../../ledger/state.ts';
import { checksOf } from '../../ledger/state.ts';
import type { Stop } from '../../loop/limits.ts';
import type { Loop } from '../../loop/loop.ts';
import { baselineOf, checkCommands } from '../../loop/step-start.ts';
import { git, splitNul } from '../../system/git.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { phrase } from '../../system/templates.ts';
import type { Change } from '../../workspace/workspace.ts';
import type { Assessment } from '../assess.ts';
import { tidyAfterChecks } from '../byproducts.ts';
import { doubtBlockedFindings, whyUnreviewed } from '../review/findings.ts';
import { submissionOfFiles } from '../submission.ts';
import type { Confirmation } from './confirm.ts';

const PROOFS_BUDGET_MS = 30_000;

/** A card's own command runs when the card is taken up. A run that ends looks at the rest. */
export async function tryRemainingProofs({ loop, results }: AtTip, cards: Card[]): Promise<void> {
  if (loop.ledger.read().kept === 0) return;
  const deadline = Date.now() + PROOFS_BUDGET_MS;
  for (const card of cards) if (Date.now() < deadline) await tryProof(loop, card, results);
}

/** Work that was kept is put before the person, even where nothing proves that its card is finished. */
function handOffWorkedCards(loop: Loop): void {
  const state = loop.ledger.read();
  for (const card of loop.board.list().cards) {
    if (
      isOpen(card) &&
      state.cards[card.id]?.worked &&
      mayBeHandedOff(card, state) &&
      tagValue(card, 'fp') !== COMMITTED &&
      !isReviewers(card)
    ) {
      handOff(loop, card, 'the goal was met with its work in place', false);
    }
  }
}

/** The checks' files that the loop edited, and all that was added since. One that the person has edited is theirs again. */
async function changesToAudit(root: string, origins: LoopState['origins']): Promise<Change[]> {
  const changes: Change[] = [];
  const added = new Set<string>();
  const log = (commit: string, flags: string[], ...paths: string[]): Promise<string> =>
    git(root, ['--literal-pathspecs', 'log', '--ignore-missing', ...flags, `${commit}..HEAD`, '--', ...paths]);
  for (const [path, { commit }] of Object.entries(origins)) {
    const byPerson = await log(commit, ['-1', '--format=%H', '--invert-grep', `--grep=^${CYCLE_TRAILER}:`], path);
    if (byPerson === '') changes.push({ path, kind: 'modified' });
  }
  for (const commit of new Set(Object.values(origins).map(({ commit }) => commit))) {
    const names = await log(commit, ['-z', '--format=', '--name-only', '--no-renames', '--diff-filter=A']);
    for (const path of splitNul(names)) if (!Object.hasOwn(origins, path)) added.add(path);
  }
  return [...changes, ...[...added].map((path): Change => ({ path, kind: 'added' }))];
}

async function auditEdits({ loop, worker, results }: AtTip): Promise<void> {
  const { origins, pin } = loop.ledger.read();
  if (Object.keys(origins).length === 0) return;
  const changes = await changesToAudit(worker.workspace.root, origins);
  const files = { changes, before: await baselineOf(worker, results, checkCommands(pin)), after: results };
  const doubts = await earlierEdits(submissionOfFiles(loop, worker, files, (path) => origins[path]?.commit ?? 'HEAD'));
  if (doubts.length > 0) {
    const editors = Object.values(origins).map(({ card }) => card);
    const waiting = loop.board.list().cards.find((card) => editors.includes(card.id) && !isClosed(card));
    const card = waiting ?? loop.board.create({ title: phrase('card.audit.title'), status: 'review' });
    const about = changes.filter(({ kind }) => kind === 'modified').map(({ path }) => ({ path }));
    // The first of the origins is the oldest.
    const base = Object.values(origins)[0]?.commit ?? 'HEAD';
    const edits = ['--literal-pathspecs', 'log', '-1', '--format=%H', '--', ...about.map(({ path }) => path)];
    const commit = await git(worker.workspace.root, edits);
    loop.ledger.append({ type: 'doubted', card: card.id, doubts, commit, ground: { base, about } });
    loop.board.update(card.id, () => ({ note: doubts.map((doubt) => `Doubt: ${doubt}`).join('\n') }));
  }
  loop.ledger.append({ type: 'audited' });
}

/** Hands off the card for a DoD that failed on the commit: with its proof, or with a doubt. Then records the verdict, unless its review is missing. */
function recordMet({ loop, status }: AtTip, { fault }: Confirmation): void {
  const { pin, met } = loop.ledger.read();
  const card = cardForCommit(loop.board.list().cards);
  const verdict = { commit: status.head, checks: checksOf(pin), uncommitted: fault && true };
  const isRepeat = met?.uncommitted && met.commit === verdict.commit && met.checks === verdict.checks;
  if (card && fault && !isRepeat) {
    loop.ledger.append({
      type: 'doubted',
      card: card.id,
      doubts: [fault.doubt],
      commit: status.head,
      closed: isClosed(card),
    });
    loop.board.update(card.id, () => ({ note: maskSecrets(`Doubt: ${fault.doubt}`) }));
  }
  if (card && isOpen(card))
    handOff(loop, card, fault ? 'the agent could not fix it' : 'a fresh checkout passes', !fault);
  if (!fault && whyUnreviewed(loop.ledger.read())) return;
  loop.ledger.append({ type: 'met', ...verdict, settles: fault ? undefined : card?.id });
}

/** The last things to do once the DoD is green. */
export async function crossFinishLine(tip: AtTip, { cards, confirmation = {} }: Assessment): Promise<Stop> {
  await tryRemainingProofs(tip, cards);
  handOffWorkedCards(tip.loop);
  await auditEdits(tip);
  doubtBlockedFindings(tip.loop, tip.status.head);
  await tidyAfterChecks(tip);
  recordMet(tip, confirmation);
  const already = tip.loop.ledger.read().cycles === 0 ? ' already, so nothing was done' : '';
  const unreviewed = whyUnreviewed(tip.loop.ledger.read());
  const passes = unreviewed
    ? `The checks pass, but the work was not reviewed. ${unreviewed}`
    : `The Definition of Done passes${already}.`;
  const message = confirmation.fault ? 'The checks pass in the working tree, but not on what is committed.' : passes;
  return { kind: 'stop', reason: 'dod', message };
}
