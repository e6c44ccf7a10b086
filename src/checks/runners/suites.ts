import { type Found, fullName, type Reading, UNFINISHED } from './runner.ts';

/** What the reporters of vitest, jest, mocha and tape record: a test, a file that failed, or the end of the run. */
export interface SuiteEntry {
  end?: true;
  file?: string;
  project?: string;
  titles?: string[];
  status: Found['status'] | 'unfinished';
  wholeFile?: boolean;
  failure?: string;
}

/** `alone` gives the command for a failed test or file. */
export function readSuites(entries: SuiteEntry[], alone: (entry: SuiteEntry) => string): Omit<Reading, 'runner'> {
  const tests = entries
    .filter((entry) => !entry.end)
    .map((entry): Found => {
      const { file, project, titles, wholeFile } = entry;
      const name = titles ? fullName(project ? [`[${project}]`, ...titles] : titles) : '';
      if (entry.status !== 'failed' && entry.status !== 'unfinished') return { name, file, status: entry.status };
      const failure = entry.status === 'unfinished' ? UNFINISHED : entry.failure;
      return { name, file, status: 'failed', wholeFile, failure, command: alone(entry) };
    });
  const complete = entries.some((entry) => entry.end) && !entries.some((entry) => entry.status === 'unfinished');
  return { tests, complete };
}
