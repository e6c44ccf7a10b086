const SWEEP_BYTES = 2 << 20;

let collect: ((options: { type: 'minor' }) => void) | undefined;
let unswept = 0;

/**
 * Node reads each chunk of a pipe into a new buffer, and left to itself frees the old ones only once some 40 MB have
 * piled up. A minor collection every few megabytes keeps a flood of output from showing in the runner's memory.
 */
export function sweepAfter(chunk: Buffer): void {
  unswept += chunk.length;
  if (unswept < SWEEP_BYTES) return;
  unswept = 0;
  if (!collect) {
    process.getBuiltinModule('node:v8').setFlagsFromString('--expose-gc');
    collect = process.getBuiltinModule('node:vm').runInNewContext('globalThis.gc ?? (() => {})');
  }
  collect?.({ type: 'minor' });
}

/**
 * V8 answers steady work by growing its young generation to 48 MB, though almost none of that is ever live here.
 * A long run is smaller without, and so is each fork that starts a program.
 */
export function keepHeapSmall(): void {
  process.getBuiltinModule('node:v8').setFlagsFromString('--semi-space-growth-factor=1');
}
