import { produce } from 'immer';
import { type Entry, incompleteWords, LEDGER_VERSION, type Stamped, unreadableWords } from './entries.ts';
import { BRANCH_FOLDS } from './folds/branch.ts';
import { CARDS_FOLDS } from './folds/cards.ts';
import { CHECKS_FOLDS } from './folds/checks.ts';
import { CYCLES_FOLDS } from './folds/cycles.ts';
import { FINISH_FOLDS } from './folds/finish.ts';
import { GOAL_FOLDS } from './folds/goal.ts';
import { RUN_FOLDS } from './folds/run.ts';
import type { Folds } from './folds/shared.ts';
import type { LoopState } from './state.ts';

const FOLDS: Folds = {
  ...GOAL_FOLDS,
  ...RUN_FOLDS,
  ...CYCLES_FOLDS,
  ...BRANCH_FOLDS,
  ...CARDS_FOLDS,
  ...CHECKS_FOLDS,
  ...FINISH_FOLDS,
  unreadable: (state, { line }) => state.problems.push(unreadableWords(line)),
};

export function isKnownType(type: string): boolean {
  return Object.hasOwn(FOLDS, type);
}

/** The state after these entries. What they leave alone is shared with the state before, so `===` tells what changed. */
export function fold(before: LoopState, entries: Stamped[]): LoopState {
  return produce(before, (state) => {
    for (const entry of entries) {
      const apply = FOLDS[entry.type] as (state: LoopState, entry: Entry, at: number) => void;
      try {
        if (entry.v > LEDGER_VERSION) state.newer = true;
        else apply(state, entry, Date.parse(entry.at));
      } catch {
        state.problems.push(incompleteWords(entry));
      }
    }
  });
}
