import { mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Loop } from '../loop/loop.ts';
import type { Worker } from '../loop/worker.ts';
import { makeWorker, setupMarker } from '../loop/worker.ts';
import { listIfPresent, removeIfEmpty, statIfPresent } from '../system/files.ts';
import { git, tryGit } from '../system/git.ts';
import { listSome } from '../system/text.ts';
import { coveredBy, stampOf } from '../workspace/file-stamps.ts';
import { filesIn, isCache, isInstall } from '../workspace/folders.ts';
import { lstatIfPresent, openFolders } from '../workspace/own/copies.ts';
import { patchedDependencies } from '../workspace/patched-dependencies.ts';
import { savesPrefix, saveTree } from '../workspace/saves/saves.ts';
import { readStatus } from '../workspace/status.ts';
import { keepSubmoduleCommit, submodulesOf } from '../workspace/submodules.ts';
import { removeWorktree, worktreesFolder } from '../workspace/worktrees.ts';

/* A worktree is removed only when all that somebody made in it is under a ref, or has been moved to a named place. */

/** For a worktree that is new or gone. The backups of the old one's files stay. */
export function clearWorkerStore(store: string): void {
  for (const name of [...listIfPresent(store).filter((each) => each !== 'backup'), 'backup/stamps.json'])
    rmSync(join(store, name), { recursive: true, force: true });
}

/** The last of the given commits that the given refs do not lead to. */
async function looseCommits(root: string, commits: string[], refs: string[]): Promise<string[]> {
  const loose = (await git(root, ['rev-list', '--parents', ...commits, '--not', ...refs, '--']))
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split(' '));
  const parents = new Set(loose.flatMap((ids) => ids.slice(1)));
  return loose.flatMap(([commit = '']) => (parents.has(commit) ? [] : commit));
}

/** Gives a ref to each commit that the person made on a worktree's detached HEAD. */
export async function saveLooseCommits(loop: Loop, path: string): Promise<void> {
  const made = await git(path, ['log', '--walk-reflogs', '--format=%H', '--grep-reflog=^commit', 'HEAD', '--']);
  for (const commit of await looseCommits(path, ['HEAD', ...made.split('\n').filter(Boolean)], ['--glob=refs/*'])) {
    const ref = await saveTree(path, `${savesPrefix(loop.project)}worktree${basename(path)}-commit`, commit, [commit]);
    loop.ledger.append({
      type: 'noticed',
      message: `${path} had the commit ${commit.slice(0, 7)} on no branch. It is kept under ${ref}.`,
    });
  }
}

/** Sends the commits of a worktree's submodules to the checkout's. Returns their ignored files, or undefined where that cannot be. */
async function emptySubmodules(loop: Loop, worktree: string, within = ''): Promise<string[] | undefined> {
  const ignored: string[] = [];
  for (const submodule of await submodulesOf(join(worktree, within))) {
    const path = join(within, submodule.path);
    const [here, home] = [join(worktree, path), join(loop.root, path)];
    if (!statIfPresent(join(here, '.git'))) continue;
    for (const commit of await looseCommits(here, ['--all'], ['--remotes', '--tags'])) {
      if (!statIfPresent(join(home, '.git'))) return undefined;
      await keepSubmoduleCommit(worktree, path, { prefix: savesPrefix(loop.project), checkout: loop.root }, commit);
    }
    const nested = await emptySubmodules(loop, worktree, path);
    if (!nested) return undefined;
    ignored.push(...nested, ...(await readStatus(here, {}, () => false)).ignored.map((entry) => `${path}/${entry}`));
  }
  return ignored;
}

/** Moves out all that has been written since the worktree was set up, but for installs and caches. */
async function moveFilesOut(loop: Loop, { store, workspace: { root } }: Worker, entries: string[]): Promise<void> {
  const ready = statIfPresent(setupMarker(store)) ?? statSync(join(root, '.git'));
  const isRemade = (path: string): boolean => isInstall(root, path) || isCache(root, path);
  const isWritten = (entry: string): boolean => {
    for (const path of filesIn(root, [entry], isRemade))
      if ((lstatIfPresent(join(root, path))?.ctimeMs ?? 0) > ready.mtimeMs) return true;
    return false;
  };
  const patched = await patchedDependencies(root, entries, ready.mtime, store);
  const paths = [...new Set(entries)].filter(isWritten).concat(patched);
  const stamp = new Date().toISOString().replace(/\D/g, '').slice(0, 17);
  const place = join(dirname(dirname(root)), '.kept', loop.project, `${stamp}-${basename(root)}`);
  if (paths.length > 0)
    loop.ledger.append({
      type: 'noticed',
      message: `The worktree had files that are in no commit: ${listSome(paths, 20)}. They are now in ${place}.`,
    });
  for (const path of paths.filter((each) => stampOf(root, each) !== 'missing')) {
    mkdirSync(dirname(join(place, path)), { recursive: true });
    openFolders(root, `${path}/`);
    renameSync(resolve(root, path), resolve(place, path));
  }
}

/** False where it holds uncommitted work, and stays. */
async function removeIfSaved(loop: Loop, path: string): Promise<boolean> {
  const { byproducts } = loop.ledger.read();
  const worker = makeWorker(loop, { id: Number(basename(path)), ref: { kind: 'worker', path } });
  const { files, ignored, dirtySubmodules } = await worker.workspace.tidy(byproducts);
  const isSaved = [...files.keys()].every(coveredBy(byproducts)) && !dirtySubmodules?.length;
  const inSubmodules = isSaved && (await emptySubmodules(loop, path));
  if (!inSubmodules) return false;
  await saveLooseCommits(loop, path);
  await moveFilesOut(loop, worker, [...ignored, ...files.keys(), ...inSubmodules]);
  await removeWorktree(loop.root, path);
  clearWorkerStore(worker.store);
  return true;
}

/** Frees the branch for the person to check out. With `remove`, returns the worktrees that hold unsaved work and stay. */
export async function leaveWorktrees(loop: Loop, { remove }: { remove: boolean }): Promise<string[]> {
  if (!loop.repository) return [];
  const folder = worktreesFolder(loop.root, loop.project);
  const kept: string[] = [];
  for (const path of listIfPresent(folder)
    .filter((name) => /^\d+$/.test(name))
    .map((name) => join(folder, name))) {
    // Its removal was cut short.
    if (!statIfPresent(join(path, '.git'))) await removeWorktree(loop.root, path);
    else {
      await tryGit(path, ['checkout', '-q', '--detach']);
      if (remove && !(await removeIfSaved(loop, path))) kept.push(path);
    }
  }
  removeIfEmpty(folder);
  return kept;
}
