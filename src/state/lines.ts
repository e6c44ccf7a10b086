import { readBytes, statIfPresent } from '../system/files.ts';
import type { Stamped } from './entries.ts';
import { LEDGER_VERSION } from './entries.ts';
import { isKnownType } from './fold.ts';
import { upgrade } from './upgrade.ts';

const BLOCK_BYTES = 4096;

/** How much of the file is whole lines. What follows is torn, is being written, or is the zeros that a power cut leaves. */
export function wholeLength(file: string): number {
  for (let end = statIfPresent(file)?.size ?? 0; end > 0; end -= BLOCK_BYTES) {
    const from = Math.max(0, end - BLOCK_BYTES);
    const last = readBytes(file, from, end).lastIndexOf(10);
    if (last !== -1) return from + last + 1;
  }
  return 0;
}

function parseLine(line: string): Stamped | undefined {
  try {
    const entry = JSON.parse(line.trim());
    if (entry.v > LEDGER_VERSION) return entry;
    return typeof entry.v === 'number' && isKnownType(entry.type) ? upgrade(entry) : undefined;
  } catch {
    return undefined;
  }
}

/** The whole lines from an offset on. One that cannot be read comes as an entry that says so. */
export function readEntries(file: string, from = 0, to?: number): { entries: Stamped[]; offset: number } {
  const bytes = readBytes(file, from, to);
  const whole = bytes.lastIndexOf(10) + 1;
  const entries: Stamped[] = [];
  let linesBefore: number | undefined;
  for (const [index, line] of bytes.toString('utf8', 0, whole).split('\n').entries()) {
    if (!line.trim()) continue;
    const entry = parseLine(line);
    if (!entry) linesBefore ??= readBytes(file, 0, from).filter((byte) => byte === 10).length;
    const at = entries.at(-1)?.at ?? new Date().toISOString();
    entries.push(entry ?? { v: LEDGER_VERSION, at, type: 'unreadable', line: (linesBefore ?? 0) + index + 1 });
  }
  return { entries, offset: from + whole };
}
