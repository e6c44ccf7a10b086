import type { Card } from '../../board-adapter/index.ts';
import { AGENT_TAG, hasNoFinding, isPlanned, isReviewers } from '../cards/kinds.ts';
import { block, handOff } from '../cards/moves.ts';
import { handOffByParts, testsProof } from '../cards/proofs.ts';
import { addCards, existingCard, orderProblems } from '../cards/reported.ts';
import { addFlakyCards } from '../cards/sync.ts';
import { hasTag } from '../cards/terms.ts';
import { hasNoteOf, withNote } from '../cards/text.ts';
import { saysDone } from '../ledger/fold-cycle.ts';
import type { Recorded } from '../ledger/state.ts';
import type { Report } from '../ledger/verdict.ts';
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

/** The report without the cards that the board has already, which must not pass for a new angle. */
export function withNewCardsOnly(loop: Loop, report: Report | undefined): Report | undefined {
  if (!report?.cards && !report?.promote) return report;
  const { cards } = loop.board.list();
  const { cards: reported = [], leftOut = [] } = report;
  const ids = new Map(reported.map((each) => [each.key, existingCard(each, reported, cards)?.id]));
  const problems = [...leftOut, ...orderProblems(reported, cards)];
  return {
    ...report,
    cards: report.cards
      ?.filter((each) => !existingCard(each, reported, cards))
      .map((each) => ({ ...each, after: each.after?.map((name) => (ids.get(name) ? `#${ids.get(name)}` : name)) })),
    promote: report.promote?.filter((id) =>
      cards.some((card) => card.id === id && card.status === 'backlog' && !card.blocked),
    ),
    leftOut: problems.length > 0 ? problems : undefined,
  };
}

/** An agent that changes nothing, reports cards and does not call its own done or blocked has split it. */
function splitCard({ card, verdict: { outcome, report } }: Recorded, cards: Card[]): number | undefined {
  const isSplit = outcome === 'unchanged' && report?.cards?.length && (report.status ?? 'progress') === 'progress';
  return isSplit ? cards.find((own) => own.id === card && isPlanned(own))?.id : undefined;
}

/** The cards that a verdict asks for. Each is made once, however often this runs. */
export function addReportedCards(loop: Loop, cycle: Recorded): void {
  const { report, flaky = [] } = cycle.verdict;
  addFlakyCards(loop, flaky);
  if (!report?.cards?.length && !report?.promote?.length) return;
  const { cards } = loop.board.list();
  addCards(loop, report.cards ?? [], { tags: [AGENT_TAG], whole: splitCard(cycle, cards) });
  for (const { id } of cards.filter((card) => report.promote?.includes(card.id))) {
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

/** The agent calls its card done, and no step of that card was kept. It is believed the second time, with a doubt. */
function finishUnchanged(loop: Loop, card: Card, { verdict: { report, said } }: Recorded): void {
  if (handOffByParts(loop, card) || (loop.ledger.read().cards[card.id]?.callsWithoutChange ?? 0) < 2) return;
  const doubt = phrase('doubt.card-unchanged', {
    account: oneLine(report?.summary ?? report?.tried ?? said ?? '', 400),
  });
  loop.ledger.append({ type: 'doubted', card: card.id, doubts: [doubt], untilWork: true });
  handOff(loop, card, 'the agent says that it needs no change', false);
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
  const hasProof = record.broke !== undefined || open.terms.verify !== undefined || !hasNoFinding(card);
  const needsNoStep = open.terms.research || !loop.repository;
  const isDone = saysDone(verdict) && (outcome === 'kept' || outcome === 'unchanged');
  if (verdict.dispute)
    block(
      loop,
      card.id,
      phrase('card.dispute', { reason: oneLine(verdict.dispute, 400), adopt: open.landing.saved && open.cycle }),
    );
  else if (!hasProof && isDone && (record.worked || needsNoStep) && !splitCard(open, [card])) {
    const tests = testsProof(card, loop.ledger.read());
    handOff(loop, card, tests ?? report?.summary ?? 'the agent ended its turn', tests !== undefined);
  } else if (!hasProof && isDone && !isReviewers(card) && report && !splitCard(open, [card]))
    finishUnchanged(loop, card, open);
  // An agent that changes nothing for a finding disagrees with it, and will do so again.
  else if (report?.status === 'blocked' || (isDone && isReviewers(card)))
    block(loop, card.id, report?.summary ?? report?.tried ?? verdict.said ?? 'the agent gave no reason');
  else if (record.attempts >= open.pin.settings.cardAttempts) {
    const reasons = new Set([reason, ...record.rejected.map((rejected) => rejected.reason).reverse()]);
    block(loop, card.id, `${count(record.attempts, 'cycle')} in a row kept nothing: ${[...reasons].join(' | ')}`);
  }
}
