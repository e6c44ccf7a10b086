import { dirname, join, resolve } from 'node:path';
import { isInside } from '../anchor/paths.ts';
import { branchOf, type Loop } from '../loop/loop.ts';
import { listIfPresent, readIfPresent, statIfPresent } from '../system/files.ts';
import { git } from '../system/git.ts';
import { AGENTS_REFLOG_ACTION } from '../workspace/reflog.ts';
import { worktreesFolder } from '../workspace/worktrees.ts';

/*
 * While workers run, only the queue may move the loop's branch, and no working tree may be on it. This is looked at
 * before every landing, so it reads git's files and starts no process unless something is wrong.
 */

function treesOnBranch(loop: Loop): { path: string; isWorkers: boolean }[] {
  if (!loop.repository) return [];
  const { commonDir } = loop.repository;
  const linked = listIfPresent(join(commonDir, 'worktrees')).map((name) => join(commonDir, 'worktrees', name));
  return [commonDir, ...linked]
    .filter((gitDir) => readIfPresent(join(gitDir, 'HEAD'))?.trim() === `ref: refs/heads/${branchOf(loop)}`)
    .map((gitDir) => resolve(gitDir, readIfPresent(join(gitDir, 'gitdir'))?.trim() ?? '.'))
    .filter(statIfPresent)
    .map((dotGit) => dirname(dotGit))
    .map((path) => ({ path, isWorkers: isInside(worktreesFolder(loop.root, loop.project), path) }));
}

/** Why no worker's step may land now: it would change a checkout of the person's. */
export function branchTaken(loop: Loop): string | undefined {
  const taken = treesOnBranch(loop).find(({ isWorkers }) => !isWorkers);
  return (
    taken &&
    `Holding: ${branchOf(loop)} is checked out in ${taken.path}, which must not change under you. Switch to another branch there.`
  );
}

/**
 * An agent may check the branch out in its worktree and commit there, past the gate. Its worktree is detached again
 * with those commits, which so become a part of its step, and the branch is put back.
 */
export async function reclaimBranch(loop: Loop): Promise<void> {
  if (!loop.repository) return;
  for (const { path } of treesOnBranch(loop).filter(({ isWorkers }) => isWorkers))
    await git(path, ['update-ref', '--no-deref', '-m', 'goal-loop', 'HEAD', 'HEAD']);
  const ref = `refs/heads/${branchOf(loop)}`;
  const reflog =
    readIfPresent(join(loop.repository.commonDir, 'logs', ref))
      ?.trimEnd()
      .split('\n') ?? [];
  const byAgents = reflog.slice(reflog.findLastIndex((line) => !line.includes(`\t${AGENTS_REFLOG_ACTION}`)) + 1);
  const [before] = byAgents[0]?.split(' ') ?? [];
  if (before) await git(loop.root, ['update-ref', '-m', 'goal-loop', ref, before]);
}
