import { join } from 'node:path';
import { statIfPresent } from '../system/files.ts';
import { git } from '../system/git.ts';
import type { Repository } from '../system/repository.ts';
import { findRepository } from '../system/repository.ts';
import { listSome } from '../system/text.ts';
import { isRebuilt, looksSecret, stampOf } from '../workspace/file-stamps.ts';
import { isLitter } from '../workspace/loop-files.ts';
import type { Change, TreeStatus } from '../workspace/workspace.ts';
import { identityFor } from './commit/committer.ts';
import { PrivateIndex } from './private-index.ts';
import { dirtyFiles, readStatus } from './status.ts';

/** Where a commit inside a submodule is kept: under this prefix, there and in the person's own copy of the submodule. */
export interface Keeping {
  prefix: string;
  checkout: string;
}

const isRepository = (path: string): boolean => findRepository(path)?.root === path;

/** The submodules of a working tree, with the commits that a tree gives them. */
export async function submodulesOf(root: string, tree = 'HEAD'): Promise<{ path: string; commit: string }[]> {
  if (!statIfPresent(join(root, '.gitmodules'))) return [];
  const links = (await git(root, ['ls-tree', '-r', '-d', '-z', tree])).matchAll(/160000 commit (\w+)\t([^\0]+)/g);
  return Array.from(links, ([, commit = '', path = '']) => ({ path, commit }));
}

/** The uncommitted files in these submodules, from the top of the working tree. */
export async function filesInSubmodules(root: string, paths: string[] = []): Promise<string[]> {
  const files: string[] = [];
  for (const path of paths) {
    const status = await readStatus(join(root, path), {}, isRebuilt);
    const staged = await dirtyFiles(join(root, path));
    const nested = await filesInSubmodules(join(root, path), status.dirtySubmodules);
    for (const file of new Set([...status.files.keys(), ...staged, ...nested])) files.push(`${path}/${file}`);
  }
  return files;
}

/**
 * Puts a ref on a submodule's commit. A workspace's submodules go with it, so the checkout's gets the commit too, or
 * the repository itself where the checkout does not have that submodule.
 */
export async function keepSubmoduleCommit(
  root: string,
  path: string,
  { prefix, checkout }: Keeping,
  commit = 'HEAD',
): Promise<void> {
  const [here, home] = [join(root, path), join(checkout, path)];
  const ref = `${prefix}${(await git(here, ['rev-parse', commit])).slice(0, 12)}`;
  await git(here, ['update-ref', ref, commit]);
  if (here === home) return;
  const fetch = ['fetch', '-q', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head', '--no-auto-gc'];
  await git(isRepository(home) ? home : checkout, [...fetch, here, `${ref}:${ref}`]);
}

/** Commits the changes in a submodule that `isWork` accepts, on a detached HEAD so that no branch of the person's moves. */
export async function commitInSubmodule(
  root: string,
  path: string,
  isWork: (file: string) => boolean,
  keeping: Keeping,
): Promise<void> {
  const here = join(root, path);
  const { gitDir } = findRepository(here) as Repository;
  const index = new PrivateIndex(here, gitDir, join(gitDir, 'goal-loop-index'));
  const read = (): Promise<TreeStatus> => readStatus(here, index.env, (file) => isRebuilt(file) || isLitter(file));
  await index.load('HEAD');
  for (const nested of (await read()).dirtySubmodules ?? [])
    await commitInSubmodule(root, `${path}/${nested}`, isWork, keeping);
  const changes = [...(await read()).files]
    .filter(([file, { kind }]) => isWork(`${path}/${file}`) && !(kind === 'added' && looksSecret(file)))
    .map(([file, { kind }]) => ({ path: file, kind }));
  const tree = changes.length > 0 && (await index.stage(changes));
  index.forget();
  if (!tree) return;
  const paths = changes.map((change) => change.path);
  const message = `Change ${listSome(paths)}\n\nCommitted by goal-loop for the repository that holds this one.\n`;
  const commit = await git(here, ['commit-tree', '-p', 'HEAD', tree], { input: message, env: await identityFor(here) });
  await git(here, ['update-ref', '--no-deref', '-m', 'goal-loop', 'HEAD', commit]);
  const reset = ['--literal-pathspecs', 'reset', '-q', '--pathspec-from-file=-', '--pathspec-file-nul'];
  await git(here, reset, { input: paths.join('\0') });
  await keepSubmoduleCommit(root, path, keeping);
}

/** Keeps the commits that a step gives its submodules. Returns the submodules whose commit no clone could fetch. */
export async function keepSubmoduleCommits(root: string, changes: Change[], keeping: Keeping): Promise<string[]> {
  const unpushed: string[] = [];
  for (const { path } of changes) {
    if (stampOf(root, path) !== 'folder' || !isRepository(join(root, path))) continue;
    const holders = ['for-each-ref', '--count=1', '--contains', 'HEAD', 'refs/remotes', 'refs/tags'];
    if ((await git(join(root, path), holders)) !== '') continue;
    await keepSubmoduleCommit(root, path, keeping);
    unpushed.push(path);
  }
  return unpushed;
}
