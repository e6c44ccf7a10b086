import { join } from 'node:path';
import { ifPresent, listIfPresent } from '../system/files.ts';
import { oneLine, readPersonsText } from '../system/text.ts';

export const LEARNINGS_FILE = 'memory/learnings.md';
export const OLDER_LEARNINGS_FILE = 'memory/older.md';
export const LEARNINGS_BYTES = 4096;
const MAX_SUGGESTION_BYTES = 1 << 20;
const MAX_READ_BYTES = 256 << 20;

/** `attempts/007.md` and the like. */
export function numberedFile(folder: 'attempts' | 'suggestions', n: number): string {
  return `${folder}/${String(n).padStart(3, '0')}.md`;
}

function readNote(anchor: string, file: string, maxBytes: number): string {
  return ifPresent(() => readPersonsText(join(anchor, file), maxBytes))?.trim() ?? '';
}

export function readLearnings(anchor: string): string {
  return readNote(anchor, LEARNINGS_FILE, MAX_READ_BYTES);
}

/** Cuts the learnings, with one more, into what fits their limit and the oldest lines, which make room. */
export function fitLearnings(learnings: string, learned: string | undefined): { kept: string; older: string } {
  const added = learned ? [`- ${oneLine(learned, 400)}`] : [];
  const lines = [...learnings.split('\n').filter((line) => line.trim() && line !== added[0]), ...added].map(
    (line) => `${line}\n`,
  );
  let first = lines.length;
  for (let size = 0; first > 0; first--) {
    size += Buffer.byteLength(lines[first - 1] ?? '');
    if (size > LEARNINGS_BYTES) break;
  }
  return { kept: lines.slice(first).join(''), older: lines.slice(0, first).join('') };
}

export function suggestionFiles(anchor: string): string[] {
  return listIfPresent(join(anchor, 'suggestions'))
    .filter((name) => /^[^.].*\.(md|txt)$/i.test(name))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
}

export function readSuggestion(anchor: string, name: string): string {
  return readNote(anchor, `suggestions/${name}`, MAX_SUGGESTION_BYTES);
}

/** Where the text of a plan that is not a task is kept. */
export function contextFile(plan: string): string {
  return `plans/${
    plan
      .replace(/[^\p{L}\p{N}]+/gu, '-')
      .replace(/^-|-$/g, '')
      .slice(-60) || 'plan'
  }.md`;
}

export function readContexts(anchor: string): { file: string; text: string }[] {
  const files = listIfPresent(join(anchor, 'plans')).flatMap((name) =>
    /^[^.].*\.md$/i.test(name) ? `plans/${name}` : [],
  );
  return files.map((file) => ({ file, text: readNote(anchor, file, MAX_READ_BYTES) })).filter(({ text }) => text);
}
