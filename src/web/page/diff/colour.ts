import Prism from 'prismjs';
import 'prismjs/components/prism-bash.js';
import 'prismjs/components/prism-c.js';
import 'prismjs/components/prism-cpp.js';
import 'prismjs/components/prism-csharp.js';
import 'prismjs/components/prism-go.js';
import 'prismjs/components/prism-java.js';
import 'prismjs/components/prism-json.js';
import 'prismjs/components/prism-python.js';
import 'prismjs/components/prism-ruby.js';
import 'prismjs/components/prism-rust.js';
import 'prismjs/components/prism-sql.js';
import 'prismjs/components/prism-toml.js';
import 'prismjs/components/prism-typescript.js';
import 'prismjs/components/prism-yaml.js';
import type { DiffLine } from '../../../app/views/diff/diff.ts';

/** A run of text, and its kind of token if it has one. */
export type Piece = [text: string, kind?: string];

const LANGUAGES: Record<string, string> = {
  mjs: 'js',
  cjs: 'js',
  jsx: 'js',
  mts: 'ts',
  tsx: 'ts',
  rs: 'rust',
  h: 'c',
  cc: 'cpp',
  hpp: 'cpp',
  kt: 'java',
  vue: 'html',
};
/** A minified line would keep the page busy. */
const LONGEST_LINE = 1000;

function flatten(token: Prism.TokenStream, kind?: string): Piece[] {
  if (typeof token === 'string') return [[token, kind]];
  return Array.isArray(token) ? token.flatMap((each) => flatten(each, kind)) : flatten(token.content, token.type);
}

function byLine(pieces: Piece[]): Piece[][] {
  const lines: Piece[][] = [[]];
  for (const [text, kind] of pieces) {
    const [first = '', ...rest] = text.split('\n');
    lines.at(-1)?.push([first, kind]);
    for (const part of rest) lines.push([[part, kind]]);
  }
  return lines;
}

/** Each side of each hunk is read as one text, since a comment or a string may span lines. */
export function colourLines(path: string, lines: DiffLine[]): Map<DiffLine, Piece[]> {
  const extension = path.toLowerCase().split('.').at(-1) ?? '';
  const grammar = Prism.languages[Object.hasOwn(LANGUAGES, extension) ? (LANGUAGES[extension] ?? '') : extension];
  const coloured = new Map<DiffLine, Piece[]>();
  if (typeof grammar !== 'object') return coloured;
  const hunks: DiffLine[][] = [[]];
  for (const line of lines) {
    if (line.kind === 'note') hunks.push([]);
    else if (line.text.length < LONGEST_LINE) hunks.at(-1)?.push(line);
  }
  for (const side of hunks.flatMap((hunk) =>
    ['added', 'removed'].map((other) => hunk.filter(({ kind }) => kind !== other)),
  )) {
    const pieces = byLine(flatten(Prism.tokenize(side.map(({ text }) => text).join('\n'), grammar)));
    for (const [index, line] of side.entries()) coloured.set(line, pieces[index] ?? []);
  }
  return coloured;
}
