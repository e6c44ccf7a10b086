import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readStatus, siftUntracked, untrackedIn } from '../../git/status.ts';
import { git } from '../../system/git.ts';
import type { TreeStatus } from '../workspace.ts';
import { isLock } from './sets.ts';

async function statusOf(root: string): Promise<TreeStatus> {
  const status = await readStatus(root, {}, () => false);
  await siftUntracked(root, status);
  return status;
}

/**
 * Runs an install so that nothing of it joins a step. Tracked files that it rewrites are put back, and a lock file that
 * it adds is removed. `onMade` gets what else it has added, and git does not ignore.
 */
export async function withoutTraces<T>(
  root: string,
  install: () => Promise<T>,
  onMade: (paths: string[]) => void,
): Promise<T> {
  const before = await statusOf(root);
  try {
    return await install();
  } finally {
    const after = await statusOf(root);
    const isNew = (path: string): boolean => !before.files.has(path);
    const added = untrackedIn(after).filter(isNew);
    const rewritten = [...after.files.keys()].filter((path) => isNew(path) && !added.includes(path));
    if (rewritten.length > 0) await git(root, ['checkout-index', '-fuz', '--stdin'], { input: rewritten.join('\0') });
    for (const path of added.filter(isLock)) rmSync(join(root, path));
    onMade(added.filter((path) => !isLock(path)).map((path) => join(root, path)));
  }
}
