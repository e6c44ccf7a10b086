import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { ifPresent } from '../system/files.ts';
import type { Stamped } from './entries.ts';
import { upgrade } from './upgrade.ts';

export function readBytes(file: string, from: number, to = Number.POSITIVE_INFINITY): Buffer {
  const fd = ifPresent(() => openSync(file, 'r'));
  if (fd === undefined) return Buffer.alloc(0);
  try {
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(to, fstatSync(fd).size) - from));
    return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, from));
  } finally {
    closeSync(fd);
  }
}

function parseLine(line: string): Stamped[] {
  try {
    const entry = JSON.parse(line.trim());
    return typeof entry?.v === 'number' && typeof entry.type === 'string' ? [upgrade(entry)] : [];
  } catch {
    return [];
  }
}

/** The whole lines from an offset on. A last line with no newline is torn, or is being written. */
export function readEntries(file: string, from = 0, to?: number): { entries: Stamped[]; offset: number } {
  const bytes = readBytes(file, from, to);
  const whole = bytes.lastIndexOf(10) + 1;
  return {
    entries: bytes.toString('utf8', 0, whole).split('\n').filter(Boolean).flatMap(parseLine),
    offset: from + whole,
  };
}
