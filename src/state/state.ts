import type { FrozenSettings, Settings } from '../config/settings.ts';
import { shortHash } from '../system/hash.ts';
import type { BranchState } from './subjects/branch.ts';
import { emptyBranchState } from './subjects/branch.ts';
import type { CardRecord, CardsState } from './subjects/cards.ts';
import { emptyCardsState } from './subjects/cards.ts';
import type { ChecksState } from './subjects/checks.ts';
import { emptyChecksState } from './subjects/checks.ts';
import type { CyclesState, OpenCycle } from './subjects/cycles.ts';
import { emptyCyclesState } from './subjects/cycles.ts';
import type { FinishState } from './subjects/finish.ts';
import { emptyFinishState } from './subjects/finish.ts';
import type { GoalState } from './subjects/goal.ts';
import { emptyGoalState } from './subjects/goal.ts';
import type { PullRequestState } from './subjects/pull-request.ts';
import type { RunState } from './subjects/run.ts';
import { emptyRunState } from './subjects/run.ts';
import type { BrokenCheck } from './verdict.ts';

/** All that the ledger says now. Each subject has its fields in state/, and the entries that change it in folds/. */
export interface LoopState
  extends GoalState,
    RunState,
    CyclesState,
    BranchState,
    CardsState,
    ChecksState,
    FinishState,
    PullRequestState {
  /** Lines of the ledger that could not be used. */
  problems: string[];
  /** An entry from a later release was seen. */
  newer: boolean;
}

export function emptyState(): LoopState {
  return {
    ...emptyGoalState(),
    ...emptyRunState(),
    ...emptyCyclesState(),
    ...emptyBranchState(),
    ...emptyCardsState(),
    ...emptyChecksState(),
    ...emptyFinishState(),
    problems: [],
    newer: false,
  };
}

const BOUNDS = ['maxCycles', 'maxRuntimeMs', 'maxCost', 'breaker'] as const;

/** The frozen settings under the run's flags. A bound of 0 is no bound. */
export function settingsOf({ frozen, run }: LoopState): Settings {
  const persons = { ...frozen.settings, ...run?.overrides };
  if (!run?.asked) return persons;
  const settings = { ...persons, intervalMs: run.asked.intervalMs ?? persons.intervalMs };
  for (const bound of BOUNDS) {
    const set = [persons[bound], run.asked[bound]].flatMap((value) => value || []);
    settings[bound] = set.length > 0 ? Math.min(...set) : undefined;
  }
  return settings;
}

export function openCycles(state: LoopState): OpenCycle[] {
  return Object.values(state.open);
}

/** Every step that is in a working tree and has no final verdict. */
export function stepsInFlight(state: LoopState): OpenCycle[] {
  return [...openCycles(state), ...Object.values(state.pending)];
}

export function recordOf(state: LoopState, card: number): CardRecord {
  state.cards[card] ??= { attempts: 0, commits: [], doubts: [], rejected: [] };
  return state.cards[card];
}

/** Stands for what the DoD asks, so that an old verdict is not taken for one under other checks. */
export function checksOf({ criteria, settings: { dir, score } }: FrozenSettings): string {
  return shortHash(
    ...criteria.map(({ command }) => command),
    dir,
    JSON.stringify([score?.run, score?.better, score?.goal]),
  );
}

/** The checks that a change of settings turned red, and that are not criteria anyway. They count as criteria now. */
export function brokenChecks({ broken }: LoopState, { criteria, settings }: FrozenSettings): BrokenCheck[] {
  const checks = [settings.tests?.run, ...settings.verify];
  return broken.filter(({ command }) => checks.includes(command) && !criteria.some((own) => own.command === command));
}

export function cardsInFlight(state: LoopState): Set<number> {
  return new Set(stepsInFlight(state).flatMap(({ cards }) => cards));
}
