import { type Choice, chooseCard, sentBackCards } from '../cards/choose.ts';
import { type LoopState, stepsInFlight } from '../ledger/state.ts';
import { BUSY, reasonToHold, reasonToRest, type Stop, type Waiting } from '../loop/limits.ts';
import type { Assessment } from './assess.ts';
export type Action =
  | Stop
  | Waiting
  | Choice
  | { kind: 'met' | 'propose' | 'angle' }
  | { kind: 'hold'; cause: string }
  /** Run these criteria again, and those that read the board. */
  | { kind: 'reassess'; commands: string[] };

/** A DoD that is empty, or that scaffold guessed and that was green before any work, cannot tell when the goal is met. */
function needsCriteria(state: LoopState, { criteria }: Assessment): boolean {
  return criteria.length === 0 || (state.inferred && criteria.every(({ passed }) => passed));
}

function looksMet(state: LoopState, { criteria, cards }: Assessment): boolean {
  return criteria.every(({ passed }) => passed) && sentBackCards(cards, state).length === 0;
}

/** What a worker with no step under way does next. */
export function decide(state: LoopState, assessment: Assessment, now: number): Action {
  const { worker, unconfirmed, boardChanged } = assessment;
  const othersAreBusy = stepsInFlight(state).length > 0;
  const rest = reasonToRest(state, worker, now);
  if (needsCriteria(state, assessment)) return othersAreBusy ? BUSY : (rest ?? { kind: 'propose' });
  if (looksMet(state, assessment)) {
    if (othersAreBusy) return BUSY;
    return boardChanged || unconfirmed.length > 0 ? { kind: 'reassess', commands: unconfirmed } : { kind: 'met' };
  }
  if (rest) return rest;
  const choice = reasonToHold(state, true) ? undefined : chooseCard(state, assessment);
  if (choice) return choice;
  if (othersAreBusy) return BUSY;
  if (boardChanged) return { kind: 'reassess', commands: [] };
  const cause = reasonToHold(state, false);
  return cause ? { kind: 'hold', cause } : { kind: 'angle' };
}
