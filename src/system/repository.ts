import { dirname, join, resolve } from 'node:path';
import { readIfPresent, statIfPresent } from './files.ts';

export interface Repository {
  /** The top of the working tree. */
  root: string;
  /** This working tree's git folder, which holds its HEAD and index. */
  gitDir: string;
  /** The git folder that all worktrees share. */
  commonDir: string;
}

/** Finds the repository around a folder without starting git, so that quick commands stay quick. */
export function findRepository(from: string): Repository | undefined {
  for (let root = resolve(from); ; root = dirname(root)) {
    const dotGit = join(root, '.git');
    const link = statIfPresent(dotGit)?.isFile() ? readIfPresent(dotGit)?.match(/^gitdir: (.+?)\r?$/m)?.[1] : undefined;
    const gitDir = link ? resolve(root, link) : dotGit;
    if (statIfPresent(join(gitDir, 'HEAD'))) {
      return { root, gitDir, commonDir: resolve(gitDir, readIfPresent(join(gitDir, 'commondir'))?.trim() ?? '.') };
    }
    if (dirname(root) === root) return undefined;
  }
}
