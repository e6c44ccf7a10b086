import { inStore } from '../state/store.ts';
import type { Loop } from './loop.ts';

/* What the last check left for the views. */

/** Each criterion's output. */
export function outputsFile({ store }: Loop): string {
  return inStore(store, 'criteriaOutputs');
}

/** The commit that it was of. */
export function checkedCommitFile({ store }: Loop): string {
  return inStore(store, 'checkedCommit');
}

/** The notices about its commands that have been given. */
export function saidFile({ store }: Loop): string {
  return inStore(store, 'noticesGiven');
}
