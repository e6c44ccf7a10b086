import { judgeTip } from '../cycle/begin.ts';
import { treeWith } from '../git/branch.ts';
import type { Loop } from '../loop/loop.ts';
import { branchOf } from '../loop/loop.ts';
import { makeWorker, privateWorker } from '../loop/worker.ts';
import { freeWorkspaces } from '../runner/start/free-workspaces.ts';
import { cleanUpAloud, withLeaseLock } from '../runner/start/lease.ts';
import { retireWorktrees } from '../runner/start/old-worktrees.ts';

/** After a person's change to the branch: runs the checks in the checkout if that is on the branch, and otherwise in a workspace. False where they must wait. */
export function checkBranch(loop: Loop): Promise<boolean> {
  return withLeaseLock(loop, async () => {
    const { run, place } = loop.ledger.read();
    if (run) return false;
    const holder = await treeWith(loop.root, branchOf(loop));
    if (holder && holder !== loop.root) return false;
    await cleanUpAloud(loop, () => retireWorktrees(loop));
    try {
      await judgeTip(loop, holder ? makeWorker(loop) : privateWorker(loop, { id: 1 }));
    } finally {
      await cleanUpAloud(loop, () => freeWorkspaces(loop, { all: place?.workspace !== 'private' }));
    }
    return true;
  });
}
