import type { CheckContext } from '../command.ts';
import type { TestCase } from '../test-report.ts';

/** A test as its runner tells it: no id yet, an absolute path, and raw failure text. */
export interface Found {
  name: string;
  file?: string | undefined;
  status: TestCase['status'];
  wholeFile?: boolean | undefined;
  failure?: string | undefined;
  command?: string | undefined;
}

export interface Reading {
  runner: string;
  tests: Found[];
  complete: boolean;
  ranUnnamed?: boolean;
}

/** How a runner was started: the first line of its recording. */
export interface Invocation {
  runner: string;
  cwd: string;
  args: string[];
  /** The variables that a repeat of the run needs. */
  env: Record<string, string>;
  nodeArgs?: string[];
  /** The runner's own script or program. */
  program?: string;
  /** In the recordings named `loads` and `selected`, which are no runs. */
  loads?: Record<string, string[]>;
  byPackage?: boolean;
}

/** Reads what one of the files in reporters/ recorded of one run. */
export type Runner<Entry = never, Header = unknown> = (
  invocation: Invocation & Header,
  entries: Entry[],
  context: CheckContext,
) => Omit<Reading, 'runner'>;

export const UNFINISHED = 'It did not finish: the run crashed, hung or ended early.';

export function fullName(titles: string[]): string {
  return titles.join(' > ');
}
