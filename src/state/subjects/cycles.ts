import type { FrozenSettings } from '../../config/settings.ts';
import type { GroupKind, Opening } from '../entries.ts';
import type { Landing, Report, Verdict } from '../verdict.ts';

export interface OpenCycle extends Opening {
  openedAt: number;
  frozen: FrozenSettings;
  /** How often this step has gone back for repair. */
  repairs: number;
  /** The hashes of the lines that those repairs asked about. */
  questioned: string[];
  select?: { paths: string[]; objective?: string };
  /** What the agent has said so far, apart from the call that finishes the cycle. */
  reported?: Report;
  /** The tree that `verify` last passed. */
  verified?: string;
  notices: string[];
  /** Set one after the other while the cycle is being finished. */
  verdict?: Verdict;
  /** The cards of its group that go back. They have then left `cards`. */
  returned?: number[];
  landing?: Landing;
}

/** A step that stays in the working tree for the worker's next cycle. */
export type PendingStep = OpenCycle & { verdict: Verdict };

/** A cycle whose verdict is in the ledger and in git, and not yet on the board. */
export type Recorded = OpenCycle & { verdict: Verdict; landing: Landing };

/** What agents' calls have cost. */
export interface Totals {
  calls: number;
  inputTokens: number;
  cachedInputTokens: number;
  outputTokens: number;
  costUsd: number;
}

export function noTotals(): Totals {
  return { calls: 0, inputTokens: 0, cachedInputTokens: 0, outputTokens: 0, costUsd: 0 };
}

/** The cycles under way, and the count of those before. */
export interface CyclesState {
  open: Record<number, OpenCycle>;
  pending: Record<number, PendingStep>;
  lastCycle: number;
  firstOpenedAt?: number;
  cycles: number;
  kept: number;
  spend: Totals & { turnsOfUnknownCost?: number };
  /** How many cards the next group of each kind may have. */
  groupSizes: Record<GroupKind, number>;
  /** What the agent reported while no cycle was open, for the next one. */
  reported?: Report;
  /** What the last kept step, or a later report, planned next. */
  next?: { text: string; card?: number | undefined } | undefined;
  /** By card, with 0 for none: the last step that was undone since one was kept. */
  undone: Record<number, { cycle: number; saved: string }>;
}

export function emptyCyclesState(): CyclesState {
  return {
    open: {},
    pending: {},
    lastCycle: 0,
    cycles: 0,
    kept: 0,
    spend: noTotals(),
    groupSizes: { diagnostics: 25, tests: 4, tasks: 1 },
    undone: {},
  };
}
