import { withoutComments } from '../../discovery/comments.ts';

const DECLARATION = /(?<![\w.])(test|it)(\.\w+)*\s*[(`]|\bdef test|\bfunc Test|#\[(\w+::)*test\b|@Test\b/;
const ASSERTION = /assert|\bexpect\s*\(|\.should\b|\bt\.[A-Za-z]+\(/;
const SILENCER =
  /\b(test|it|describe|suite|t|ctx|context|this|mark|pytest|unittest)\.(skip\w*|todo|only|xfail|fails|failing)\b|\b(skip|todo|only)['"]?: *true|\bx(it|describe|test)\(|#\[ignore|@(Disabled|Ignore)\b|\b_?exit(\(0?\)| 0)|^skip\b/i;
const TOKEN = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|===?|!==?|\w+|[^\s;,]/g;

/** A test file before and after a step, without its comments. A file that is not there is empty. */
export interface TestEdit {
  old: string;
  now: string;
}

export function codeOf(path: string, content: Buffer | undefined): string {
  const text = content?.toString() ?? '';
  return withoutComments(path, text) ?? text;
}

/** The code without what a formatter or a linter's fix changes: layout, quotes, separators, `var` and `==`. */
function essence(code: string): string {
  const plain = (token: string): string =>
    token
      .replace(/^'(.*)'$/, '"$1"')
      .replace(/^(var|let)$/, 'const')
      .replace(/^([=!]=)=$/, '$1');
  return (code.match(TOKEN) ?? []).map(plain).join(' ');
}

function linesOnlyIn(code: string, other: string, pattern: RegExp): string[] {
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

export function addsSilencer({ old, now }: TestEdit): boolean {
  const count = (code: string): number => code.split('\n').filter((line) => SILENCER.test(line.trim())).length;
  return count(now) > count(old);
}
