import { join } from 'node:path';
import type { Loop } from '../loop/loop.ts';
import { listIfPresent, readCache } from '../system/files.ts';

export function activityFile(loop: Loop, worker: number): string {
  return join(loop.store, `activity-${worker}.json`);
}

/** A check that is running says so each second. */
export function runningChecks({ store }: Loop): string[] {
  const names = listIfPresent(store).filter((name) => /^activity-\d+\.json$/.test(name));
  const latest = names.flatMap(
    (name) => readCache<{ at: number; action: string; by?: string }>(join(store, name)) ?? [],
  );
  return latest
    .filter(({ at, by, action }) => by === 'loop' && Date.now() - at < 2500 && / \(\d/.test(action))
    .map(({ action }) => action);
}
