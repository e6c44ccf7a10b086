import { join } from 'node:path';
import { realPath } from '../state/locate.ts';
import { Refusal } from '../system/errors.ts';
import { listIfPresent, readCache, readIfPresent, statIfPresent } from '../system/files.ts';
import { currentBranch, git, resolveCommit, tryGit } from '../system/git.ts';
import { shortHash } from '../system/hash.ts';
import type { UserAction } from '../system/messages.ts';
import type { Repository } from '../system/repository.ts';
import { findRepository } from '../system/repository.ts';
import { listSome, oneLine } from '../system/text.ts';
import { identityFor } from './commit/committer.ts';
import { dirtyFiles } from './status.ts';

/** A tracked file that `install` had to edit, and that is still as it left it. */
function isInstallsEdit(root: string, path: string): boolean {
  const record = join(findRepository(root)?.gitDir ?? root, 'goal-loop/.install/edits.json');
  const hash = new Map(Object.entries(readCache<Record<string, string>>(record) ?? {})).get(path);
  return hash !== undefined && hash === shortHash(readIfPresent(join(root, path)) ?? '');
}

export async function verifyTreeIsClean(
  root: string,
  checkArtifacts: string[],
  fix: string,
  action?: UserAction,
): Promise<void> {
  const dirty = (await dirtyFiles(root)).filter(
    (path) => !checkArtifacts.includes(path) && !isInstallsEdit(root, path),
  );
  if (dirty.length > 0) throw new Refusal(`You have uncommitted changes in ${listSome(dirty, 10)}. ${fix}`, action);
}

export async function verifyIsCommit(root: string, baseRef: string): Promise<void> {
  if (!(await resolveCommit(root, baseRef)))
    throw new Refusal(`--base ${baseRef} is not a commit. Name a branch, a tag or a commit.`);
}

/** For a repository with no commit yet. Only the loop's branch gets it. */
async function emptyCommit(root: string): Promise<string> {
  const tree = await git(root, ['mktree'], { input: '' });
  return git(root, ['commit-tree', '-m', 'Start', tree], { env: await identityFor(root) });
}

export interface BranchStart {
  made: boolean;
  /** Where the person was. */
  from: string;
  base: string;
}

/** Makes the loop's branch the first time. It is never reset. */
export async function ensureBranch(root: string, branch: string, baseRef?: string): Promise<BranchStart> {
  const existing = await resolveCommit(root, `refs/heads/${branch}`);
  const base = existing ?? (await resolveCommit(root, baseRef ?? 'HEAD')) ?? (await emptyCommit(root));
  const result = existing ? undefined : await tryGit(root, ['branch', '--no-track', branch, base]);
  if (result?.exitCode) {
    const fix = /refs\/heads\/.* exists/.test(result.output)
      ? 'Rename the branch in its way.'
      : 'Fix that, and run again.';
    throw new Refusal(`The branch ${branch} cannot be made: ${oneLine(result.output).replace(/\.$/, '')}. ${fix}`);
  }
  return { made: !existing, from: (await currentBranch(root)) ?? (await git(root, ['rev-parse', 'HEAD'])), base };
}

/** Every landing asks, and nearly always no HEAD names the branch. With reftable each file says `.invalid`. */
function mayBeCheckedOut({ commonDir }: Repository, branch: string): boolean {
  const gitDirs = [
    commonDir,
    ...listIfPresent(join(commonDir, 'worktrees')).map((id) => join(commonDir, 'worktrees', id)),
  ];
  const names = [branch, '.invalid'].map((name) => `ref: refs/heads/${name}`);
  return gitDirs.some((gitDir) => names.includes(readIfPresent(join(gitDir, 'HEAD'))?.trim() ?? ''));
}

/** The person's working tree that has the branch checked out, if one has. */
export async function treeWith(root: string, branch: string): Promise<string | undefined> {
  const repository = findRepository(root) as Repository;
  if (!mayBeCheckedOut(repository, branch)) return undefined;
  const blocks = (await git(root, ['worktree', 'list', '--porcelain'])).split('\n\n').map((block) => block.split('\n'));
  const paths = blocks
    .filter((lines) => lines.includes(`branch refs/heads/${branch}`))
    .map(([first = '']) => first.slice(9));
  // A copy of a repository still lists the linked worktrees of the original.
  return paths.find((path) => {
    const commonDir = statIfPresent(path) && findRepository(path)?.commonDir;
    return commonDir && realPath(commonDir) === realPath(repository.commonDir);
  });
}

export async function switchTo(root: string, name: string): Promise<void> {
  const result = await tryGit(root, ['checkout', '-q', '--no-overwrite-ignore', name, '--']);
  if (result.exitCode !== 0) throw new Refusal(`git cannot switch to ${name}: ${oneLine(result.output, 500)}`);
}
