import { join } from 'node:path';
import type { Loop } from './loop.ts';

/* What the last check left for the views. */

/** Each criterion's output. */
export function outputsFile({ store }: Loop): string {
  return join(store, 'outputs.json');
}

/** The commit that it was of. */
export function checkedCommitFile({ store }: Loop): string {
  return join(store, 'checked');
}

/** The notices about its commands that have been given. */
export function saidFile({ store }: Loop): string {
  return join(store, 'said.json');
}
