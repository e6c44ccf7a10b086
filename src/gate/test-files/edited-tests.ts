import type { TestCase } from '../../checks/test-report.ts';
import { sourceOf } from '../../syntax/source.ts';
import { shortHash } from '../../system/hash.ts';
import { once, type Submission } from '../submission.ts';
import { type Declaration, declarationsIn, declarationsOf } from './declarations.ts';
import { changesToChecks } from './roles.ts';
import { assertionsIn, essence } from './text.ts';

/** The tests that the step's files declare, before it and after. */
export interface EditedTests {
  old: Declaration[];
  now: Declaration[];
  /** Those of each side that the other does not have, word for word and in the same file. */
  gone: Declaration[];
  fresh: Declaration[];
}

/** Stands for a test's code, whatever its layout. */
export function hashOfTest({ code }: Declaration): string {
  return shortHash(essence(code));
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
  for (const { path, role, kind } of submission.inGit ? changesToChecks(submission) : []) {
    if (role !== 'test' && role !== 'inline') continue;
    if (kind !== 'added') old.push(...declarationsIn(sourceOf(path, await submission.oldFile(path))));
    now.push(...declarationsIn(sourceOf(path, submission.newFile(path))));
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

const members = perList((list) => new Set(list));
const bodies = perList((list) => new Set(list.map(({ body }) => essence(body))));
const allCode = perList((list) => essence(list.map(({ code }) => code).join('\n')));
const byFile = perList((list) => {
  const files = new Map<string, Declaration[]>(list.map(({ file }) => [file, []]));
  for (const test of list) files.get(test.file)?.push(test);
  return files;
});

/** Those of `some` that a test of a run comes from. `all` are the declarations of that side. */
export function sourcesOf(test: TestCase, all: Declaration[], some: Declaration[] = all): Declaration[] {
  const inFile = test.file ? (byFile(all).get(test.file) ?? []) : all;
  return declarationsOf(test, inFile).filter((found) => members(some).has(found));
}

/** The assertions of a test that none of the others has. */
export function lostAssertions({ file, code, body }: Declaration, others: Declaration[]): string[] {
  if (bodies(others).has(essence(body))) return [];
  return assertionsIn(file, code).filter((assertion) => !allCode(others).includes(essence(assertion)));
}

/** One of the others has its body, or they have all of its lines between them, as after a merge or a split. */
export function livesOnIn(test: Declaration, others: Declaration[]): boolean {
  if (bodies(others).has(essence(test.body))) return true;
  const lines = test.code.split('\n').filter((line) => /\w/.test(line) && !line.includes(test.title));
  return (
    assertionsIn(test.file, test.code).length > 0 &&
    lostAssertions(test, others).length === 0 &&
    lines.every((line) => allCode(others).includes(essence(line)))
  );
}
