import { constants, copyFileSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { statIfPresent } from '../../system/files.ts';
import { tryGit } from '../../system/git.ts';
import type { Repository } from '../../system/repository.ts';
import { filesIn } from '../folders.ts';

/* A clone has an LFS store of its own, or a `git lfs prune` there would remove files that the person has not pushed. */

/** Where LFS keeps the repository's files. */
export async function findLfsStore({ root, commonDir }: Repository): Promise<string> {
  return resolve(commonDir, (await tryGit(root, ['config', 'lfs.storage'])).stdout.trim() || 'lfs');
}

/**
 * LFS looks for a file beside each folder that objects are borrowed from. For a store that the person keeps elsewhere,
 * this makes such a folder in the clone's git folder, and returns it.
 */
export function borrowLfsStore(gitFolder: string, store: string): string {
  const [objects, link] = [join(gitFolder, 'borrowed/objects'), join(gitFolder, 'borrowed/lfs')];
  mkdirSync(objects, { recursive: true });
  rmSync(link, { force: true });
  symlinkSync(store, link);
  return objects;
}

/** Gives the repository the files that only the clone's store has, such as one that a hook or an agent committed. */
export async function copyLfsFiles(root: string, repository: Repository): Promise<void> {
  const own = join(root, '.git/lfs');
  if (!statIfPresent(join(own, 'objects'))) return;
  const store = await findLfsStore(repository);
  for (const path of filesIn(own, ['objects/'])) {
    const target = join(store, path);
    if (statIfPresent(target)) continue;
    mkdirSync(dirname(target), { recursive: true });
    copyFileSync(join(own, path), `${target}.${process.pid}.tmp`, constants.COPYFILE_FICLONE);
    renameSync(`${target}.${process.pid}.tmp`, target);
  }
}
