import { isDeepStrictEqual } from 'node:util';
import type { Assertion } from '../../syntax/assertions.ts';
import type { Declaration, TestFile } from '../../syntax/tests.ts';
import { essence } from './text.ts';

/* A test is weakened only if what it asserts is. New names, more arguments and a new shape of the result leave that as it was. */

/** With such a matcher, one more argument is a wider tolerance. */
const TOLERANT = /approx|CloseTo|Almost|delta|within/i;

/** Nothing keeps the one from running or failing that did not keep the other. */
export function isAsLive(now: Assertion, old: Assertion): boolean {
  const left = [...old.guards];
  return now.guards.every((guard) => left.includes(guard) && left.splice(left.indexOf(guard), 1));
}

function holdsInOrder(values: string[], wanted: string[]): boolean {
  let found = 0;
  for (const value of values) if (value === wanted[found]) found++;
  return found === wanted.length;
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** The new value has words that the old one lacks, and the goal or the card has each of them. */
function isAskedFor(now: string, old: string, task: string): boolean {
  const added = wordsOf(now).filter((word) => !wordsOf(old).includes(word));
  return added.length > 0 && added.every((word) => word.length > 2 && wordsOf(task).includes(word));
}

function claimsAsMuch(now: Assertion, old: Assertion, task: string): boolean {
  if (!isDeepStrictEqual(now.judges, old.judges) || !isAsLive(now, old)) return false;
  const hasSameValues =
    now.values.length === old.values.length &&
    now.values.every((value, at) => value === old.values[at] || isAskedFor(value, old.values[at] ?? '', task));
  if (!hasSameValues && (TOLERANT.test(old.judges.join()) || !holdsInOrder(now.values, old.values))) return false;
  const [names, oldNames] = [new Set(now.names), new Set(old.names)];
  // With no literal, it compares what its names stand for, so it needs as many.
  if (old.values.length === 0 && names.size < oldNames.size) return false;
  const isRenamed = hasSameValues && names.size === oldNames.size;
  return isRenamed || old.names.some((name) => names.has(name));
}

/** Those of `wanted` that no assertion among `now` makes. One that `old` had word for word stands for no other. */
export function notCarriedOver(wanted: Assertion[], old: Assertion[], now: Assertion[], task = ''): Assertion[] {
  const known = new Set(old.map(({ text }) => essence(text)));
  const free = new Set(now.filter(({ text }) => !known.has(essence(text))));
  return wanted.filter((assertion) => {
    const heir = [...free].find((each) => claimsAsMuch(each, assertion, task));
    return !(heir && free.delete(heir));
  });
}

/** Whether the helpers and tables of a file still assert and hold all that they did. */
export function keepsRest({ rest }: TestFile, now: TestFile): boolean {
  const all = [...now.tests, now.rest].flatMap(({ assertions }) => assertions);
  const gone = rest.assertions.filter(
    (old) => !all.some((each) => essence(each.text) === essence(old.text) && isAsLive(each, old)),
  );
  const values = new Set([...now.tests, now.rest].flatMap((part) => part.values));
  return notCarriedOver(gone, rest.assertions, all).length === 0 && rest.data.every((value) => values.has(value));
}

/** Whether a test's own tables and constants still hold all that they did, in itself or in the rest of its file. */
export function keepsData({ data }: Declaration, heirs: Declaration[], { rest }: TestFile): boolean {
  const left = [...heirs.flatMap(({ values }) => values), ...rest.data];
  return data.every((value) => left.includes(value) && left.splice(left.indexOf(value), 1));
}
