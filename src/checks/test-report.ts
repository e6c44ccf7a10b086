import type { CommandResult } from './command.ts';

export interface TestCase {
  /** Unique in a report, and the same in every run and worktree: made of file, full name and, for repeats, a count. */
  id: string;
  /** The full name, with its suites. */
  name: string;
  /** From the top of the working tree, where the runner tells it. */
  file?: string;
  status: 'passed' | 'failed' | 'skipped' | 'todo';
  /** Stands for a file or package that failed to load or compile, or ended early. It is not a test. */
  wholeFile?: boolean;
  /** For a failure: its text, the message first. */
  failure?: string;
  /** For a failure: a shell command, run in the checks' folder, that runs it alone. */
  command?: string;
}

export interface TestReport {
  /** The test runners that were read. */
  runners: string[];
  tests: TestCase[];
  /** False where a runner crashed, hung or gave up half-way. */
  complete: boolean;
}

export interface TestRun {
  result: CommandResult;
  /** Absent where the output could not be read test by test. */
  report?: TestReport;
}
