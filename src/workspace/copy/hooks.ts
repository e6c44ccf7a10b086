import { cpSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { realPath } from '../../state/locate.ts';
import { isInside } from '../../state/paths.ts';
import { listIfPresent, statIfPresent, writeAtomic } from '../../system/files.ts';
import { git } from '../../system/git.ts';
import { isExecutable } from '../../system/installation.ts';
import type { Repository } from '../../system/repository.ts';
import { shellWord } from '../../system/text.ts';

/*
 * A clone runs the person's hooks, and nothing that an agent does to its hooks reaches theirs. Those of the project or
 * of its git folder are copied. One that lies elsewhere may need what is beside it, so a script calls it there.
 */

/** In a clone's git folder, for a folder of hooks outside the project. Such hooks often go on to call .git/hooks. */
const OUTER_HOOKS = '.git/outer-hooks';

const isInProject = ({ root }: Repository, path: string): boolean =>
  isInside(root, path) && !isInside(join(root, '.git'), path);

const ownHooks = ({ commonDir }: Repository): string => join(commonDir, 'hooks');

const hooksIn = (folder: string): string[] => listIfPresent(folder).filter((name) => !name.endsWith('.sample'));

function writeCaller(file: string, hook: string): void {
  if (isExecutable(hook)) writeAtomic(file, `#!/bin/sh\nexec ${shellWord(hook)} "$@"\n`, 0o755);
}

/** The folder from which git runs the repository's hooks. */
export async function findHooksFolder({ root }: Repository): Promise<string> {
  return resolve(root, await git(root, ['rev-parse', '--git-path', 'hooks']));
}

/** What stands for that folder in a clone, from its top. */
export function hooksFolderInClone(repository: Repository, folder: string): string {
  if (realPath(folder) === realPath(ownHooks(repository)) && !isInProject(repository, folder)) return '.git/hooks';
  return isInProject(repository, folder) ? relative(repository.root, folder) || '.' : OUTER_HOOKS;
}

/** The project's files that are hooks, or that a hook is a link to. A folder's path ends in a slash. */
export function hooksInProject(repository: Repository, folder: string): string[] {
  const inProject = (paths: string[]): string[] =>
    paths.filter((path) => isInProject(repository, path)).map((path) => relative(repository.root, path));
  const goals = hooksIn(ownHooks(repository)).map((name) => realPath(join(ownHooks(repository), name)));
  return [...inProject([folder]).map((path) => `${path}/`), ...inProject(goals)];
}

/** Makes the hooks in the clone's git folder anew. A link to a script of the project leads to the clone's, if that has it. */
export function copyHooks(repository: Repository, folder: string, root: string): void {
  const [from, to] = [ownHooks(repository), join(root, '.git/hooks')];
  for (const each of [to, join(root, OUTER_HOOKS)]) rmSync(each, { recursive: true, force: true });
  mkdirSync(to, { recursive: true });
  for (const name of hooksIn(from)) {
    const [hook, copy] = [join(from, name), join(to, name)];
    const [goal, stats] = [realPath(hook), statIfPresent(hook)];
    const own = isInProject(repository, goal) && join(root, relative(repository.root, goal));
    const isElsewhere = !own && !isInside(realPath(repository.commonDir), goal);
    if (own && statIfPresent(own)) symlinkSync(own, copy);
    else if (isElsewhere && isExecutable(hook)) writeCaller(copy, hook);
    else if (stats) cpSync(hook, copy, { recursive: true, dereference: true });
  }
  if (hooksFolderInClone(repository, folder) === OUTER_HOOKS)
    for (const name of hooksIn(folder)) writeCaller(join(root, OUTER_HOOKS, name), join(folder, name));
}
