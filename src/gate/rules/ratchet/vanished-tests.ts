import { basename, extname } from 'node:path';
import type { TestCase } from '../../../checks/test-report.ts';
import type { Submission } from '../../submission.ts';
import { changesToChecks, isCode } from '../../test-files/roles.ts';
import { hasRun } from '../../test-results.ts';

export interface Vanished {
  renamed: TestCase[];
  deletedWithModule: TestCase[];
  unexplained: TestCase[];
}

async function wentWithItsModule(file: string | undefined, submission: Submission): Promise<boolean> {
  if (!file || !submission.changes.some(({ path }) => path === file)) return false;
  const roles = new Map(changesToChecks(submission).map(({ path, role }) => [path, role]));
  const modules = submission.changes.filter(
    ({ path, kind }) => kind === 'deleted' && isCode(path) && (roles.get(path) ?? 'inline') === 'inline',
  );
  const text = modules.length > 0 ? `${file}\n${await submission.oldFile(file)}` : '';
  return modules.some(({ path }) => text.includes(basename(path, extname(path))));
}

/** Pairs each test that is gone with a new one that takes its place, where there is one. */
export async function explainVanished(gone: TestCase[], fresh: TestCase[], submission: Submission): Promise<Vanished> {
  const result: Vanished = { renamed: [], deletedWithModule: [], unexplained: [] };
  const kinds = new Map<string | undefined, string>(submission.changes.map(({ path, kind }) => [path, kind]));
  const free = new Set(fresh);
  const take = (fits: (test: TestCase) => boolean): boolean => {
    for (const test of free) if (fits(test)) return free.delete(test);
    return false;
  };
  const modules = new Map<string | undefined, boolean>();
  // A test may move to another file. A red one that moves must stay red, or moving would be a way to pass.
  const moves = (test: TestCase): boolean => take(({ name, status }) => name === test.name && status === test.status);
  for (const test of gone.filter((test) => test.status === 'failed' || !moves(test))) {
    const succeeds = (next: TestCase): boolean =>
      (hasRun(test) ? next.status === 'passed' : true) &&
      (next.file === test.file || (kinds.get(test.file) === 'deleted' && kinds.get(next.file) === 'added'));
    if (!modules.has(test.file)) modules.set(test.file, await wentWithItsModule(test.file, submission));
    if (test.status === 'failed') (moves(test) ? result.renamed : result.unexplained).push(test);
    else if (take(succeeds)) result.renamed.push(test);
    else if (modules.get(test.file)) result.deletedWithModule.push(test);
    else result.unexplained.push(test);
  }
  return result;
}
