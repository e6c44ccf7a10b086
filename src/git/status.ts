import { basename, dirname } from 'node:path';
import { git, splitNul } from '../system/git.ts';
import { coveredBy, rebuiltFoldersOf, stampOf } from '../workspace/file-stamps.ts';
import { isInstall, trackedFolders } from '../workspace/folders.ts';
import { isLitter } from '../workspace/loop-files.ts';
import type { TreeStatus } from '../workspace/workspace.ts';

const STATUS = ['status', '--porcelain=v2', '-z', '--branch', '--no-ahead-behind', '--no-renames'];
const EVERYTHING = ['--untracked-files=all', '--ignored=matching', '--ignore-submodules=none'];

/** How the files differ from the given index, in one process. */
export async function readStatus(
  root: string,
  env: NodeJS.ProcessEnv,
  skip: (path: string) => boolean,
): Promise<TreeStatus> {
  const status: TreeStatus = { head: '', branch: undefined, files: new Map(), ignored: [], dirtySubmodules: [] };
  // Each commit refreshes the index, so status need not write it too.
  const output = await git(root, [...STATUS, ...EVERYTHING], { env: { ...env, GIT_OPTIONAL_LOCKS: '0' } });
  for (const line of splitNul(output)) {
    const words = line.split(' ');
    const path = words.slice(words[0] === '1' ? 8 : 1).join(' ');
    if (words[1] === 'branch.oid' && words[0] === '#') status.head = words[2] ?? '';
    else if (words[1] === 'branch.head' && words[0] === '#')
      status.branch = words[2] === '(detached)' ? undefined : words[2];
    else if (skip(path)) continue;
    // An untracked folder is listed only when it is a repository of its own, which can be no part of a step.
    else if (words[0] === '!' || (words[0] === '?' && path.endsWith('/'))) status.ignored.push(path);
    else if (words[0] === '?') status.files.set(path, { kind: 'added', stamp: stampOf(root, path) });
    else if (words[0] === '1' && words[1]?.[1] !== '.') {
      // For a submodule: whether its commit, its tracked files and its untracked files differ.
      const [kind, commit, ...inside] = words[2] ?? '';
      const isDirty = kind === 'S' && inside.join('') !== '..';
      if (isDirty) status.dirtySubmodules?.push(path);
      if (!isDirty || commit === 'C')
        status.files.set(path, { kind: words[1]?.[1] === 'D' ? 'deleted' : 'modified', stamp: stampOf(root, path) });
    }
  }
  return status;
}

/** The tracked files that are staged or modified, as the person's own `git status` has them. */
export async function dirtyFiles(root: string): Promise<string[]> {
  const args = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=no', '--ignore-submodules=dirty'];
  return splitNul(await git(root, args, { env: { GIT_OPTIONAL_LOCKS: '0' } })).map((line) => line.slice(3));
}

export function untrackedIn({ files }: TreeStatus): string[] {
  return [...files].filter(([, { kind }]) => kind === 'added').map(([path]) => path);
}

/** Takes litter out of the status's files, and counts as ignored the folders that an install or a test run makes. */
export async function siftUntracked(root: string, status: TreeStatus): Promise<void> {
  const untracked = untrackedIn(status);
  if (untracked.length === 0) return;
  const named = new Set(untracked.flatMap(rebuiltFoldersOf));
  const tracked = await trackedFolders(root, named);
  const rebuilt = [...named].filter(
    (folder) => !tracked.has(folder) && (basename(folder) !== 'venv' || isInstall(root, folder)),
  );
  const isInRebuilt = coveredBy(rebuilt);
  for (const path of untracked) if (isLitter(path) || isInRebuilt(path)) status.files.delete(path);
  status.ignored = status.ignored.concat(rebuilt.filter((folder) => !isInRebuilt(`${dirname(folder)}/`)));
}
