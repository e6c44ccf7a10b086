import { readFileSync, statSync } from 'node:fs';
import { FileError } from './error.ts';

export const MAX_CARD_BYTES: number = 16 << 20;
const REWRITE_MS = 200;

/** kanban-md empties a file and then writes it, so one that has just changed and does not look whole is given a moment. */
export function readWhole(
  path: string,
  looksWhole = (bytes: Buffer): boolean => bytes.length > 0,
  patienceMs = REWRITE_MS,
): Buffer {
  const stats = statSync(path);
  if (!stats.isFile()) throw new FileError(path, 'This is not a text file. Move it away.');
  if (stats.size > MAX_CARD_BYTES) throw new FileError(path, 'The file is over the limit of 16 MB. Shorten it.');
  for (;;) {
    const bytes = readFileSync(path);
    if (looksWhole(bytes) || Math.abs(Date.now() - statSync(path).mtimeMs) > patienceMs) return bytes;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
  }
}
