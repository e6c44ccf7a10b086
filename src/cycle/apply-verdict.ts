import type { Card } from '../../board-adapter/index.ts';
import { planAfterVerdict, wasSplit } from '../cards/after-verdict.ts';
import { labelOf, tagsFor } from '../cards/label.ts';
import type { Move } from '../cards/moves.ts';
import { applyMoves, createCard, readBoard } from '../cards/moves.ts';
import { cardsForFlakyTests } from '../cards/new-cards.ts';
import { addCards, existingCard, orderProblems } from '../cards/reported.ts';
import { hasNoteOf, withNote } from '../cards/text.ts';
import type { Loop } from '../loop/loop.ts';
import { isLoopsClaim } from '../loop/worker.ts';
import type { Recorded } from '../state/subjects/cycles.ts';
import type { Report } from '../state/verdict.ts';
import { plainReason } from '../state/verdict.ts';
import { Refusal } from '../system/errors.ts';
import { phrase } from '../system/templates.ts';
import { oneLine } from '../system/text.ts';

/* What a finished cycle does to the board. Each part may be repeated. */

/** Writes the verdict under a card, and returns that. Undefined where it was deleted or broken meanwhile. */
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
      const body = withNote(card, `cycle-${open.cycle}`, `judged ${outcome}${where}: ${plainReason(reason)}`, words);
      return { body, claim: isLoopsClaim(loop, card.claimed_by) ? card.claimed_by : undefined };
    });
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** The report without the cards that the board has already, which must not pass for new ideas. */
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

/** The cards that a verdict asks for. */
export function addReportedCards(loop: Loop, cycle: Recorded): void {
  const { report: { cards: reported = [], promote = [] } = {}, flaky = [] } = cycle.verdict;
  if (reported.length + promote.length + flaky.length === 0) return;
  const { cards } = loop.board.list();
  const whole = cards.find((card) => cycle.cards.includes(card.id) && wasSplit(card, cycle.verdict));
  const promoted = cards.filter(({ id }) => promote.includes(id));
  applyMoves(loop, cardsForFlakyTests(flaky, cards));
  addCards(loop, reported, { kind: 'idea', whole: whole?.id });
  applyMoves(
    loop,
    promoted.map(({ id }) => ({ kind: 'promote', id })),
  );
}

/** A step that had no card gets one in review, so that the person sees it. */
export function giveStepACard(loop: Loop, open: Recorded): void {
  const { cycle, verdict, landing } = open;
  const { commit } = landing;
  const { doubts } = verdict;
  if (commit === undefined && doubts.length === 0) return;
  const title = phrase('card.look.title', { cycle, summary: oneLine(verdict.reason, 100) });
  const { id } =
    loop.board.list().cards.find((card) => labelOf(card).cycle === cycle) ??
    createCard(loop, { title, status: 'review', tags: tagsFor({ kind: 'step', cycle }) });
  const moves: Move[] = [];
  if (commit && !loop.ledger.read().cards[id]?.commits.includes(commit))
    moves.push({ kind: 'record', entry: { type: 'adopted', cycle, card: id, commit } });
  if (doubts.length > 0) moves.push({ kind: 'record', entry: { type: 'doubted', card: id, doubts, commit } });
  applyMoves(loop, moves);
  noteOnCard(loop, id, { ...open, landing: { commit } });
}

export function moveOwnCards(loop: Loop, open: Recorded): void {
  const inGit = loop.repository !== undefined;
  for (const id of open.cards) {
    const card = noteOnCard(loop, id, open);
    if (card) applyMoves(loop, planAfterVerdict(card, open, readBoard(loop), { inGit }));
  }
}
