import type { Shown } from '../../system/messages.ts';
import type { Driver, Overrides, PauseCause, Remote, StopReason, Wait, WorkspaceRef } from '../entries.ts';

/** What counts against the bounds. */
interface Used {
  cycles: number;
  costUsd: number;
  /** The part of `costUsd` that stands for turns of unknown cost: all that they were allowed to spend. */
  reservedUsd?: number | undefined;
  /** Cycles in a row with nothing kept. */
  cyclesWithoutKeptStep: number;
  /** How long the runs took that crashed before this one. */
  earlierMs?: number;
}

interface Run extends Used {
  driver: Driver;
  workspace: WorkspaceRef['kind'];
  overrides: Overrides;
  /** What a chat's agent asked for. Its bounds can only tighten the person's. */
  asked?: Overrides;
  /** The words that a chat's agent asked to find in every brief. */
  message?: string;
  agent?: string;
  startedAt: number;
  lastFinishedAt?: number;
  stop?: 'now' | 'after-cycle';
}

/** Who drives the loop, and why nobody does. */
export interface RunState {
  run?: Run;
  /** Where the last run worked. */
  place?: { workspace: WorkspaceRef['kind']; workers: number; remote?: Remote | undefined };
  /** The last run was started with `--sandbox`. */
  sandboxed?: boolean | undefined;
  paused?: PauseCause;
  wait?: Wait;
  ended?: { reason: StopReason | null; at: number } & Shown;
  /** What a runner that crashed had used, for the run that resumes it. */
  used?: Used;
  /** The name under which a `finish` that was cut short is archiving the loop. */
  finishing?: string;
}

export function emptyRunState(): RunState {
  return {};
}
