import type { Overlay } from '../workspace/copy/overlay.ts';
import type { Write } from '../workspace/workspace.ts';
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
  /** Tests ran that have no names: a script of bare assertions, a harness of the project's own, a benchmark. */
  ranUnnamed?: boolean | undefined;
  /** For each file that node:test, mocha, tape or pytest loaded: the project's files that it loads in turn. */
  loads?: Record<string, string[]> | undefined;
  /** A runner left out files, or a monorepo's tool packages. */
  selected?: 'files' | 'packages' | undefined;
}

export interface TestRun {
  result: CommandResult;
  /** Absent where the output could not be read test by test. */
  report?: TestReport;
  /** It exited 0, and fails only because no test ran. */
  ranNoTest?: boolean | undefined;
  /** The command fails or hangs only while goal-loop listens to it. The result is of a plain run. */
  listeningFault?: 'fails' | 'hangs' | undefined;
  /** When its time was up, tests were still finishing. */
  wasBusy?: boolean | undefined;
  /** Some results stand from an earlier run. Then `wholeMs` is the time of the last run that left nothing out. */
  isPartial?: boolean | undefined;
  wholeMs?: number | undefined;
  /** A selection of this suite's tests has failed where the whole passed, so it is always run whole. */
  needsWhole?: boolean | undefined;
  /** The command was not run, since an install, `setup` or a service failed. The output says which. */
  wasNotReady?: true | undefined;
  /** In a workspace: what the checks on these files had written by then, with the contents of the tracked files. */
  wrote?: { files: Write[]; contents: Overlay } | undefined;
}

export function notReady(command: string, problem: string): TestRun {
  const result = { command, passed: false, exitCode: 1, stdout: '', output: problem, durationMs: 0 };
  return { result: { ...result, ending: 'exited' }, wasNotReady: true };
}

/** What a run may leave out. Runners that follow imports themselves go by `changed`, and the others by `skip`. */
export interface Selection {
  changed: string[];
  skip: string[];
}

export interface Choice {
  selection?: Selection | undefined;
  recordsLoads?: boolean | undefined;
}
