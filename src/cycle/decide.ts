import type { Choice } from '../cards/choose.ts';
import { chooseCard } from '../cards/choose.ts';
import { cardForCommit, correctedCriteria, isBoardDrained, isOpen, requiredCards } from '../cards/kinds.ts';
import { FINDING_IS_BACK } from '../cards/match.ts';
import { cardForFinding } from '../cards/new-cards.ts';
import { DEFAULT_FULL_EVERY } from '../config/settings.ts';
import type { Stop, Waiting } from '../loop/limits.ts';
import { BUSY, reasonToDelayReview, reasonToRest, whyNoAgent } from '../loop/limits.ts';
import type { LoopState } from '../state/state.ts';
import { stepsInFlight } from '../state/state.ts';
import type { Assessment } from './look.ts';

export type Action =
  | Stop
  | Waiting
  | Choice
  /** Ask the agent for criteria, or for new cards. */
  | { kind: 'propose' | 'brainstorm' }
  /** Run the criteria that read the board again. */
  | { kind: 'look-again' }
  | { kind: 'whole-suite' | 'review-step' | 'finish' }
  | { kind: 'stuck'; cause: string };

/** A plan may wait to be read or accepted. And a DoD that is empty, or that scaffold guessed and that had no red test before any work, cannot tell when the goal is met. */
function needsCriteria(state: LoopState, { criteria }: Assessment): boolean {
  if (state.unplanned || state.proposal?.cards.length) return true;
  return criteria.length === 0 || (state.inferred && criteria.every(({ passed, ranNoTest }) => passed || ranNoTest));
}

function looksMet(state: LoopState, { criteria, cards }: Assessment): boolean {
  return criteria.every(({ passed }) => passed) && requiredCards(cards, state).length === 0;
}

/** A DoD that fails in a clean checkout gets a card. Undefined where that leads nowhere, and the run is to end with a doubt. */
function workOnCleanCheckout(state: LoopState, assessment: Assessment, rest: Action | undefined): Action | undefined {
  const { confirmation, cards, claims } = assessment;
  if (!confirmation?.fault) return undefined;
  const card = cardForCommit(cards);
  if (!card) {
    const place = { status: 'todo', priority: 'high' };
    return { kind: 'move', move: cardForFinding(confirmation.fault.finding, { kind: 'criterion' }, place) };
  }
  if (!isOpen(card)) {
    const wasFixedBefore = state.cards[card.id]?.handOff?.proven && card.status !== 'archived';
    return wasFixedBefore ? { kind: 'move', move: { kind: 'reopen', card, why: FINDING_IS_BACK } } : undefined;
  }
  if (card.blocked || claims[card.id] === 'outside' || whyNoAgent(state, true)) return undefined;
  return rest ?? (claims[card.id] === 'worker' ? BUSY : { kind: 'card', card });
}

function isStepUnreviewed({ review: last, lastCommit, kept, run }: LoopState, { review }: Assessment): boolean {
  return (
    review?.when === 'step' &&
    !review.isUnderWay &&
    review.commit === lastCommit &&
    kept > 0 &&
    last?.commit !== lastCommit &&
    !run?.stop
  );
}

function isWholeSuiteDue({ unverified, frozen }: LoopState): boolean {
  return (unverified?.steps ?? 0) >= (frozen.settings.tests?.fullEvery ?? DEFAULT_FULL_EVERY);
}

/** With no card to work on: why it is no use to ask the agent for new ones, if it is not. */
function whyStuck(state: LoopState, { criteria }: Assessment): string | undefined {
  const red = criteria.filter(({ passed }) => !passed).map(({ command }) => command);
  const corrected = correctedCriteria(state);
  if (red.length > 0 && red.every((command) => corrected.includes(command)))
    return 'the agent has corrected a criterion, which counts once you adopt it (goal-loop revise)';
  // No agent can list the tickets in the place of a source that fails.
  if (state.sourceProblem && red.every(isBoardDrained))
    return `discovery cannot look: ${state.sourceProblem.replace(/\.$/, '')}`;
  return whyNoAgent(state, false);
}

/** The wait for other workers' steps, or for the review that one of them has begun. */
function whatOthersAreAt(state: LoopState, { review }: Assessment): Action | undefined {
  if (stepsInFlight(state).length > 0) return BUSY;
  return review?.isUnderWay ? { kind: 'review-step' } : undefined;
}

/** What a worker with no step under way does next. The first rule that fits decides. */
export function decide(state: LoopState, assessment: Assessment, now: number): Action {
  const { worker, boardChanged } = assessment;
  const waitForOthers = whatOthersAreAt(state, assessment);
  const rest = reasonToRest(state, worker, now);
  const reviewersOutage = reasonToDelayReview(state, worker, now);
  if (needsCriteria(state, assessment)) return waitForOthers ?? rest ?? { kind: 'propose' };
  if (looksMet(state, assessment)) {
    if (waitForOthers) return waitForOthers;
    if (boardChanged) return { kind: 'look-again' };
    return reviewersOutage ?? workOnCleanCheckout(state, assessment, rest) ?? { kind: 'finish' };
  }
  if (isStepUnreviewed(state, assessment)) return reviewersOutage ?? { kind: 'review-step' };
  if (rest) return assessment.review?.isUnderWay ? { kind: 'review-step' } : rest;
  if (isWholeSuiteDue(state)) return { kind: 'whole-suite' };
  const choice = whyNoAgent(state, true) ? undefined : chooseCard(state, assessment);
  if (choice) return choice;
  if (waitForOthers) return waitForOthers;
  if (boardChanged) return { kind: 'look-again' };
  if (state.unverified) return { kind: 'whole-suite' };
  const cause = whyStuck(state, assessment);
  return cause ? { kind: 'stuck', cause } : { kind: 'brainstorm' };
}
