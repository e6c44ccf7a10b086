import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { savesPrefix } from '../../git/saves/saves.ts';
import { branchOf, type Loop } from '../../loop/loop.ts';
import { sleep } from '../../system/duration.ts';
import { listIfPresent } from '../../system/files.ts';
import { workspacesFolder } from '../../workspace/copy/places.ts';
import { stampOf } from '../../workspace/file-stamps.ts';
import { isGitAtWork } from '../../workspace/own/open-files.ts';

/** A live git holds one of these locks for milliseconds. */
const STALE_AFTER_MS = 1000;

const locksIn = (folder: string): string[] =>
  listIfPresent(folder)
    .filter((name) => name.endsWith('.lock'))
    .map((name) => join(folder, name));

const gitFoldersOfWorkspaces = (loop: Loop): string[] => {
  const folder = workspacesFolder(loop.root, loop.project);
  return listIfPresent(folder).map((slot) => join(folder, slot, basename(loop.root), '.git'));
};

/**
 * A git that is killed outright, as by a power cut, leaves locks that make every later commit fail. The checkout's
 * index is left out: the person's `git commit` holds that for as long as their editor is open.
 */
export async function clearStaleGitLocks(loop: Loop): Promise<void> {
  if (!loop.repository) return;
  const { gitDir, commonDir } = loop.repository;
  const locks = [
    join(gitDir, 'HEAD.lock'),
    join(commonDir, 'packed-refs.lock'),
    ...locksIn(join(commonDir, 'reftable')),
    ...locksIn(join(gitDir, 'reftable')),
    join(commonDir, 'refs/heads', `${branchOf(loop)}.lock`),
    ...locksIn(join(commonDir, savesPrefix(loop.project))),
    ...gitFoldersOfWorkspaces(loop).flatMap((folder) =>
      [folder, join(folder, 'refs/heads/goal-loop')].flatMap(locksIn),
    ),
  ]
    .map((file) => ({ file, stamp: stampOf('/', file) }))
    .filter(({ stamp }) => stamp !== 'missing');
  if (locks.length === 0) return;
  await sleep(STALE_AFTER_MS);
  if (await isGitAtWork(loop.root)) return;
  for (const { file, stamp } of locks) if (stampOf('/', file) === stamp) rmSync(file, { force: true });
}
