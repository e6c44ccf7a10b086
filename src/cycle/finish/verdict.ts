import type { Card } from '../../../board-adapter/card.ts';
import { unprovenCards } from '../../cards/evidence.ts';
import { COMMITTED, cardForCommit, isClosed, isFeedback, isOpen, mayBeHandedOff } from '../../cards/kinds.ts';
import { labelOf } from '../../cards/label.ts';
import type { BoardState, Move } from '../../cards/moves.ts';
import { applyMoves, onCard, readBoard, record } from '../../cards/moves.ts';
import { PROOFS } from '../../cards/proofs.ts';
import { planByOwnProof } from '../../cards/sync.ts';
import { namedTests } from '../../gate/test-results.ts';
import type { Stop } from '../../loop/limits.ts';
import { notice } from '../../loop/loop.ts';
import { checksOf } from '../../state/state.ts';
import { phrase } from '../../system/templates.ts';
import { codeSpan, count, oneLine } from '../../system/text.ts';
import { tidyAfterChecks } from '../judging/check-artifacts.ts';
import type { AtTip } from '../landing/tip.ts';
import type { Assessment, DecideAgain } from '../look.ts';
import { hasManualChangeSince, TIP_HAS_MOVED } from '../look.ts';
import { planDeclinedFeedback, whyUnreviewed } from '../review/findings.ts';
import { planAudit } from './audit.ts';
import type { Confirmation } from './clean-checkout.ts';

const PROOFS_BUDGET_MS = 30_000;

/** A card's own command runs when the card is taken up. A run that ends looks at the rest. */
export async function tryRemainingProofs(tip: AtTip, cards: Card[]): Promise<void> {
  const { loop } = tip;
  if (loop.ledger.read().kept === 0) return;
  const deadline = Date.now() + PROOFS_BUDGET_MS;
  for (const card of cards) if (Date.now() < deadline) applyMoves(loop, await planByOwnProof(tip, card));
}

/** Work that was kept is put before the person, even where nothing proves that its card is finished. */
function planWorkedCards({ cards, state }: BoardState): Move[] {
  const hasOwnEnding = (card: Card): boolean => labelOf(card).fingerprint === COMMITTED || isFeedback(card);
  return cards
    .filter((card) => state.cards[card.id]?.worked && mayBeHandedOff(card, state) && !hasOwnEnding(card))
    .map((card) => ({ kind: 'hand-off', card, proof: PROOFS.none('the goal was met with its work in place') }));
}

/** Of a red suite that cannot be read test by test, nobody knows that the work has made it no redder. */
async function planUnreadRedSuite({ loop, results, status }: AtTip): Promise<Move[]> {
  const { kept, met } = loop.ledger.read();
  const run = kept > 0 && met?.commit !== status.head ? await results.tests() : undefined;
  if (!run || run.result.passed || run.ranNoTest || namedTests(run.report).length > 0) return [];
  const doubts = [phrase('doubt.unread-red', { command: codeSpan(oneLine(run.result.command)) })];
  const title = phrase('card.unread-red.title');
  const waiting = loop.board.list().cards.find((card) => card.title === title && !isClosed(card));
  return onCard(waiting, { title, status: 'review' }, (card) => [
    record({ type: 'doubted', card, doubts, commit: status.head }),
    { kind: 'note', id: card, note: `Doubt: ${doubts[0]}` },
  ]);
}

/** Hands off the card for a DoD that failed on the commit: with its proof, or with a doubt. Then records the verdict, unless its review is missing. */
function planMet({ cards, state }: BoardState, commit: string, { fault }: Confirmation): Move[] {
  const { frozen, met } = state;
  const card = cardForCommit(cards);
  const verdict = { commit, checks: checksOf(frozen), uncommitted: fault && true };
  const isRepeat = met?.uncommitted && met.commit === commit && met.checks === verdict.checks;
  const moves: Move[] = [];
  if (card && fault && !isRepeat) {
    const doubts = [fault.doubt];
    moves.push(record({ type: 'doubted', card: card.id, doubts, commit, closed: isClosed(card) }));
    moves.push({ kind: 'note', id: card.id, note: `Doubt: ${fault.doubt}` });
  }
  const proof = fault ? PROOFS.none('the agent could not fix it') : PROOFS.freshCheckout();
  if (card && isOpen(card)) moves.push({ kind: 'hand-off', card, proof });
  if (fault || !whyUnreviewed(state))
    moves.push(record({ type: 'met', ...verdict, settles: fault ? undefined : card?.id }));
  return moves;
}

function verdictWords({ cards, state }: BoardState, { fault }: Confirmation): string {
  if (fault) return 'The checks pass in the working tree, but not on what is committed.';
  const unreviewed = whyUnreviewed(state);
  if (unreviewed) return `The checks pass, but the work was not reviewed. ${unreviewed}`;
  const { length } = unprovenCards(cards, state);
  if (length > 0) return `The checks pass, but ${count(length, 'card has', 'cards have')} no evidence.`;
  return `The Definition of Done passes${state.cycles === 0 ? ' already, so nothing was done' : ''}.`;
}

/** Puts all that was done before the person, and records that the goal is met. */
export async function giveVerdict(tip: AtTip, { cards, confirmation = {} }: Assessment): Promise<Stop | DecideAgain> {
  const { loop, status } = tip;
  await tryRemainingProofs(tip, cards);
  applyMoves(loop, planWorkedCards(readBoard(loop)));
  applyMoves(loop, await planAudit(tip));
  applyMoves(loop, await planUnreadRedSuite(tip));
  if (hasManualChangeSince(tip)) return TIP_HAS_MOVED;
  applyMoves(loop, planDeclinedFeedback(readBoard(loop)));
  await tidyAfterChecks(tip);
  const { servicesProblem } = tip.worker.cache;
  if (servicesProblem) notice(loop, phrase('take-up.no-services', { problem: oneLine(servicesProblem, 600) }));
  applyMoves(loop, planMet(readBoard(loop), status.head, confirmation));
  return { kind: 'stop', reason: 'dod', message: verdictWords(readBoard(loop), confirmation) };
}
