import type { ManualChange } from '../entries.ts';
import type { Verdict } from '../verdict.ts';

export interface KeptStep extends Pick<Verdict, 'files' | 'fileCount'> {
  tree: string;
  card?: number | undefined;
  commit?: string | undefined;
  summary: string;
}

/** What is on the loop's branch. */
export interface BranchState {
  /** `baseRef` is what `--base` named. */
  branch?: { branch: string; from: string; base: string; baseRef?: string | undefined };
  /** The last commit that the loop put on its branch. */
  lastCommit?: string;
  /** The card of the last kept step. */
  lastCard?: number | undefined;
  /** The last few, the newest last. */
  keptSteps: KeptStep[];
  /** How many there have been. One may come while a check or the reviewer runs. */
  manualChanges: number;
  /** The one that is being carried out. */
  manualChange?: { change: ManualChange; base: string; mark: string };
  /** The card whose step is to merge this commit of the starting branch. */
  merging?: { card: number; commit: string };
}

export function emptyBranchState(): BranchState {
  return {
    keptSteps: [],
    manualChanges: 0,
  };
}
