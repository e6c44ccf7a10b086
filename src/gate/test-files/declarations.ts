import type { TestCase } from '../../checks/test-report.ts';
import { blockEnd, closeOf, type Source } from '../../syntax/source.ts';

/** A test as its file has it. Several tests of a run may come from one, as rows of a table do. */
export interface Declaration {
  file: string;
  title: string;
  start: number;
  end: number;
  /** Without comments. */
  code: string;
  /** The code without the title. */
  body: string;
}

const CALL = /(?<![\w.$])(?:x?test|x?it|specify|(?:t|st|tap|Deno)\.test)((?:\.\w+)*)\s*\(/g;
const PYTHON = /^[ \t]*(?:async )?def (test\w*)/gm;
const GO = /^func ((?:Test|Example|Fuzz)\w*)\(.*\{/gm;
const RUST = /#\[(?:\w+::)*(?:rs)?test\b[^{;]*?\bfn (\w+)[^{;]*\{/g;
/** What a title has where its runner puts a row's values. */
const PLACEHOLDER = /\$\{[^}]*\}|%[a-zA-Z#]|\$[\w.]+/;

function declaration({ path, code }: Source, start: number, end: number, title: string, from: number): Declaration {
  const body = code.slice(start, from) + code.slice(from + title.length, end);
  return { file: path, title: title.replace(/\\(.)/g, '$1'), start, end, code: code.slice(start, end), body };
}

function calls(source: Source): Declaration[] {
  const { bare, code } = source;
  const ends = new Map(source.literals.map(({ start, end }) => [start, end]));
  return [...bare.matchAll(CALL)].map(({ 0: head, index }) => {
    let open = index + head.length - 1;
    // As in test.each(rows)(title, body).
    if (bare[closeOf(source, open)] === '(') open = closeOf(source, open);
    const quote = open + 1 + bare.slice(open + 1, open + 200).search(/\S/);
    const end = code[quote] === '`' ? code.indexOf('`', quote + 1) + 1 : (ends.get(quote) ?? quote + 2);
    return declaration(source, index, closeOf(source, open), code.slice(quote + 1, end - 1), quote + 1);
  });
}

/** Back over the decorators, which may hold a test's rows. */
function decoratedFrom({ bare }: Source, index: number): number {
  let start = index;
  for (let at = index, depth = 0; at > 0; ) {
    const from = bare.lastIndexOf('\n', at - 2) + 1;
    const line = bare.slice(from, at);
    depth += (line.match(/[)\]}]/g)?.length ?? 0) - (line.match(/[([{]/g)?.length ?? 0);
    if (depth <= 0 && !line.trimStart().startsWith('@')) break;
    if (depth <= 0) start = from;
    at = from;
  }
  return start;
}

/** The tests that a file declares, in JavaScript, TypeScript, Python, Go or Rust. */
export function declarationsIn(source: Source): Declaration[] {
  const { path, bare } = source;
  if (/\.([cm]?[jt]sx?|vue|svelte)$/.test(path)) return calls(source);
  const pattern = { py: PYTHON, go: GO, rs: RUST }[path.slice(path.lastIndexOf('.') + 1)];
  return [...(pattern ? bare.matchAll(pattern) : [])].map(({ 0: head, 1: title = '', index }) => {
    const from = index + head.search(new RegExp(`(?<=(def|func|fn) )${title}`));
    return pattern === PYTHON
      ? declaration(source, decoratedFrom(source, index), blockEnd(source, from), title, from)
      : declaration(source, index, closeOf(source, index + head.length - 1), title, from);
  });
}

/** How much of a test's name the title accounts for. An own name counts for more than a suite's or a parent's. */
function fit(name: string, withoutRow: string, title: string): number {
  const endsIt = (each: string): boolean =>
    each.endsWith(title) && /(^| > |::)$/.test(each.slice(0, each.length - title.length));
  if (endsIt(name) || endsIt(withoutRow)) return 1000 + title.length;
  if (!name.includes(title) && !/[$%]/.test(title)) return 0;
  if (name.startsWith(`${title}/`) || name.includes(`${title} > `)) return title.length + 1;
  if (/^(test|Test)\w*$/.test(title) && title.length > 4) return 0;
  const pieces = title.split(PLACEHOLDER);
  return pieces.every((piece) => name.includes(piece)) ? pieces.join('').length + 0.5 : 0;
}

/** The declarations that a test of a run may come from: several, where they share a title. */
export function declarationsOf({ name }: Pick<TestCase, 'name'>, all: Declaration[]): Declaration[] {
  const own = name.replace(/\[.*\]$/s, '');
  const fits = all.map(({ title }) => fit(name, own, title));
  const best = Math.max(0, ...fits);
  return all.filter((_, index) => best > 0 && fits[index] === best);
}
