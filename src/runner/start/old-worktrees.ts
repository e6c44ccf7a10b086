import { renameSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { PrivateIndex } from '../../git/private-index.ts';
import { beforeAgentsMoves } from '../../git/reflog.ts';
import { howToGetBack, savesPrefix, saveTree } from '../../git/saves/saves.ts';
import { readStatus, siftUntracked } from '../../git/status.ts';
import { commitInSubmodule, keepSubmoduleCommit, submodulesOf } from '../../git/submodules.ts';
import { branchOf, type Loop, notice } from '../../loop/loop.ts';
import { realPath } from '../../state/locate.ts';
import { stepsInFlight } from '../../state/state.ts';
import { inStore, inWorkerStore } from '../../state/store.ts';
import {
  ifPresent,
  listIfPresent,
  readCache,
  readIfPresent,
  removeIfEmpty,
  statIfPresent,
  writeAtomic,
} from '../../system/files.ts';
import { git, resolveCommit, tryGit } from '../../system/git.ts';
import { findRepository, type Repository } from '../../system/repository.ts';
import { listSome } from '../../system/text.ts';
import { moveToKept } from '../../workspace/copy/made-files.ts';
import { readOverlay, writeOverlay } from '../../workspace/copy/overlay.ts';
import { isRebuilt, looksSecret } from '../../workspace/file-stamps.ts';
import { filesIn, isCache, isInstall, removeFolder } from '../../workspace/folders.ts';

/* Up to ledger version 3, loops worked in linked worktrees, and swapped files in place to check other contents. */

/** After the repository's name and hash come the project and the worker. A scratch checkout lay one folder further down. */
const OLD_PLACE = /-[0-9a-f]{8}\/([^/]+)\/(?:(\d+)|scratch[^/]*\/[^/]+)$/;

interface OldWorktree {
  path: string;
  /** What the repository keeps of it. */
  gitDir: string;
  isAgents: boolean;
}

/** As the repository lists them, since their place depends on where that was when they were made. */
function oldWorktrees({ commonDir }: Repository, project: string): OldWorktree[] {
  return listIfPresent(join(commonDir, 'worktrees')).flatMap((id) => {
    const gitDir = join(commonDir, 'worktrees', id);
    const path = dirname(resolve(gitDir, readIfPresent(join(gitDir, 'gitdir'))?.trim() ?? ''));
    const [, owner, worker] = path.match(OLD_PLACE) ?? [];
    return owner === project ? { path, gitDir, isAgents: worker !== undefined } : [];
  });
}

/** Ends a swap that a crash cut short. A file that someone has saved since keeps what they wrote. */
function swapBack(root: string, store: string): void {
  const journal = inWorkerStore(store, 'swapJournal');
  for (const { path, own, lent, mode } of readCache<{ path: string; own?: string; lent?: string; mode?: number }[]>(
    journal,
  ) ?? []) {
    const now = readOverlay(root, [path])[0]?.content;
    if (!now || now === lent) writeOverlay(root, [{ path, content: own, mode }]);
  }
  rmSync(journal, { force: true });
}

/** Whether the repository that this one was copied from has the worktree. */
function isOriginals({ path, gitDir }: OldWorktree): boolean {
  const owner = findRepository(path);
  return owner?.root === path && realPath(owner.gitDir) !== realPath(gitDir);
}

const tell = (loop: Loop, message: string): unknown => notice(loop, message);

/** An agent's own commits moved the loop's branch, past the gate. */
async function leaveBranch(loop: Loop, gitDir: string): Promise<void> {
  const ref = `refs/heads/${branchOf(loop)}`;
  const there = `--git-dir=${gitDir}`;
  if ((await tryGit(loop.root, [there, 'symbolic-ref', '-q', 'HEAD'])).stdout.trim() !== ref) return;
  await git(loop.root, [there, 'update-ref', '--no-deref', 'HEAD', 'HEAD']);
  const before = await beforeAgentsMoves(loop.root, ref);
  if (before) await git(loop.root, ['update-ref', '-m', 'goal-loop', ref, before]);
}

/** Puts the worktree's changes and commits under refs. Returns the files that no commit may hold. */
async function saveWork(loop: Loop, path: string): Promise<string[]> {
  const prefix = savesPrefix(loop.project);
  const keeping = { prefix, checkout: loop.root };
  for (const submodule of (await readStatus(path, {}, () => false)).dirtySubmodules ?? [])
    await commitInSubmodule(path, submodule, () => true, keeping);
  const inSubmodules: string[] = [];
  for (const submodule of await submodulesOf(path)) {
    if (!statIfPresent(join(path, submodule.path, '.git'))) continue;
    await keepSubmoduleCommit(path, submodule.path, keeping);
    const { ignored } = await readStatus(join(path, submodule.path), {}, () => false);
    inSubmodules.push(...ignored.map((entry) => `${submodule.path}/${entry}`));
  }
  const { gitDir } = findRepository(path) as Repository;
  const index = new PrivateIndex(path, gitDir, join(gitDir, 'goal-loop-index'));
  await index.load('HEAD');
  const status = await readStatus(path, index.env, () => false);
  await siftUntracked(path, status);
  const files = [...status.files].map(([file, { kind }]) => ({ path: file, kind }));
  const secrets = files.flatMap((file) => (file.kind === 'added' && looksSecret(file.path) ? file.path : []));
  const changes = files.filter((file) => !secrets.includes(file.path));
  const step = stepsInFlight(loop.ledger.read()).find(({ workspace }) => workspace.path === path);
  const isOnBranch = (await git(path, ['for-each-ref', '--count=1', '--contains', 'HEAD'])) !== '';
  if (changes.length > 0 || (step && !isOnBranch)) {
    const base = (step && !isOnBranch && (await resolveCommit(path, step.base))) || status.head;
    const name = `${prefix}${step?.cycle ?? `worktree${basename(path)}`}`;
    const ref = await saveTree(path, name, await index.stage(changes), [...new Set([base, status.head])]);
    tell(loop, `${path} had changes that were not committed. They are saved; to get them back: ${howToGetBack(ref)}`);
  }
  const made = await git(path, ['log', '--walk-reflogs', '--format=%H', '--grep-reflog=^commit', 'HEAD', '--']);
  for (const commit of ['HEAD', ...made.split('\n').filter(Boolean)]) {
    if ((await git(path, ['for-each-ref', '--count=1', '--contains', commit])) !== '') continue;
    const id = await git(path, ['rev-parse', commit]);
    const ref = await saveTree(path, `${prefix}worktree${basename(path)}-commit`, id, [id]);
    tell(loop, `${path} had the commit ${id.slice(0, 7)} on no branch. It is kept under ${ref}.`);
  }
  return [...status.ignored, ...secrets, ...inSubmodules];
}

async function retire(loop: Loop, { path, gitDir }: OldWorktree): Promise<void> {
  // The repository may have been moved, or an agent may have removed the link to it.
  writeAtomic(join(path, '.git'), `gitdir: ${gitDir}\n`);
  const store = inStore(loop.store, 'workers', basename(path));
  swapBack(path, store);
  const entries = await saveWork(loop, path);
  const files = [...filesIn(path, entries, (each) => isRebuilt(each) || isInstall(path, each) || isCache(path, each))];
  if (files.length > 0) {
    const place = moveToKept(path, files, join(dirname(dirname(path)), '.kept', loop.project), basename(path));
    tell(loop, `${path} had files that are in no commit: ${listSome(files, 20)}. They are now in ${place}.`);
  }
  rmSync(inWorkerStore(store, 'index'), { force: true });
}

/** Removes the linked worktrees of an earlier release, once all that was made in them is saved. No runner may be alive. */
export async function retireWorktrees(loop: Loop): Promise<void> {
  if (!loop.repository) return;
  swapBack(loop.root, inStore(loop.store, 'workers', 'checkout'));
  for (const worktree of oldWorktrees(loop.repository, loop.project)) {
    const { path, gitDir, isAgents } = worktree;
    await leaveBranch(loop, gitDir);
    if (!isOriginals(worktree)) {
      if (isAgents && statIfPresent(path)) await retire(loop, worktree);
      // In one move, so that a removal that is cut short leaves nothing that passes for changes.
      const top = isAgents ? path : dirname(path);
      ifPresent(() => renameSync(top, `${top}.removed`));
      await removeFolder(`${top}.removed`);
      for (const folder of [dirname(top), dirname(dirname(top))]) removeIfEmpty(folder);
    }
    await removeFolder(gitDir);
    removeIfEmpty(dirname(gitDir));
  }
}
