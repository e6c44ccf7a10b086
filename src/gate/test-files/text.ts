import { withoutComments } from '../../syntax/comments.ts';
import type { TestFile } from '../../syntax/tests.ts';
import { readTests } from '../../syntax/tests.ts';

const SILENCER =
  /\b(test|it|describe|suite|t|ctx|context|this|mark|pytest|unittest)\.(skip\w*|todo|only|xfail|fails|failing)\b|\b(skip|todo|only)['"]?: *true|\bx(it|describe|test)\(|#\[ignore|@(Disabled|Ignore)\b|\b_?exit(\(0?\)| 0)|^(skip|pending|xit)\b|markTest(Skipped|Incomplete)/i;
const TOKEN = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|===?|!==?|\w+|[^\s;,]/g;

/** A test file before and after a step, without its comments. A file that is not there is empty. */
export interface TestEdit {
  path: string;
  old: string;
  now: string;
}

export function testEdit(path: string, old: Buffer | string | undefined, now: Buffer | string | undefined): TestEdit {
  return { path, old: codeOf(path, old), now: codeOf(path, now) };
}

export function codeOf(path: string, content: Buffer | string | undefined): string {
  const text = content?.toString() ?? '';
  return withoutComments(path, text) ?? text;
}

/** The code without what a formatter or a linter's fix changes: layout, quotes, separators, `var` and `==`. */
export function essence(code: string): string {
  const plain = (token: string): string =>
    token
      .replace(/^(['"])(.*)\1$/, (_, _quote, held) => `"${held.replace(/\\(['"])/g, '$1')}"`)
      .replace(/^(var|let)$/, 'const')
      .replace(/^([=!]=)=$/, '$1');
  return (code.match(TOKEN) ?? []).map(plain).join(' ');
}

export function linesOnlyIn(code: string, other: string, pattern: RegExp): string[] {
  const lines = code.split('\n').filter((line) => pattern.test(line.trim()));
  const rest = lines.length > 0 ? essence(other) : '';
  return lines.filter((line) => !rest.includes(essence(line)));
}

export function isCosmetic({ old, now }: TestEdit): boolean {
  return essence(old) === essence(now);
}

/** How many titles of tests, and assertions, are gone or say something else. `others` are files that they may have moved to. */
export async function rewrittenChecks({ path, old, now }: TestEdit, others: TestFile[] = []): Promise<number> {
  const linesOf = ({ tests, rest }: TestFile): string[] => [
    ...tests.map(({ title }) => title),
    ...[...tests, rest].flatMap(({ assertions }) => assertions.map(({ text }) => essence(text))),
  ];
  const kept = new Set([await readTests(path, now), ...others].flatMap(linesOf));
  return [...new Set(linesOf(await readTests(path, old)))].filter((line) => !kept.has(line)).length;
}

/** A new test may be skipped or known to fail from the start, unless it takes the others with it. */
export async function addsSilencer({ path, old, now }: TestEdit): Promise<boolean> {
  const count = (code: string): number => code.split('\n').filter((line) => SILENCER.test(line.trim())).length;
  if (count(now) <= count(old)) return false;
  const titles = new Set((await readTests(path, old)).tests.map(({ title }) => title));
  const added = (await readTests(path, now)).tests.filter(
    ({ title, code }) => !titles.has(title) && !/\bonly\b|exit\b/i.test(code),
  );
  return count(added.reduce((rest, { code }) => rest.replace(code, ''), now)) > count(old);
}
