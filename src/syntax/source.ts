import { findCommentsAndLiterals, type Span } from './comments.ts';

/** A file of code, in three forms of one length, so that a place in one is the same place in the others. */
export interface Source {
  path: string;
  text: string;
  /** With spaces for its comments. */
  code: string;
  /** With spaces for what its strings hold, too. Its brackets match. */
  bare: string;
  comments: Span[];
  literals: Span[];
  /** The line that a place is on, from 1. */
  lineAt(index: number): number;
}

function blanked(text: string, spans: Span[], margin: number): string {
  let [result, at] = ['', 0];
  for (const { start, end } of spans.filter((span) => span.end - span.start >= 2 * margin)) {
    const edge = margin > 0 ? '"' : '';
    result += text.slice(at, start) + edge + text.slice(start + margin, end - margin).replace(/[^\n]/g, ' ') + edge;
    at = end;
  }
  return result + text.slice(at);
}

/** A file that is not there is empty. */
export function sourceOf(path: string, content: Buffer | string | undefined): Source {
  const text = (content?.toString() ?? '').replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const { comments, literals } = findCommentsAndLiterals(path, text);
  const code = blanked(text, comments, 0);
  return { path, text, code, bare: blanked(code, literals, 1), comments, literals, lineAt: lineFinder(text) };
}

/** Just past the bracket that closes the one at `from`. */
export function closeOf({ bare }: Source, from: number): number {
  const brackets = /[([{]|([)\]}])/g;
  brackets.lastIndex = from + 1;
  for (let depth = 1; depth > 0; ) {
    const found = brackets.exec(bare);
    if (!found) return bare.length;
    depth += found[1] ? -1 : 1;
  }
  return brackets.lastIndex;
}

/** The end of the lines that are indented further than the one that holds `from`, as in Python. */
export function blockEnd({ bare }: Source, from: number): number {
  const depth = /^[ \t]*/.exec(bare.slice(bare.lastIndexOf('\n', from) + 1))?.[0].length ?? 0;
  const outside = new RegExp(`\\n[ \\t]{0,${depth}}[^\\s)\\]}"]`, 'g');
  outside.lastIndex = from;
  return outside.exec(bare)?.index ?? bare.length;
}

function lineFinder(text: string): Source['lineAt'] {
  let lines: Uint32Array | undefined;
  return (index) => {
    if (!lines) {
      lines = new Uint32Array(text.length + 1).fill(1);
      for (let at = 0; at < text.length; at++) lines[at + 1] = (lines[at] ?? 1) + Number(text[at] === '\n');
    }
    return lines[index] ?? 1;
  };
}
