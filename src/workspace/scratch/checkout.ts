import { mkdirSync, mkdtempSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { realPath } from '../../anchor/locate.ts';
import { HOME_FOLDER, isInside } from '../../anchor/paths.ts';
import { removeIfEmpty, writeAtomic } from '../../system/files.ts';
import { git, NO_HOOKS } from '../../system/git.ts';
import { removeFolder } from '../folders.ts';
import type { GitWorkspace } from '../git-workspace.ts';
import { lstatIfPresent } from '../own/copies.ts';
import { fillSubmodules } from '../submodules.ts';
import { removeWorktree, worktreesFolder } from '../worktrees.ts';
import { Lender } from './lend.ts';
import type { Loans } from './loans.ts';

/** A comparison of two commits needs two at once. */
const SLOTS = ['scratch', 'scratch-2'] as const;

export interface ScratchOptions {
  slot?: (typeof SLOTS)[number] | undefined;
  /** An agent works there, and must not reach the loop's files through it. */
  withoutAnchor?: boolean | undefined;
}

/** Only its owner may look in, since it gets copies of their secrets. A container may have no home to write to. */
function makeHolder(wanted: string): string {
  try {
    mkdirSync(wanted, { recursive: true, mode: 0o700 });
    return wanted;
  } catch {
    return realPath(mkdtempSync(join(tmpdir(), 'goal-loop-')));
  }
}

/** Removes a loop's scratch checkouts that a crash left. Nothing that was written there is meant to last. */
export async function removeScratch(checkout: string, project: string): Promise<void> {
  for (const slot of SLOTS) await removeHolder(checkout, project, join(worktreesFolder(checkout, project), slot));
}

async function removeHolder(checkout: string, project: string, holder: string): Promise<void> {
  if (!lstatIfPresent(holder)) return;
  await removeWorktree(checkout, join(holder, basename(checkout)));
  await removeFolder(holder);
  const folder = worktreesFolder(checkout, project);
  for (const each of [folder, dirname(folder)]) removeIfEmpty(each);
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
  { slot = 'scratch', withoutAnchor }: ScratchOptions = {},
): Promise<T> {
  const wanted = join(worktreesFolder(checkout, project), slot);
  await removeHolder(checkout, project, wanted);
  const holder = makeHolder(wanted);
  const path = join(holder, basename(checkout));
  try {
    await git(root, [...NO_HOOKS, 'worktree', 'add', '-q', '-f', '-f', '--detach', path, commit]);
    await fillSubmodules(path, root);
    const anchorHere = join(path, relative(root, anchor));
    if (!withoutAnchor && isInside(root, anchor) && !lstatIfPresent(anchorHere)) {
      mkdirSync(dirname(anchorHere), { recursive: true });
      symlinkSync(anchor, anchorHere);
      if (relative(root, dirname(anchor)) === HOME_FOLDER) writeAtomic(join(path, HOME_FOLDER, '.gitignore'), '*\n');
    }
    new Lender(root, path, loans).lend();
    return await work(path);
  } finally {
    await removeHolder(checkout, project, holder);
  }
}
