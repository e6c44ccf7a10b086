import type { LastResults, ScoreComparison } from '../entries.ts';
import type { BrokenCheck, Score } from '../verdict.ts';

interface ScoreRecord {
  run: string;
  /** The first reading, and the commit that it was of. */
  baseline: number;
  start: string;
  /** The last reading of the branch. */
  best: number;
  /** By commit: the branch's reading before that one. */
  readingsBefore: Record<string, number>;
  noise: number;
  comparison?: ScoreComparison | undefined;
  /** The last few steps that were measured. */
  tried: { cycle: number; what: string; score: Score; kept: boolean }[];
}

/** What the checks have shown, and whether that is progress. */
export interface ChecksState {
  lastResults?: LastResults;
  best?: { criteria: number; passing: number; findings: number; errors: number };
  /** Agent calls, and waits while stuck, since the last new best. */
  callsWithoutProgress: number;
  timesStuck: number;
  brainstormFailed: boolean;
  score?: ScoreRecord;
  /** A criterion of the person's has been seen red. */
  wasRed?: boolean;
  redBefore: string[];
  flaky: string[];
  wroteTests: string[];
  broken: BrokenCheck[];
  /** The steps that were kept on a selection of tests, and the commit before them. */
  unverified?: { since: string; steps: number };
  /** Files, and folders ending in a slash, that the checks write. */
  checkArtifacts: string[];
  /** Why a discovery command could not list its findings. */
  sourceProblem?: string;
}

export function emptyChecksState(): ChecksState {
  return {
    callsWithoutProgress: 0,
    timesStuck: 0,
    brainstormFailed: false,
    redBefore: [],
    flaky: [],
    wroteTests: [],
    broken: [],
    checkArtifacts: [],
  };
}
