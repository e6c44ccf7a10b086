import type { Pin } from '../anchor/settings.ts';
import type { CheckResults } from '../checks/results.ts';
import type { TestReport } from '../checks/test-report.ts';
import type { CardTerms, Report } from '../ledger/entries.ts';
import type { LoopState } from '../ledger/state.ts';
import type { Change } from '../workspace/workspace.ts';

/** The checks' results before the agent's turn. Plain JSON, since another process may judge the step. */
export interface Baseline {
  passed: Record<string, boolean>;
  report?: TestReport | undefined;
}

/** A step before the gate, and what the rules may ask about it. */
export interface Submission {
  pin: Pin;
  terms: CardTerms;
  select: string[] | undefined;
  report: Report | undefined;
  changes: Change[];
  touchedOwn: string[];
  /** Files that were handed to the agent with conflict markers in them. */
  conflicts: string[];
  /** Submodules that the step sets to a commit that their remote lacks. */
  unpushed: string[];
  inGit: boolean;
  before: Baseline;
  after: CheckResults;
  flaky: string[];
  /** The most tests that have passed at once in this run. */
  mostPassing: number | undefined;
  score: LoopState['score'];
  /** As the last kept commit had it. */
  oldFile(path: string): Promise<Buffer | undefined>;
  /** As git has it, which tells a link and a program from a plain file. */
  oldMode(path: string): Promise<number | undefined>;
  newFile(path: string): Buffer | undefined;
  /** Code of installed packages that was edited during the step. */
  patchedDependencies(): Promise<string[]>;
}

export function mayEditTests({ pin, terms }: Pick<Submission, 'pin' | 'terms'>): boolean {
  return terms.mayEditTests || pin.settings.tests?.allowEdits === true;
}
