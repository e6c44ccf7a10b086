import { join } from 'node:path';
import { statIfPresent, writeAtomic } from '../../system/files.ts';
import { NO_HOOKS, resolveCommit, tryGit } from '../../system/git.ts';
import { findRepository } from '../../system/repository.ts';
import { submodulesOf } from '../submodules.ts';
import { CloneSource } from './clone.ts';

/**
 * Puts each submodule of a workspace on the commit that `tree` gives it. One that the checkout has is a clone of that,
 * and needs no network. One that the person has left empty stays so, and a new one is fetched.
 */
export async function checkOutSubmodules(
  root: string,
  checkout: string,
  tree = 'HEAD',
  only?: Set<string>,
): Promise<void> {
  for (const { path, commit } of await submodulesOf(root, tree)) {
    if (only?.has(path) === false) continue;
    const [here, home] = [join(root, path), join(checkout, path)];
    const persons = findRepository(home);
    if (persons?.root !== home) {
      const update = ['--literal-pathspecs', 'submodule', 'update', '--init', '--recursive', '--force', '--', path];
      if (!statIfPresent(home)) await tryGit(root, [...NO_HOOKS, ...update]);
      continue;
    }
    if (!statIfPresent(join(here, '.git'))) {
      const source = new CloneSource(persons);
      await source.writeGitFolder(here);
      await source.copyRefs(here);
    }
    if (!(await resolveCommit(here, commit))) await tryGit(here, ['fetch', '-q', '--no-recurse-submodules', 'origin']);
    const { exitCode } = await tryGit(here, [...NO_HOOKS, 'read-tree', '--reset', '-u', commit]);
    if (exitCode === 0) writeAtomic(join(findRepository(here)?.gitDir ?? here, 'HEAD'), `${commit}\n`);
    await checkOutSubmodules(here, home);
  }
}
