import * as z from 'zod/mini';
import { parseDuration } from '../system/duration.ts';
import { oneLine } from '../system/text.ts';
import { lineOfKey, type Parts, refusalAt, verifiedYaml, yamlData } from './front-matter.ts';
import type { Amount } from './settings.ts';

/** The version of GOAL.md and LOOP.md that this release writes. It reads this and all earlier ones. */
export const FORMAT = 1;

type Schema<T> = z.ZodMiniType<T>;

/** A single value. `read` answers undefined for a bad one, and `fix` says what to give instead. */
export function scalar<T>(read: (text: string) => T | undefined, fix: string): Schema<T> {
  return z.transform((input: unknown, context): T => {
    const value = typeof input === 'string' ? read(input.trim()) : undefined;
    if (value !== undefined) return value;
    const cause = input === undefined ? 'is missing' : `cannot be ${oneLine(JSON.stringify(input), 80)}`;
    context.issues.push({ code: 'custom', input, message: `${cause}. ${fix}` });
    return z.NEVER;
  });
}

export function text(fix: string): Schema<string> {
  return scalar((written) => written || undefined, fix);
}

export function oneOf<const T extends string>(choices: readonly T[]): Schema<T> {
  const fix = `Give ${choices.slice(0, -1).join(', ')} or ${choices.at(-1)}.`;
  return scalar((written) => choices.find((choice) => choice === written.toLowerCase()), fix);
}

export function wholeNumber(least: number): Schema<number> {
  const read = (written: string): number | undefined =>
    /^\d{1,9}$/.test(written) && Number(written) >= least ? Number(written) : undefined;
  return scalar(read, `Give a whole number from ${least} up.`);
}

export function readBoolean(written: string): boolean | undefined {
  if (/^(true|yes|on)$/i.test(written)) return true;
  return /^(false|no|off)$/i.test(written) ? false : undefined;
}

export function readAmount(written: string): Amount | undefined {
  const [, digits, percent] = written.match(/^([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?) ?(%)?$/i) ?? [];
  const value = Number(digits);
  return Number.isFinite(value) && (!percent || value > 0) ? { value, percent: Boolean(percent) } : undefined;
}

/** A glob, or a /regex/ that compiles. */
export function readPattern(written: string): string | undefined {
  const source = written.match(/^\/(.+)\/[imsu]*$/s)?.[1];
  try {
    if (source) new RegExp(source);
    return written || undefined;
  } catch {
    return undefined;
  }
}

export const command: Schema<string> = text('Give a shell command, in quotes if it starts with [ or {.');
export const flag: Schema<boolean> = scalar(readBoolean, 'Give true or false.');
export const pattern: Schema<string> = scalar(readPattern, 'Give a glob such as src/**, or a /regex/ that compiles.');
export const duration: Schema<number> = scalar(parseDuration, 'Give a duration such as 90s, 30m or 1h30m.');
export const positiveDuration: Schema<number> = scalar(
  (written) => parseDuration(written) || undefined,
  'Give a duration above 0, such as 90s, 30m or 1h30m.',
);

/** Lets a short form stand for the long one. */
export function expanded<T>(expand: (written: string) => unknown, long: Schema<T>): Schema<T> {
  const either = z.transform((input: unknown) => (typeof input === 'string' ? expand(input.trim()) : input));
  return z.pipe(either, long);
}

export function list<T>(item: Schema<T>): Schema<T[]> {
  const error = 'is not a list. Write [a, b], and put a value that contains ": " in quotes.';
  return expanded((written) => [written], z.array(item, { error }));
}

function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, index) => index);
  for (const [index, letter] of from.split('').entries()) {
    const next = [index + 1];
    for (let at = 0; at < to.length; at++) {
      next.push(Math.min((next[at] ?? 0) + 1, (row[at + 1] ?? 0) + 1, (row[at] ?? 0) + (letter === to[at] ? 0 : 1)));
    }
    row = next;
  }
  return row.at(-1) ?? 0;
}

function suggestKey(written: string, keys: string[]): string {
  const word = written.toLowerCase().slice(0, 40);
  const [near] = keys
    .map((key) => ({ key, distance: editDistance(word, key) }))
    .filter(({ key, distance }) => distance <= 2 || (word.length > 3 && (key.includes(word) || word.includes(key))))
    .sort((a, b) => a.distance - b.distance);
  return near ? `Did you mean ${near.key}?` : `Use one of ${keys.join(', ')}.`;
}

export function keys<Shape extends z.core.$ZodShape>(shape: Shape): z.ZodMiniObject<Shape, z.core.$strict> {
  const names = Object.keys(shape);
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `is not a setting. ${suggestKey(issue.keys[0] ?? '', names)}`
        : `has the wrong form. Write it as {key: value}, with the keys ${names.join(', ')}.`,
  });
}

/** Refuses a key, given by its path, with words that follow its name. */
export type RefuseKey = (path: PropertyKey[], message: string) => never;

export function readFrontMatter<T>(parts: Parts, schema: Schema<T>): { values: T; refuse: RefuseKey } {
  const document = verifiedYaml(parts);
  const refuse: RefuseKey = (path, message) => {
    const name = oneLine(path.filter((step) => typeof step === 'string').join('.'), 80);
    throw refusalAt(parts.path, lineOfKey(parts, document, path), `${name} ${message}`);
  };
  // Before the other keys, since a newer format may well have keys that this release does not know.
  const format = Number(document.get('format'));
  if (format > FORMAT)
    refuse(['format'], `${format} is newer than this goal-loop reads (${FORMAT}). Update goal-loop.`);
  const result = schema.safeParse(yamlData(document));
  if (result.success) return { values: result.data, refuse };
  const { issues } = result.error;
  const unknown = issues.find((issue) => issue.code === 'unrecognized_keys');
  if (unknown) return refuse([...unknown.path, ...unknown.keys.slice(0, 1)], unknown.message);
  return refuse(issues[0]?.path ?? [], issues[0]?.message ?? result.error.message);
}

/** Settings are compared with their copy in the ledger, where JSON has dropped what is undefined. */
export function withoutUndefined<T>(value: T): T {
  return JSON.parse(JSON.stringify(value));
}
