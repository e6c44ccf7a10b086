import { readFileSync, statSync } from 'node:fs';

const REWRITE_MS = 200;

/** kanban-md empties a file before it writes it, so one that has just become empty is given a moment. */
export function readWhole(path: string): Buffer {
  for (;;) {
    const bytes = readFileSync(path);
    if (bytes.length > 0 || Math.abs(Date.now() - statSync(path).mtimeMs) > REWRITE_MS) return bytes;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
  }
}
