import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { realPath } from '../anchor/locate.ts';
import { isInside } from '../anchor/paths.ts';
import { Refusal } from '../system/errors.ts';
import { listIfPresent, readIfPresent, statIfPresent } from '../system/files.ts';
import { git, splitNul, tryGit } from '../system/git.ts';
import { shortHash } from '../system/hash.ts';
import { findRepository, type Repository } from '../system/repository.ts';
import { identityFor } from './commit/committer.ts';
import { removeFolder } from './folders.ts';
import type { GitWorkspace } from './git-workspace.ts';
import { fillSubmodules } from './submodules.ts';
import type { Step, TreeAtStart } from './workspace.ts';

/** Outside the project, where test runners would find it, and outside any folder that a restart empties. */
export function worktreesFolder(root: string, project: string): string {
  const given = process.env.XDG_STATE_HOME;
  const state = given && isAbsolute(given) ? given : join(homedir(), '.local/state');
  const home = isInside(root, state) ? join(dirname(root), '.goal-loop-worktrees') : join(state, 'goal-loop/worktrees');
  return realPath(join(home, `${basename(root)}-${shortHash(root).slice(0, 8)}`, project));
}

/** Makes the worktree on a detached HEAD unless it is there. Returns its real path, and whether it is new. */
export async function ensureWorktree(
  root: string,
  path: string,
  commit: string,
): Promise<{ path: string; made: boolean }> {
  const made = findRepository(path)?.root !== path;
  if (made) {
    // Git has forgotten it, as after a new clone in the same place. Its files may still matter to someone.
    if (statIfPresent(join(path, '.git'))) renameSync(path, `${dirname(path)}-${basename(path)}-${Date.now()}`);
    await removeFolder(path);
    mkdirSync(dirname(path), { recursive: true });
    // Twice forced, since a worktree whose folder was deleted, or whose making was cut short, is still registered.
    await git(root, ['worktree', 'add', '-q', '-f', '-f', '--detach', path, commit]);
    if (statIfPresent(join(path, '.gitmodules'))) await tryGit(path, ['submodule', 'update', '--init', '--recursive']);
    await fillSubmodules(path, root);
  }
  return { path: realPath(path), made };
}

/** Without its `.git` file it is no worktree, so a removal that is cut short leaves nothing that passes for changes. */
export async function removeWorktree(root: string, path: string): Promise<void> {
  rmSync(join(path, '.git'), { force: true });
  await removeFolder(path);
  await tryGit(root, ['worktree', 'remove', '--force', '--force', path]);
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

/** The working trees that have the branch checked out. */
export async function treesWith(root: string, branch: string): Promise<string[]> {
  if (!mayBeCheckedOut(findRepository(root) as Repository, branch)) return [];
  const blocks = (await git(root, ['worktree', 'list', '--porcelain'])).split('\n\n').map((block) => block.split('\n'));
  return blocks.filter((lines) => lines.includes(`branch refs/heads/${branch}`)).map(([first = '']) => first.slice(9));
}

export async function verifyBranchIsFree(root: string, branch: string, own: string, from: string): Promise<void> {
  const [holder] = await treesWith(root, branch);
  if (holder === undefined || isInside(own, holder)) return;
  throw new Refusal(
    `${branch} is checked out in ${holder}, which must not change. Leave it there first: git switch ${from}`,
  );
}

export async function moveWorktreeTo(path: string, commit: string, checkout: string): Promise<void> {
  await git(path, ['checkout', '-q', '--force', '--detach', commit]);
  await fillSubmodules(path, checkout);
}

/** Saves a worker's step, and leaves its worktree clean on the tip. Returns the ref for `unshelve`. */
export async function shelve(
  workspace: GitWorkspace,
  start: TreeAtStart,
  step: Step,
  name: string,
  tip: string,
): Promise<string | undefined> {
  const saved = await workspace.save(start, step, name);
  await workspace.undo(start, step, name);
  await moveWorktreeTo(workspace.root, tip, workspace.place.checkout);
  return saved;
}

/** Puts a shelved step into the files. Returns those that it conflicts in, which then hold git's markers. */
export async function unshelve(root: string, saved: string): Promise<string[]> {
  const pick = ['-c', 'rerere.enabled=false', 'cherry-pick', '--no-commit', '--mainline', '1', saved];
  const result = await tryGit(root, pick, { env: await identityFor(root) });
  if (result.exitCode === 0) return [];
  const conflicts = splitNul(await git(root, ['diff', '--name-only', '-z', '--diff-filter=U']));
  if (conflicts.length === 0) throw new Error(`git could not put ${saved} on the tip: ${result.output}`);
  await git(root, ['reset', '-q']);
  return conflicts;
}
