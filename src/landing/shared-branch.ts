import { isInside } from '../anchor/paths.ts';
import { branchOf, type Loop } from '../loop/loop.ts';
import { statIfPresent } from '../system/files.ts';
import { git } from '../system/git.ts';
import { beforeAgentsMoves } from '../workspace/reflog.ts';
import { treesWith, worktreesFolder } from '../workspace/worktrees.ts';

/* While workers run, only the queue may move the loop's branch, and no working tree may be on it. */

async function treesOnBranch(loop: Loop): Promise<{ path: string; isWorkers: boolean }[]> {
  const paths = (await treesWith(loop.root, branchOf(loop))).filter(statIfPresent);
  return paths.map((path) => ({ path, isWorkers: isInside(worktreesFolder(loop.root, loop.project), path) }));
}

/** Why no worker's step may land now: it would change a checkout of the person's. */
export async function branchTaken(loop: Loop): Promise<string | undefined> {
  const taken = (await treesOnBranch(loop)).find(({ isWorkers }) => !isWorkers);
  return (
    taken &&
    `Waiting: ${branchOf(loop)} is checked out in ${taken.path}, which must not change under you. Switch to another branch there.`
  );
}

/**
 * An agent may check the branch out in its worktree and commit there, past the gate. Its worktree is detached again
 * with those commits, which so become a part of its step, and the branch is put back.
 */
export async function reclaimBranch(loop: Loop): Promise<void> {
  if (!loop.repository) return;
  for (const { path } of (await treesOnBranch(loop)).filter(({ isWorkers }) => isWorkers))
    await git(path, ['update-ref', '--no-deref', '-m', 'goal-loop', 'HEAD', 'HEAD']);
  const ref = `refs/heads/${branchOf(loop)}`;
  const before = await beforeAgentsMoves(loop.root, ref);
  if (before) await git(loop.root, ['update-ref', '-m', 'goal-loop', ref, before]);
}
