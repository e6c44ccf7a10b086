import type { TestCase } from '../../checks/test-report.ts';
import type { Assertion } from '../../syntax/assertions.ts';
import type { Declaration } from '../../syntax/tests.ts';
import { readTests } from '../../syntax/tests.ts';
import { shortHash } from '../../system/hash.ts';
import { once, type Submission } from '../submission.ts';
import { declarationsOf } from './declarations.ts';
import { changesToChecks } from './roles.ts';
import { essence } from './text.ts';
import { isAsLive, notCarriedOver } from './weakening.ts';

/** The tests that the step's files declare, before it and after. */
export interface EditedTests {
  old: Declaration[];
  now: Declaration[];
  /** Those of each side that the other does not have, word for word and in the same file. */
  gone: Declaration[];
  fresh: Declaration[];
}

/** Stands for a test's code, whatever its layout. In Python, layout also says what an assertion stands under. */
export function hashOfTest({ file, code, assertions }: Declaration): string {
  const guards = file.endsWith('.py')
    ? assertions.map((assertion) => assertion.guards.slice(0, -1).join()).join('')
    : '';
  return shortHash(essence(code) + guards);
}

/** Stands for a test by its file and title. */
export function keyOfTest({ file, title }: Declaration): string {
  return shortHash(file, title);
}

function without(all: Declaration[], others: Declaration[]): Declaration[] {
  const left = new Map<string, number>();
  for (const key of others.map((test) => test.file + hashOfTest(test))) left.set(key, (left.get(key) ?? 0) + 1);
  return all.filter((test) => {
    const key = test.file + hashOfTest(test);
    const copies = left.get(key) ?? 0;
    left.set(key, copies - 1);
    return copies <= 0;
  });
}

export const editedTests: (submission: Submission) => Promise<EditedTests> = once(async (submission) => {
  const [old, now]: [Declaration[], Declaration[]] = [[], []];
  for (const { path, role, kind } of submission.inGit ? await changesToChecks(submission) : []) {
    if (role !== 'test' && role !== 'inline') continue;
    if (kind !== 'added') old.push(...(await readTests(path, await submission.oldFile(path))).tests);
    now.push(...(await readTests(path, submission.newFile(path))).tests);
  }
  return { old, now, gone: without(old, now), fresh: without(now, old) };
});

/** Works something out once for each list. A step may move thousands of tests, and each asks about all the others. */
function perList<T>(work: (list: Declaration[]) => T): (list: Declaration[]) => T {
  const known = new WeakMap<Declaration[], T>();
  return (list) => {
    if (!known.has(list)) known.set(list, work(list));
    return known.get(list) as T;
  };
}

function groupBy<T>(items: T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>(items.map((item) => [keyOf(item), []]));
  for (const item of items) groups.get(keyOf(item))?.push(item);
  return groups;
}

const members = perList((list) => new Set(list));
const bodies = perList((list) => new Set(list.map(({ body }) => essence(body))));
const allCode = perList((list) => essence(list.map(({ code }) => code).join('\n')));
const byFile = perList((list) => groupBy(list, ({ file }) => file));
const byTitle = perList((list) => groupBy(list, ({ title }) => title));
const claims = perList((list) =>
  groupBy(
    list.flatMap(({ assertions }) => assertions),
    ({ text }) => essence(text),
  ),
);

/** Those of `some` that a test of a run comes from. `all` are the declarations of that side. */
export function sourcesOf(test: TestCase, all: Declaration[], some: Declaration[] = all): Declaration[] {
  const inFile = test.file ? (byFile(all).get(test.file) ?? []) : all;
  return declarationsOf(test, inFile).filter((found) => members(some).has(found));
}

/**
 * The assertions of a test that none of the others makes, and that its namesake among them does not make in another form,
 * or with a value that `task` names.
 */
export function lostAssertions(test: Declaration, others: Declaration[], task = ''): Assertion[] {
  const heirs = byTitle(others).get(test.title) ?? [];
  const notRepeated = test.assertions.filter(
    (old) =>
      !claims(others)
        .get(essence(old.text))
        ?.some((now) => isAsLive(now, old)),
  );
  return notCarriedOver(
    notRepeated,
    test.assertions,
    heirs.flatMap(({ assertions }) => assertions),
    task,
  );
}

/** One of the others has its body, or they have all of its lines between them, as after a merge or a split. */
export function livesOnIn(test: Declaration, others: Declaration[]): boolean {
  if (lostAssertions(test, others).length > 0) return false;
  if (bodies(others).has(essence(test.body))) return true;
  const lines = test.code.split('\n').filter((line) => /\w/.test(line) && !line.includes(test.title));
  return test.assertions.length > 0 && lines.every((line) => allCode(others).includes(essence(line)));
}
