import { findCommentsAndLiterals, type Span } from './comments.ts';

/** A file of code, in three forms of one length, so that a place in one is the same place in the others. */
export interface Source {
  path: string;
  text: string;
  /** With spaces for its comments. */
  code: string;
  /** With spaces for what its strings hold, too. */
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
