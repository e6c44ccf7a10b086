import type { Card } from '../../board-adapter/index.ts';
import { AGENT_TAG, isReviewers } from '../cards/kinds.ts';
import { block, handOff } from '../cards/moves.ts';
import { addFlakyCards } from '../cards/sync.ts';
import { hasTag, tagValue, withVerify } from '../cards/terms.ts';
import { hasNoteOf, withNote } from '../cards/text.ts';
import type { Report, Verdict } from '../ledger/entries.ts';
import { saysDone } from '../ledger/fold-cycle.ts';
import type { Recorded } from '../ledger/state.ts';
import type { Loop } from '../loop/loop.ts';
import { isLoopsClaim } from '../loop/worker.ts';
import { Refusal } from '../system/errors.ts';
import { maskSecrets } from '../system/secrets.ts';
import { phrase } from '../system/templates.ts';
import { count, oneLine } from '../system/text.ts';
import { leavesStepPending } from './verdict.ts';

function noteOnCard(loop: Loop, id: number, open: Recorded): Card | undefined {
  const { commit, saved } = open.landing;
  const { verdict } = open;
  const { outcome, reason, doubts, said, detail } = verdict;
  const where = commit ? ` (${commit.slice(0, 7)})` : saved ? ` (saved at ${saved})` : '';
  const words = [...doubts.map((doubt) => `Doubt: ${doubt}`), ...verdict.notes, outcome !== 'kept' && (detail ?? said)]
    .filter(Boolean)
    .join('\n');
  try {
    return loop.board.update(id, (card) => {
      if (hasNoteOf(card, open.cycle)) return undefined;
      const body = withNote(card, `cycle-${open.cycle}`, `judged ${outcome}${where}: ${reason}`, words);
      return { body, claim: isLoopsClaim(loop, card.claimed_by) ? card.claimed_by : undefined };
    });
  } catch (error) {
    // The card was deleted or broken meanwhile. The ledger has the verdict all the same.
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

const gist = (title: string): string =>
  maskSecrets(oneLine(title))
    .toLowerCase()
    .replace(/[\s.,:;!'"`]+/g, ' ')
    .trim();

/** The report without the cards that the board has already, which must not pass for a new angle. */
export function withNewCardsOnly(loop: Loop, report: Report | undefined): Report | undefined {
  if (!report?.cards && !report?.promote) return report;
  const { cards } = loop.board.list();
  const known = new Set(cards.map(({ title }) => gist(title)));
  return {
    ...report,
    cards: report.cards?.filter(({ title }) => !known.has(gist(title))),
    promote: report.promote?.filter((id) =>
      cards.some((card) => card.id === id && card.status === 'backlog' && !card.blocked),
    ),
  };
}

/** The cards that a verdict asks for. Each is made once, however often this runs. */
export function addReportedCards(loop: Loop, { report, flaky = [] }: Verdict): void {
  addFlakyCards(loop, flaky);
  if (!report?.cards?.length && !report?.promote?.length) return;
  const { cards } = loop.board.list();
  const titles = new Set(cards.map(({ title }) => title));
  for (const { title, body = '', verify } of report?.cards ?? []) {
    const fields = {
      title: maskSecrets(oneLine(title)),
      body: verify ? withVerify(maskSecrets(body), verify) : maskSecrets(body),
    };
    if (fields.title && !titles.has(fields.title)) loop.board.create({ ...fields, status: 'todo', tags: [AGENT_TAG] });
    titles.add(fields.title);
  }
  for (const { id } of cards.filter((card) => report?.promote?.includes(card.id))) {
    loop.board.update(id, ({ status }) => (status === 'backlog' ? { status: 'todo' } : undefined));
  }
}

/** A step that had no card gets one in review, so that the person sees it. */
export function giveStepACard(loop: Loop, open: Recorded): void {
  const { commit } = open.landing;
  const { verdict } = open;
  const { doubts } = verdict;
  if (commit === undefined && doubts.length === 0) return;
  const { cards } = loop.board.list();
  const tag = `cycle:${open.cycle}`;
  const title = maskSecrets(phrase('card.look.title', { cycle: open.cycle, summary: oneLine(verdict.reason, 100) }));
  const { id } =
    cards.find((card) => hasTag(card, tag)) ??
    loop.board.create({ title, status: 'review', tags: [AGENT_TAG, tag, 'unproven'] });
  if (commit && !loop.ledger.read().cards[id]?.commits.includes(commit))
    loop.ledger.append({ type: 'adopted', cycle: open.cycle, card: id, commit });
  if (doubts.length > 0) loop.ledger.append({ type: 'doubted', card: id, doubts, commit });
  noteOnCard(loop, id, { ...open, landing: { commit } });
}

/** A card that has a proof is handed off by that, when the next cycle begins. */
export function moveOwnCard(loop: Loop, open: Recorded): void {
  const { verdict } = open;
  const card = open.card === undefined ? undefined : noteOnCard(loop, open.card, open);
  if (!card) return;
  const record = loop.ledger.read().cards[card.id];
  const { outcome, report, reason } = verdict;
  if (card.status !== 'in-progress' || card.blocked || !record) return;
  if (leavesStepPending(verdict) || outcome === 'interrupted') return;
  const hasProof =
    open.terms.verify !== undefined ||
    (tagValue(card, 'fp') !== undefined && tagValue(card, 'source') !== 'flaky' && !isReviewers(card));
  const needsNoStep = open.terms.research || !loop.repository;
  const isDone = saysDone(verdict) && (outcome === 'kept' || outcome === 'unchanged');
  if (verdict.dispute)
    block(
      loop,
      card.id,
      phrase('card.dispute', { reason: oneLine(verdict.dispute, 400), adopt: open.landing.saved && open.cycle }),
    );
  else if (!hasProof && isDone && (record.worked || needsNoStep))
    handOff(loop, card, report?.summary ?? 'the agent ended its turn', false);
  // An agent that changes nothing for a finding disagrees with it, and will do so again.
  else if (report?.status === 'blocked' || (isDone && isReviewers(card)))
    block(loop, card.id, report?.summary ?? report?.tried ?? verdict.said ?? 'the agent gave no reason');
  else if (record.attempts >= open.pin.settings.cardAttempts) {
    const reasons = new Set([reason, ...record.rejected.map((rejected) => rejected.reason).reverse()]);
    block(loop, card.id, `${count(record.attempts, 'cycle')} in a row kept nothing: ${[...reasons].join(' | ')}`);
  }
}
