import type { Loop } from '../../loop/loop.ts';
import { activityFiles } from '../../state/store.ts';
import { readCache } from '../../system/files.ts';

/** A check that is running says so each second. */
export function runningChecks({ store }: Loop): string[] {
  return activityFiles(store)
    .flatMap((file) => readCache<{ at: number; action: string; by?: string }>(file) ?? [])
    .filter(({ at, by, action }) => by === 'loop' && Date.now() - at < 2500 && / \(\d/.test(action))
    .map(({ action }) => action);
}
