import { JAVASCRIPT, SCSS, type Syntax, syntaxOf } from './languages.ts';

/** Where a comment or a string lies in its text, with the signs that open and close it. */
export interface Span {
  start: number;
  end: number;
}

interface Scanner {
  /** Group 1 opens something that a pattern cannot read to its end, and group 2 is a comment. */
  plain: RegExp;
  /** Also stops at braces, to find the one that leads back into a template. */
  inTemplate: RegExp;
}

/** Nobody writes a longer file by hand, and one string in it could exhaust the stack of a pattern. */
export const LONGEST_SOURCE: number = 2 << 20;

const scanners = new Map<Syntax, Scanner>();
const TEMPLATE_TEXT = /[^`\\$]*(?:(?:\\[\s\S]|\$(?!\{))[^`\\$]*)*(`|\$\{)?/y;
const ELEMENT = /<(?:[sS][cC][rR][iI][pP][tT]|[sS][tT][yY][lL][eE])(?:\s[^>]*)?(?<!\/)>/;

function scannerOf(syntax: Syntax): Scanner {
  const known = scanners.get(syntax);
  if (known) return known;
  const any = (patterns: RegExp[]): string => patterns.map(({ source }) => source).join('|') || '(?!)';
  const nestedOpening = syntax.nested?.source.slice(1, syntax.nested.source.lastIndexOf(')|'));
  const opening = nestedOpening ?? (syntax.templates ? '`' : syntax.elements ? ELEMENT.source : '(?!)');
  const joined = `(${opening})|(${any(syntax.comments)})|${any(syntax.literals)}`;
  const scanner = { plain: new RegExp(joined, 'gm'), inTemplate: new RegExp(`${joined}|[{}]`, 'gm') };
  scanners.set(syntax, scanner);
  return scanner;
}

function endOfNested(text: string, from: number, signs: RegExp): number {
  signs.lastIndex = from;
  for (let depth = 1; depth > 0; ) {
    const sign = signs.exec(text);
    if (!sign) return text.length;
    depth += sign[1] ? 1 : -1;
  }
  return signs.lastIndex;
}

/** Adds the comments of a `<script>` or `<style>` element, and returns where its content ends. */
function scanElement(text: string, from: number, tag: string, found: Span[]): number {
  const isScript = /^<script/i.test(tag);
  const close = isScript ? /<\/script/gi : /<\/style/gi;
  close.lastIndex = from;
  const to = close.exec(text)?.index ?? text.length;
  for (const { start, end } of scan(text.slice(from, to), isScript ? JAVASCRIPT : SCSS)) {
    found.push({ start: from + start, end: from + end });
  }
  return to;
}

/** Returns the comments, and adds the strings and the like to `literals`. */
function scan(text: string, syntax: Syntax, upTo = text.length, literals?: Span[]): Span[] {
  const scanner = scannerOf(syntax);
  const found: Span[] = [];
  const braces: ('template' | 'code')[] = [];
  // The line that names the interpreter looks like a comment, but the file would not run without it.
  let at = /^#![ /].*/.exec(text)?.[0].length ?? 0;
  while (at <= upTo) {
    const pattern = braces.length > 0 ? scanner.inTemplate : scanner.plain;
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (!match) break;
    const token = match[0];
    at = pattern.lastIndex;
    if (match[2]) {
      found.push({ start: match.index, end: at });
    } else if (match[1] && syntax.nested) {
      at = endOfNested(text, at, syntax.nested);
      found.push({ start: match.index, end: at });
    } else if (match[1] && syntax.elements) {
      at = scanElement(text, at, token, found);
    } else if (token === '{') {
      braces.push('code');
    } else if (match[1] || (token === '}' && braces.pop() === 'template')) {
      TEMPLATE_TEXT.lastIndex = at;
      if (TEMPLATE_TEXT.exec(text)?.[1] === '${') braces.push('template');
      at = TEMPLATE_TEXT.lastIndex;
      literals?.push({ start: match.index, end: at });
    } else if (token !== '}') literals?.push({ start: match.index, end: at });
  }
  return found;
}

/** The comments of a file in order, at least those that start by `upTo`. Undefined for an unknown language. */
export function findComments(path: string, text: string, upTo?: number): Span[] | undefined {
  const syntax = text.length <= LONGEST_SOURCE ? syntaxOf(path, text) : undefined;
  return syntax && scan(text, syntax, upTo);
}

/** Both are empty for an unknown language. */
export function findCommentsAndLiterals(path: string, text: string): Record<'comments' | 'literals', Span[]> {
  const syntax = text.length <= LONGEST_SOURCE ? syntaxOf(path, text) : undefined;
  const literals: Span[] = [];
  return { comments: syntax ? scan(text, syntax, text.length, literals) : [], literals };
}

/**
 * The file without its comments, blank lines and spaces at the ends of lines, so that two versions that
 * differ only in comments are equal. Undefined for an unknown language.
 */
export function withoutComments(path: string, text: string): string | undefined {
  const clean = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const comments = findComments(path, clean);
  if (!comments) return undefined;
  let code = '';
  let at = 0;
  for (const { start, end } of comments) {
    code += clean.slice(at, start);
    const gapBefore = /\s/.test(clean[start - 1] ?? '\n');
    for (at = end; gapBefore && (clean[at] === ' ' || clean[at] === '\t'); ) at++;
  }
  const lines = (code + clean.slice(at)).split('\n');
  return lines
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .join('\n');
}
