import type { TestCase } from '../../checks/test-report.ts';
import type { Declaration, TestFile } from '../../syntax/tests.ts';
import { readTests } from '../../syntax/tests.ts';
import type { Submission } from '../submission.ts';
import { once } from '../submission.ts';
import { editedTests, keyOfTest, lostAssertions, sourcesOf } from './edited-tests.ts';
import { oldForms } from './old-forms.ts';
import { isCode } from './roles.ts';
import { keepsData, keepsRest } from './weakening.ts';

/* The old form of a test may fail with a step's code although the test still asks the same: it has only been adapted. */

/** Whether each helper and table that the step edited, in test files and beside them, checks what it did. */
const keepsSupport = once(async (submission): Promise<boolean> => {
  for (const { path, role, kind, content } of await oldForms(submission)) {
    if (kind !== 'modified' || !isCode(path) || !['test', 'fixture'].includes(role)) continue;
    if (!keepsRest(await readTests(path, content), await readTests(path, submission.newFile(path)))) return false;
  }
  return true;
});

/** Each edited file of tests, as the step leaves it. */
const filesNow = once(async (submission): Promise<Map<string, TestFile>> => {
  const files = new Map<string, TestFile>();
  for (const { file } of (await editedTests(submission)).fresh)
    if (!files.has(file)) files.set(file, await readTests(file, submission.newFile(file)));
  return files;
});

/** Whether the step has left all that this test asserts as it was. Files of data are not looked at. */
export async function assertsAsBefore(submission: Submission, test: TestCase): Promise<boolean> {
  const { old, gone, fresh } = await editedTests(submission);
  const sources = sourcesOf(test, old);
  // Its file was edited, and nothing tells which part of it is this test.
  if (sources.length === 0 && submission.changes.some(({ path }) => path === test.file)) return false;
  const task = submission.task();
  const files = await filesNow(submission);
  const isKept = (source: Declaration): boolean => {
    const heirs = fresh.filter(({ title }) => title === source.title);
    const home = files.get(heirs[0]?.file ?? '');
    return home !== undefined && lostAssertions(source, fresh, task).length === 0 && keepsData(source, heirs, home);
  };
  return sources.filter((source) => gone.includes(source)).every(isKept) && keepsSupport(submission);
}

/** A red test that this loop wrote, and of which the step has mended only the set-up. */
export async function isOwnMendedTest(submission: Submission, test: TestCase): Promise<boolean> {
  const sources = sourcesOf(test, (await editedTests(submission)).old);
  const isOwn = sources.length > 0 && sources.every((source) => submission.wroteTests.includes(keyOfTest(source)));
  const forms = await oldForms(submission);
  const editsOnlyCode = forms.every(
    ({ path, kind, role }) => role !== 'settings' && (kind === 'added' || isCode(path)),
  );
  return isOwn && editsOnlyCode && assertsAsBefore(submission, test);
}

/** All the tests that this form of a file has were written by this loop. */
export async function isOwnFile(
  { wroteTests }: Submission,
  path: string,
  content: Buffer | undefined,
): Promise<boolean> {
  const { tests } = await readTests(path, content);
  return tests.length > 0 && tests.every((test) => wroteTests.includes(keyOfTest(test)));
}
