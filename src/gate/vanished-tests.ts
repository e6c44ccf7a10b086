import { basename, extname } from 'node:path';
import type { TestCase } from '../checks/test-report.ts';
import { changesToChecks, isCode } from './file-roles.ts';
import type { Submission } from './submission.ts';

export interface Vanished {
  renamed: TestCase[];
  deletedWithModule: TestCase[];
  unexplained: TestCase[];
}

async function wentWithItsModule({ file }: TestCase, submission: Submission): Promise<boolean> {
  const change = submission.changes.find(({ path }) => path === file);
  if (!file || !change) return false;
  if (change.kind === 'deleted' && file.endsWith('.rs') && !file.includes('tests/')) return true;
  const checks = new Set(changesToChecks(submission).map(({ path }) => path));
  const text = `${file}\n${await submission.oldFile(file)}`;
  const modules = submission.changes.filter(
    ({ path, kind }) => kind === 'deleted' && isCode(path) && !checks.has(path),
  );
  return modules.some(({ path }) => text.includes(basename(path, extname(path))));
}

/** Pairs each test that is gone with a new one that takes its place, where there is one. */
export async function explainVanished(gone: TestCase[], fresh: TestCase[], submission: Submission): Promise<Vanished> {
  const result: Vanished = { renamed: [], deletedWithModule: [], unexplained: [] };
  const kinds = new Map<string | undefined, string>(submission.changes.map(({ path, kind }) => [path, kind]));
  const free = new Set(fresh.filter(({ status }) => status === 'passed' || status === 'failed'));
  const take = (fits: (test: TestCase) => boolean): boolean => {
    for (const test of free) if (fits(test)) return free.delete(test);
    return false;
  };
  // A passing test may move to another file. A red one that moves must stay red, or moving would be a way to pass.
  const unmoved = gone.filter(
    (test) => !take(({ name, status }) => name === test.name && status === 'passed' && test.status === 'passed'),
  );
  const modules = new Map<string | undefined, boolean>();
  for (const test of unmoved) {
    const succeeds = ({ file, status }: TestCase): boolean =>
      status === 'passed' &&
      (file === test.file || (kinds.get(test.file) === 'deleted' && kinds.get(file) === 'added'));
    if (!modules.has(test.file)) modules.set(test.file, await wentWithItsModule(test, submission));
    if (test.status === 'failed' && take(({ name, status }) => name === test.name && status === 'failed'))
      result.renamed.push(test);
    else if (test.status !== 'passed') result.unexplained.push(test);
    else if (take(succeeds)) result.renamed.push(test);
    else if (modules.get(test.file)) result.deletedWithModule.push(test);
    else result.unexplained.push(test);
  }
  return result;
}
