import { join } from 'node:path';
import { submodulesOf } from '../../git/submodules.ts';
import { isInside } from '../../state/paths.ts';
import { statIfPresent } from '../../system/files.ts';
import { NO_HOOKS, resolveCommit, splitNul, tryGit } from '../../system/git.ts';
import { findRepository, type Repository } from '../../system/repository.ts';
import { removeFolder } from '../folders.ts';
import { CloneSource, isClone } from './clone.ts';

const FETCH = ['fetch', '-q', '--no-tags', '--no-recurse-submodules'];

function repositoryAt(path: string): Repository | undefined {
  const repository = findRepository(path);
  return repository?.root === path ? repository : undefined;
}

/** The paths in a working tree's .gitmodules, by the keys that name their submodules. */
async function pathsByName(root: string): Promise<Map<string, string>> {
  if (!statIfPresent(join(root, '.gitmodules'))) return new Map();
  const { stdout } = await tryGit(root, ['config', '-z', '--file', '.gitmodules', '--get-regexp', '\\.path$']);
  return new Map(splitNul(stdout).map((item) => item.split('\n') as [string, string]));
}

/** Where the checkout has a workspace's submodule, to which a step may have given another path. */
async function homeOf(root: string, checkout: string, path: string): Promise<string> {
  if (repositoryAt(join(checkout, path))) return join(checkout, path);
  const [name = ''] = [...(await pathsByName(root))].find(([, each]) => each === path) ?? [];
  return join(checkout, (await pathsByName(checkout)).get(name) ?? path);
}

/** Those of git's untracked entries that are submodules which a step has added, or has given another path. */
export async function newSubmodulesAmong(root: string, entries: string[]): Promise<string[]> {
  const paths = entries.length > 0 ? [...(await pathsByName(root)).values()] : [];
  return paths.filter((path) => entries.includes(`${path}/`) && repositoryAt(join(root, path)));
}

/** With its git folder, which would be in the way of adding it again. */
export async function removeSubmodule(root: string, path: string): Promise<void> {
  const gitDir = repositoryAt(join(root, path))?.gitDir;
  if (gitDir && isInside(root, gitDir)) await removeFolder(gitDir);
  await removeFolder(join(root, path));
}

/** Takes back what was done to the settings of a workspace's submodules, and leads them to where the checkout is now. */
export async function restoreSubmodules(root: string, checkout: string): Promise<void> {
  for (const path of (await pathsByName(root)).values()) {
    const [here, home] = [join(root, path), await homeOf(root, checkout, path)];
    const persons = repositoryAt(home);
    if (!persons || !isClone(here)) continue;
    await new CloneSource(persons).writeGitFolder(here);
    await restoreSubmodules(here, home);
  }
}

/**
 * Puts each submodule of a workspace on the commit that `tree` gives it. One that the checkout has is a clone of that,
 * and needs no network. One that the person has left empty stays so, and a new one is fetched.
 */
export async function checkOutSubmodules(
  root: string,
  checkout: string,
  tree = 'HEAD',
  only?: Set<string>,
  top = checkout,
): Promise<void> {
  for (const { path, commit } of await submodulesOf(root, tree)) {
    if (only?.has(path) === false) continue;
    const [here, home] = [join(root, path), await homeOf(root, checkout, path)];
    const persons = repositoryAt(home);
    if (persons && !repositoryAt(here)) {
      const source = new CloneSource(persons);
      await source.writeGitFolder(here);
      await source.copyRefs(here);
    } else if (!repositoryAt(here) && !statIfPresent(home))
      await tryGit(root, [...NO_HOOKS, '--literal-pathspecs', 'submodule', 'update', '--init', '--', path]);
    if (!repositoryAt(here)) continue;
    // The person's own repository keeps a commit that was made in a submodule which they do not have.
    for (const from of [[top, commit], ['origin'], ['origin', commit]])
      if (!(await resolveCommit(here, commit))) await tryGit(here, [...FETCH, ...from]);
    const readTree = [...NO_HOOKS, 'read-tree', '--reset', '-u', '--no-recurse-submodules', commit];
    if ((await tryGit(here, readTree)).exitCode !== 0) continue;
    await tryGit(here, [...NO_HOOKS, 'update-ref', '--no-deref', 'HEAD', commit]);
    await checkOutSubmodules(here, home, 'HEAD', undefined, top);
  }
}
