import { DEFAULT_FULL_EVERY } from '../anchor/settings.ts';
import { type Choice, chooseCard } from '../cards/choose.ts';
import { cardForCommit, correctedCriteria, isBoardDrained, isOpen, owedCards } from '../cards/kinds.ts';
import type { Finding } from '../discovery/finding.ts';
import { type LoopState, stepsInFlight } from '../ledger/state.ts';
import { BUSY, reasonToDelayReview, reasonToHold, reasonToRest, type Stop, type Waiting } from '../loop/limits.ts';
import type { Assessment } from './assess.ts';
export type Action =
  | Stop
  | Waiting
  | Choice
  /** `reassess` runs the criteria that read the board again; `confirm` runs all of them on the commit alone. */
  | { kind: 'met' | 'propose' | 'angle' | 'reassess' | 'confirm' | 'full-run' }
  | { kind: 'review'; final: boolean }
  | { kind: 'add-finding'; finding: Finding }
  | { kind: 'hold'; cause: string };

/** A DoD that is empty, or that scaffold guessed and that had no red test before any work, cannot tell when the goal is met. */
function needsCriteria(state: LoopState, { criteria }: Assessment): boolean {
  return criteria.length === 0 || (state.inferred && criteria.every(({ passed, ranNoTest }) => passed || ranNoTest));
}

function looksMet(state: LoopState, { criteria, cards }: Assessment): boolean {
  return criteria.every(({ passed }) => passed) && owedCards(cards, state).length === 0;
}

/** A DoD that fails on the commit gets a card. Where that leads nowhere, the run ends with a doubt. */
function atFinishLine(
  state: LoopState,
  { confirmation, cards, claims, review }: Assessment,
  rest: Action | undefined,
): Action {
  if (!confirmation) return { kind: 'confirm' };
  if (!confirmation.fault) {
    const isReviewed = state.review?.final && state.review.commit === review?.commit;
    return review && !isReviewed ? { kind: 'review', final: true } : { kind: 'met' };
  }
  const card = cardForCommit(cards);
  if (!card) return { kind: 'add-finding', finding: confirmation.fault.finding };
  if (!isOpen(card))
    return state.cards[card.id]?.handOff?.proven && card.status !== 'archived'
      ? { kind: 'reopen-card', card }
      : { kind: 'met' };
  if (card.blocked || claims[card.id] === 'outside' || reasonToHold(state, true)) return { kind: 'met' };
  return rest ?? (claims[card.id] === 'worker' ? BUSY : { kind: 'card', card });
}

function isStepUnreviewed({ review: last, lastCommit, run }: LoopState, { review }: Assessment): boolean {
  return review?.when === 'step' && review.commit === lastCommit && last?.commit !== lastCommit && !run?.stop;
}

/** What a worker with no step under way does next. */
export function decide(state: LoopState, assessment: Assessment, now: number): Action {
  const { worker, criteria, boardChanged } = assessment;
  const othersAreBusy = stepsInFlight(state).length > 0;
  const rest = reasonToRest(state, worker, now);
  const delay = reasonToDelayReview(state, worker, now);
  if (needsCriteria(state, assessment)) return othersAreBusy ? BUSY : (rest ?? { kind: 'propose' });
  if (looksMet(state, assessment)) {
    if (othersAreBusy) return BUSY;
    // Where the suite is a criterion, the run on the commit is a whole one.
    if (state.unverified && !criteria.some(({ command }) => command === state.pin.settings.tests?.run))
      return { kind: 'full-run' };
    return boardChanged ? { kind: 'reassess' } : (delay ?? atFinishLine(state, assessment, rest));
  }
  if (isStepUnreviewed(state, assessment)) return delay ?? { kind: 'review', final: false };
  if (rest) return rest;
  if ((state.unverified?.steps ?? 0) >= (state.pin.settings.tests?.fullEvery ?? DEFAULT_FULL_EVERY))
    return { kind: 'full-run' };
  const choice = reasonToHold(state, true) ? undefined : chooseCard(state, assessment);
  if (choice) return choice;
  if (othersAreBusy) return BUSY;
  if (boardChanged) return { kind: 'reassess' };
  if (state.unverified) return { kind: 'full-run' };
  // No agent can list the tickets in the place of a source that fails.
  const awaitsSource =
    state.sourceProblem && criteria.every(({ passed, command }) => passed || isBoardDrained(command));
  const corrected = correctedCriteria(state);
  const red = criteria.filter(({ passed }) => !passed);
  if (red.length > 0 && red.every(({ command }) => corrected.includes(command)))
    return {
      kind: 'hold',
      cause: 'the agent has corrected a criterion. See it with goal-loop status, and adopt it with goal-loop revise',
    };
  const cause = awaitsSource
    ? `discovery cannot look: ${state.sourceProblem?.replace(/\.$/, '')}`
    : reasonToHold(state, false);
  return cause ? { kind: 'hold', cause } : { kind: 'angle' };
}
