import { markerPattern, readMarkers } from '../../checks/findings/markers/read.ts';
import type { Shortcut } from './shortcut.ts';

/** Lines around a comment, in which its work would show. */
const NEAR = 8;
const SHARED_WORDS = 0.7;

const wordsOf = (text: string): string[] => text.toLowerCase().match(/\p{L}{3,}/gu) ?? [];

/** A comment that says what a marker said, without the marker and with no new code near it. */
export const rewordedMarker: Shortcut = (edit, { markers }) => {
  const { path, text, code, old, added, comments } = edit;
  const pattern = markerPattern(markers);
  const gone = readMarkers(path, old, pattern)
    .filter((marker) => !text.includes(marker.text))
    .map((marker) => wordsOf(marker.text.replace(pattern, '')));
  if (gone.length === 0) return [];
  const lines = code.split('\n');
  const hasWork = (line: number): boolean =>
    [...added].some((other) => {
      const statement = lines[other - 1]?.trim() ?? '';
      return Math.abs(other - line) <= NEAR && statement !== '' && !(other === line && old.includes(statement));
    });
  return comments.flatMap(({ start, end }) => {
    const [line, said] = [edit.lineAt(start), wordsOf(text.slice(start, end))];
    const isEcho = (words: string[]): boolean =>
      words.length > 0 && words.filter((word) => said.includes(word)).length >= SHARED_WORDS * words.length;
    return added.has(line) && text.slice(start, end).search(pattern) < 0 && gone.some(isEcho) && !hasWork(line)
      ? line
      : [];
  });
};
