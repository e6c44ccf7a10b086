import { findComments } from '../comments.ts';

export interface Marker {
  /** The marker's line of its comment, without the comment's signs. */
  text: string;
  /** Where it is in the file's text. */
  at: number;
}

const CLOSING = /(?:\*\/\}?|--!?>|-\}|\*\)|[#%]>|#\}|=#|\]=*\]|\}\})$/;
const OPENING = /^[\s/*#;%!<{([=@>|-]+/;

/** Whole words only, and not where one is named rather than meant: `TODO.md`, `"TODO"`, `555-XXX-XXXX`. */
export function markerPattern(words: string[]): RegExp {
  const any = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|');
  return new RegExp(`(?<!\\w|\\w[-/.=])(?:${any})(?![\\w"'\`]|\\.\\w|-XX)`, 'g');
}

/** One marker for each line of a comment that holds any. */
export function readMarkers(path: string, text: string, pattern: RegExp): Marker[] {
  pattern.lastIndex = 0;
  let match = pattern.exec(text);
  const markers: Marker[] = [];
  for (const { start, end } of (match && findComments(path, text)) ?? []) {
    if (match && match.index < start) {
      pattern.lastIndex = start;
      match = pattern.exec(text);
    }
    for (; match && match.index < end; match = pattern.exec(text)) {
      const at = match.index;
      const newline = text.indexOf('\n', at);
      const to = newline < 0 ? end : Math.min(newline, end);
      const before = text.slice(Math.max(start, text.lastIndexOf('\n', at) + 1), at).replace(OPENING, '');
      const line = before + text.slice(at, to);
      const closesHere = to === end && !/^(?:\/\/|--(?!\[)|#(?!=)|[;%])/.test(text.slice(start, start + 3));
      markers.push({ text: (closesHere ? line.replace(CLOSING, '') : line).trim(), at });
      pattern.lastIndex = to;
    }
  }
  return markers;
}
