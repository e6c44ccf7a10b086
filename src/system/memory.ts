const SWEEP_BYTES = 2 << 20;

const SWEEP_PROCESSES = 100;

let gc: ((options?: { type: 'minor' }) => void) | undefined;
let unswept = 0;
let processes = 0;

function collect(type: 'minor' | 'major'): void {
  if (!gc) {
    process.getBuiltinModule('node:v8').setFlagsFromString('--expose-gc');
    gc = process.getBuiltinModule('node:vm').runInNewContext('globalThis.gc ?? (() => {})');
  }
  if (type === 'minor') gc?.({ type });
  else gc?.();
}

/** A finished process's streams hold native memory that V8 does not count, so it would collect them late. */
export function sweepAfterProcess(): void {
  if (++processes % SWEEP_PROCESSES === 0) collect('major');
}

/**
 * Node reads each chunk of a pipe into a new buffer, and left to itself frees the old ones only once some 40 MB have
 * piled up. A minor collection every few megabytes keeps a flood of output from showing in the runner's memory.
 */
export function sweepAfter(chunk: Buffer): void {
  unswept += chunk.length;
  if (unswept < SWEEP_BYTES) return;
  unswept = 0;
  collect('minor');
}

/**
 * V8 answers steady work by growing its young generation to 48 MB, though almost none of that is ever live here.
 * A long run is smaller without, and so is each fork that starts a program.
 */
export function keepHeapSmall(): void {
  process.getBuiltinModule('node:v8').setFlagsFromString('--semi-space-growth-factor=1');
}
