import { rmSync } from 'node:fs';
import type { Loop } from '../../loop/loop.ts';
import { inStore } from '../../state/store.ts';
import { readCache, writeAtomic } from '../../system/files.ts';

const stallFile = ({ store }: Loop): string => inStore(store, 'stall');

/** Notes why none of a run's jobs is being worked on, or with no message that one is. */
export function noteStall(loop: Loop, mark: string, message: string | undefined): void {
  if (message) writeAtomic(stallFile(loop), JSON.stringify({ mark, message }));
  else rmSync(stallFile(loop), { force: true });
}

export function readStall(loop: Loop, mark: string): string | undefined {
  const stall = readCache<{ mark: string; message: string }>(stallFile(loop));
  return stall?.mark === mark ? stall.message : undefined;
}
