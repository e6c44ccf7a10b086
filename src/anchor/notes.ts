import { join } from 'node:path';
import { ifPresent, listIfPresent } from '../system/files.ts';
import { clipStart, oneLine, readPersonsText } from '../system/text.ts';

export const LEARNINGS_FILE = 'memory/learnings.md';
export const LEARNINGS_BYTES = 4096;
export const MAX_NOTE_BYTES = 1 << 20;

/** `attempts/007.md` and the like. */
export function numberedFile(folder: 'attempts' | 'suggestions', n: number): string {
  return `${folder}/${String(n).padStart(3, '0')}.md`;
}

function readNote(anchor: string, file: string): string {
  return ifPresent(() => readPersonsText(join(anchor, file), MAX_NOTE_BYTES))?.trim() ?? '';
}

export function readLearnings(anchor: string): string {
  return readNote(anchor, LEARNINGS_FILE);
}

/** The learnings with one more, within their limit. The oldest lines make room; attempts/ still has them. */
export function withLearning(learnings: string, learned: string): string {
  const added = `- ${oneLine(learned, 400)}`;
  const lines = [...learnings.split('\n').filter((line) => line.trim() && line !== added), added];
  while (lines.length > 1 && Buffer.byteLength(lines.join('\n')) >= LEARNINGS_BYTES) lines.shift();
  return clipStart(`${lines.join('\n')}\n`, LEARNINGS_BYTES);
}

export function suggestionFiles(anchor: string): string[] {
  return listIfPresent(join(anchor, 'suggestions'))
    .filter((name) => /^[^.].*\.(md|txt)$/i.test(name))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
}

export function readSuggestion(anchor: string, name: string): string {
  return readNote(anchor, `suggestions/${name}`);
}
