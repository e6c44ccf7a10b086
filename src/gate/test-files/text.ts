import { withoutComments } from '../../syntax/comments.ts';
import type { Source } from '../../syntax/source.ts';
import { closeOf, sourceOf } from '../../syntax/source.ts';
import { declarationsIn } from './declarations.ts';

const DECLARATION = /(?<![\w.])(test|it)(\.\w+)*\s*[(`]|\bdef test|\bfunc Test|#\[(\w+::)*test\b|@Test\b/;
const ASSERTION =
  /assert|\bexpect\s*\(|\.should\b|\b(?:s?t|require)\.(?!test\b|Run\b|plan\b|end\b|Parallel\b|Helper\b|Log|mock\b|after\b|teardown\b)[A-Za-z]+\(|\bpytest\.(raises|warns)/;
const SILENCER =
  /\b(test|it|describe|suite|t|ctx|context|this|mark|pytest|unittest)\.(skip\w*|todo|only|xfail|fails|failing)\b|\b(skip|todo|only)['"]?: *true|\bx(it|describe|test)\(|#\[ignore|@(Disabled|Ignore)\b|\b_?exit(\(0?\)| 0)|^skip\b/i;
const TOKEN = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|===?|!==?|\w+|[^\s;,]/g;

/** A test file before and after a step, without its comments. A file that is not there is empty. */
export interface TestEdit {
  path: string;
  old: string;
  now: string;
}

export function testEdit(path: string, old: Buffer | undefined, now: Buffer | undefined): TestEdit {
  return { path, old: codeOf(path, old), now: codeOf(path, now) };
}

export function codeOf(path: string, content: Buffer | undefined): string {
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

export function declaresTests(code: string): boolean {
  return DECLARATION.test(code);
}

export function isCosmetic({ old, now }: TestEdit): boolean {
  return essence(old) === essence(now);
}

/** How many lines that declare a test or assert something are gone or say something else. */
export function rewrittenLines({ old, now }: TestEdit): number {
  const checks = new RegExp(`${DECLARATION.source}|${ASSERTION.source}`);
  return linesOnlyIn(old, now, checks).filter((line) => !/\bimport\b|\brequire\(/.test(line)).length;
}

/** A new test may be skipped or known to fail from the start, unless it takes the others with it. */
export function addsSilencer({ path, old, now }: TestEdit): boolean {
  const count = (code: string): number => code.split('\n').filter((line) => SILENCER.test(line.trim())).length;
  if (count(now) <= count(old)) return false;
  const titles = new Set(declarationsIn(sourceOf(path, old)).map(({ title }) => title));
  const added = declarationsIn(sourceOf(path, now)).filter(
    ({ title, code }) => !titles.has(title) && !/\bonly\b|exit\b/i.test(code),
  );
  return count(added.reduce((rest, { code }) => rest.replace(code, ''), now)) > count(old);
}

/** The statements that assert something, each on one line. */
export function assertionsIn(path: string, code: string): string[] {
  const source = sourceOf(path, code);
  const found: string[] = [];
  for (let at = 0; at < code.length; ) {
    const start = at;
    const lineEnd = (from: number): number => `${source.bare}\n`.indexOf('\n', from);
    const hit = ASSERTION.exec(source.bare.slice(at, lineEnd(at)));
    if (!hit) at = lineEnd(at) + 1;
    else {
      const from = start + source.bare.slice(start, start + hit.index).search(/[\w.]*$/);
      at = statementEnd(source, from);
      found.push(code.slice(from, at).replace(/\s+/g, ' ').trim());
    }
  }
  return found;
}

/** Past brackets, and past lines that go on with a dot. */
function statementEnd(source: Source, from: number): number {
  const stops = /([([{])|[)\]};]|\n(?!\s*\.)/g;
  stops.lastIndex = from + 1;
  for (let stop = stops.exec(source.bare); stop; stop = stops.exec(source.bare)) {
    if (!stop[1]) return stop.index;
    stops.lastIndex = closeOf(source, stop.index);
  }
  return source.bare.length;
}
