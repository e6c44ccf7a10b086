import { findComments, type Span } from '../../../syntax/comments.ts';

export interface Marker {
  /** The marker's line of its comment, without the comment's signs. */
  text: string;
  /** Where it is in the file's text. */
  at: number;
}

const CLOSING = /(?:\*\/\}?|--!?>|-\}|\*\)|[#%]>|#\}|=#|\]=*\]|\}\})$/;
const LINE_COMMENT = /^(?:\/\/|--(?!\[)|#(?!=)|[;%])/;
const OPENING = /^[\s/*#;%!<{([=@>|-]+/;

/** Whole words only, and not where one is named rather than meant: `TODO.md`, `"TODO"`, `555-XXX-XXXX`. */
export function markerPattern(words: string[]): RegExp {
  const any = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|');
  return new RegExp(`(?<!\\w|\\w[-/.=])(?:${any})(?![\\w"'\`]|\\.\\w|-XX)`, 'g');
}

function textAt(text: string, at: number, { start, end }: Span, lineEnd: number): string {
  const before = text.slice(Math.max(start, text.lastIndexOf('\n', at) + 1), at).replace(OPENING, '');
  const line = before + text.slice(at, lineEnd);
  const closesHere = lineEnd === end && !LINE_COMMENT.test(text.slice(start, start + 3));
  return (closesHere ? line.replace(CLOSING, '') : line).trim();
}

/** One marker for each line of a comment that holds any. */
export function readMarkers(path: string, text: string, pattern: RegExp): Marker[] {
  const hits: number[] = [];
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) hits.push(match.index);
  const comments = (hits.length > 0 && findComments(path, text, hits.at(-1))) || [];
  const markers: Marker[] = [];
  let next = 0;
  let lineEnd = 0;
  for (const at of hits) {
    while ((comments[next]?.end ?? text.length) <= at) next++;
    const comment = comments[next];
    if (!comment || at < comment.start || at < lineEnd) continue;
    const newline = text.indexOf('\n', at);
    lineEnd = newline < 0 ? comment.end : Math.min(newline, comment.end);
    markers.push({ text: textAt(text, at, comment, lineEnd), at });
  }
  return markers;
}
