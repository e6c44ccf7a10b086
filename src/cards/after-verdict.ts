import type { Card } from '../../board-adapter/index.ts';
import type { Recorded } from '../state/subjects/cycles.ts';
import type { Verdict } from '../state/verdict.ts';
import { leavesStepPending, plainReason, saysDone } from '../state/verdict.ts';
import { phrase } from '../system/templates.ts';
import { count, oneLine } from '../system/text.ts';
import { goalCardsOf } from './evidence.ts';
import { hasNoFinding, isFeedback, isPlanned } from './kinds.ts';
import type { BoardState, Move } from './moves.ts';
import { record } from './moves.ts';
import { PROOFS, proofByParts } from './proofs.ts';
import { cardSettingsOf } from './settings.ts';

/** An agent that changes nothing, reports cards and does not call its own done or blocked has split it. */
export function wasSplit(card: Card, { outcome, report }: Verdict): boolean {
  const hasParts = Boolean(report?.cards?.length);
  return outcome === 'unchanged' && hasParts && (report?.status ?? 'progress') === 'progress' && isPlanned(card);
}

const accountOf = ({ report, said }: Verdict): string | undefined => report?.summary ?? report?.tried ?? said;

/** The agent calls its card done, and no step of that card was kept. It is believed the second time, with a doubt. */
function planUnchanged(card: Card, verdict: Verdict, { cards, state }: BoardState): Move[] {
  const proof = proofByParts(card, cards, state);
  if (proof) return [{ kind: 'hand-off', card, proof }];
  if ((state.cards[card.id]?.callsWithoutChange ?? 0) < 2) return [];
  const doubt = phrase('doubt.card-unchanged', { account: oneLine(accountOf(verdict) ?? '', 400) });
  // The reviewer can confirm it, and otherwise the card is named for having no evidence.
  if (goalCardsOf(cards, state).some(({ id }) => id === card.id))
    return [{ kind: 'hand-off', card, proof: PROOFS.none(doubt) }];
  return [
    record({ type: 'doubted', card: card.id, doubts: [doubt], untilWork: true }),
    { kind: 'hand-off', card, proof: PROOFS.none('the agent says that it needs no change') },
  ];
}

/** Where the verdict on a cycle takes its card. One that a check can prove is handed off by that, as the next cycle begins. */
export function planAfterVerdict(
  card: Card,
  cycle: Recorded,
  board: BoardState,
  { inGit }: { inGit: boolean },
): Move[] {
  const { verdict } = cycle;
  const cardSettings = cycle.group ? cardSettingsOf(card, board.state) : cycle.cardSettings;
  const { outcome, report } = verdict;
  const history = board.state.cards[card.id];
  const isStillInHand = card.status === 'in-progress' && !card.blocked;
  if (!history || !isStillInHand || leavesStepPending(verdict) || outcome === 'interrupted') return [];
  const block = (reason: string): Move[] => [{ kind: 'block', id: card.id, reason }];
  if (verdict.dispute) {
    const values = { reason: oneLine(verdict.dispute, 400), saved: cycle.landing.saved && cycle.cycle };
    return block(phrase('card.wrong-test', values));
  }

  const isCalledDone = saysDone(verdict) && (outcome === 'kept' || outcome === 'unchanged');
  const hasCheck = history.broke !== undefined || cardSettings.verify !== undefined || !hasNoFinding(card);
  if (isCalledDone && !hasCheck && !wasSplit(card, verdict)) {
    const { worked, provingTests = [], testsNote } = history;
    const onItsWord = PROOFS.none(testsNote ?? report?.summary ?? 'the agent ended its turn');
    const proof = provingTests.length > 0 ? PROOFS.newTests(provingTests, testsNote) : onItsWord;
    const needsNoStep = cardSettings.research || !inGit;
    if (worked || needsNoStep) return [{ kind: 'hand-off', card, proof }];
    if (report && !isFeedback(card)) return planUnchanged(card, verdict, board);
  }
  // An agent that changes nothing for a piece of feedback disagrees with it, and will do so again.
  const disagrees = isCalledDone && isFeedback(card);
  if (report?.status === 'blocked' || disagrees) return block(accountOf(verdict) ?? 'the agent gave no reason');
  if (history.attempts < cycle.frozen.settings.cardAttempts) return [];
  const reasons = new Set([verdict.reason, ...history.rejected.map(({ reason }) => reason).reverse()]);
  return block(
    `${count(history.attempts, 'cycle')} in a row kept nothing: ${[...reasons].map(plainReason).join(' | ')}`,
  );
}
