import { readFileSync, statSync } from 'node:fs';
import { FileError } from './error.ts';

export const MAX_CARD_BYTES: number = 16 << 20;
const REWRITE_MS = 200;

/** kanban-md empties a file before it writes it, so one that has just become empty is given a moment. */
export function readWhole(path: string): Buffer {
  const stats = statSync(path);
  if (!stats.isFile()) throw new FileError(path, 'This is not a text file. Move it away.');
  if (stats.size > MAX_CARD_BYTES) throw new FileError(path, 'The file is over the limit of 16 MB. Shorten it.');
  for (;;) {
    const bytes = readFileSync(path);
    if (bytes.length > 0 || Math.abs(Date.now() - statSync(path).mtimeMs) > REWRITE_MS) return bytes;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
  }
}
