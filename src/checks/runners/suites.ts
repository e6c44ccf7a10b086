import { type Found, fullName, type Reading, UNFINISHED } from './runner.ts';

/** What the reporters of vitest, jest, mocha, tape and pytest record: a test, a whole file, or the end of the run. */
export interface SuiteEntry {
  end?: true;
  /** A later entry with the same key takes this one's place, so a test can be recorded when it starts. */
  key?: string | number;
  file?: string;
  project?: string;
  titles?: string[] | null;
  /** Absent where an entry only withdraws an earlier one. */
  status?: Found['status'] | 'unfinished';
  wholeFile?: boolean;
  failure?: string;
}

/** `alone` gives the command for a failed test or file. */
export function readSuites(entries: SuiteEntry[], alone: (entry: SuiteEntry) => string): Omit<Reading, 'runner'> {
  const latest = new Map<unknown, SuiteEntry>(entries.map((entry) => [entry.key ?? entry, entry]));
  const tests: Found[] = [];
  let complete = entries.some((entry) => entry.end);
  for (const entry of latest.values()) {
    const { file, project, titles, wholeFile, status } = entry;
    const name = titles ? fullName(project ? [`[${project}]`, ...titles] : titles) : '';
    if (status === 'unfinished') complete = false;
    if (status === 'failed' || status === 'unfinished') {
      const failure = status === 'failed' ? entry.failure : UNFINISHED;
      tests.push({ name, file, status: 'failed', wholeFile, failure, command: alone(entry) });
    } else if (status) tests.push({ name, file, status, wholeFile });
  }
  return { tests, complete };
}
