import { mkdirSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { HOME_FOLDER, isInside } from '../../anchor/paths.ts';
import { InfraError, messageOf } from '../../system/errors.ts';
import { removeIfEmpty, statIfPresent, writeAtomic } from '../../system/files.ts';
import { git, NO_HOOKS } from '../../system/git.ts';
import { removeFolder } from '../folders.ts';
import type { GitWorkspace } from '../git-workspace.ts';
import { lstatIfPresent } from '../own/copies.ts';
import { fillSubmodules } from '../submodules.ts';
import { removeWorktree, worktreesFolder } from '../worktrees.ts';
import { Lender } from './lend.ts';
import type { Loans } from './loans.ts';

const holderOf = (checkout: string, project: string): string => join(worktreesFolder(checkout, project), 'scratch');

/** Removes a loop's scratch checkout, also one that a crash left. Only checks have written there. */
export async function removeScratch(checkout: string, project: string): Promise<void> {
  const holder = holderOf(checkout, project);
  if (!statIfPresent(holder)) return;
  await removeWorktree(checkout, join(holder, basename(checkout)));
  await removeFolder(holder);
  removeIfEmpty(dirname(holder));
}

/**
 * Runs work in a new checkout of the commit, with the loans at hand. It needs no network. The folder has the name of
 * the person's, since tools such as Docker Compose go by that.
 */
export async function withScratch<T>(
  { root, place: { checkout, project, anchor } }: GitWorkspace,
  commit: string,
  loans: Loans,
  work: (path: string) => Promise<T>,
): Promise<T> {
  await removeScratch(checkout, project);
  const path = join(holderOf(checkout, project), basename(checkout));
  try {
    try {
      mkdirSync(dirname(path), { recursive: true });
    } catch (error) {
      throw new InfraError(
        `There is no place to check what is committed (${messageOf(error)}). Set XDG_STATE_HOME to a folder that you may write to.`,
      );
    }
    await git(root, [...NO_HOOKS, 'worktree', 'add', '-q', '-f', '-f', '--detach', path, commit]);
    await fillSubmodules(path, root);
    const anchorHere = join(path, relative(root, anchor));
    if (isInside(root, anchor) && !lstatIfPresent(anchorHere)) {
      mkdirSync(dirname(anchorHere), { recursive: true });
      symlinkSync(anchor, anchorHere);
      if (relative(root, dirname(anchor)) === HOME_FOLDER) writeAtomic(join(path, HOME_FOLDER, '.gitignore'), '*\n');
    }
    new Lender(root, path).lend(loans);
    return await work(path);
  } finally {
    await removeScratch(checkout, project);
  }
}
