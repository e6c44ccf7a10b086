import { planAfterVerdict, wasSplit } from '../../cards/after-verdict.ts';
import { labelOf, tagsFor } from '../../cards/label.ts';
import type { BoardState, Move } from '../../cards/moves.ts';
import { applyMoves, onCard, readBoard, record } from '../../cards/moves.ts';
import { cardsForFlakyTests } from '../../cards/new-cards.ts';
import { addCards, existingCard, orderProblems } from '../../cards/reported.ts';
import type { Loop } from '../../loop/loop.ts';
import type { Recorded } from '../../state/subjects/cycles.ts';
import type { Landing, Report } from '../../state/verdict.ts';
import { leavesStepPending, plainReason } from '../../state/verdict.ts';
import { phrase } from '../../system/templates.ts';
import { oneLine } from '../../system/text.ts';

/* What a finished cycle does to the board. Each part may be repeated. */

function verdictNote(id: number, { cycle, verdict }: Recorded, { commit, saved }: Landing): Move {
  const { outcome, reason, doubts, said, detail } = verdict;
  const where = commit ? ` (${commit.slice(0, 7)})` : saved ? ` (saved at ${saved})` : '';
  const words = [...doubts.map((doubt) => `Doubt: ${doubt}`), ...verdict.notes, outcome !== 'kept' && (detail ?? said)]
    .filter(Boolean)
    .join('\n');
  return { kind: 'note-verdict', id, cycle, line: `judged ${outcome}${where}: ${plainReason(reason)}`, words };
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
export function planCardForStep(open: Recorded, { cards, state }: BoardState): Move[] {
  const { cycle, verdict, landing } = open;
  const { commit } = landing;
  const { doubts } = verdict;
  if (commit === undefined && doubts.length === 0) return [];
  const title = phrase('card.look.title', { cycle, summary: oneLine(verdict.reason, 100) });
  const known = cards.find((card) => labelOf(card).cycle === cycle);
  return onCard(known, { title, status: 'review', tags: tagsFor({ kind: 'step', cycle }) }, (card) => [
    ...(commit && !state.cards[card]?.commits.includes(commit)
      ? [record({ type: 'adopted', cycle, card, commit })]
      : []),
    ...(doubts.length > 0 ? [record({ type: 'doubted', card, doubts, commit })] : []),
    verdictNote(card, open, { commit }),
  ]);
}

export function moveOwnCards(loop: Loop, open: Recorded): void {
  const inGit = loop.repository !== undefined;
  const { returned = [] } = open;
  // What comes of a group as a whole is noted on its first card.
  const isAboutGroup = open.cards.length === 0 || leavesStepPending(open.verdict);
  const noted = isAboutGroup ? [...open.cards, ...returned].slice(0, 1) : open.cards;
  const notes = noted.map((id) => verdictNote(id, open, open.landing));
  applyMoves(
    loop,
    returned.map((id) => ({ kind: 'release', id })),
  );
  for (const card of applyMoves(loop, notes))
    applyMoves(loop, planAfterVerdict(card, open, readBoard(loop), { inGit }));
}
