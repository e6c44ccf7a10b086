import type { CheckResults } from '../checks/results.ts';
import { branchOf, type Loop } from '../loop/loop.ts';
import type { Worker } from '../loop/worker.ts';
import { InfraError } from '../system/errors.ts';
import { resolveCommit } from '../system/git.ts';
import type { TreeStatus } from '../workspace/workspace.ts';
import { moveWorktreeTo } from '../workspace/worktrees.ts';
import { branchTaken } from './shared-branch.ts';

/*
 * The checkout and a single worktree are on the loop's branch, so their HEAD is its tip. A worker's worktree is
 * detached: it follows the tip between steps, and its commits reach the branch through the queue.
 */

export async function tipOf(loop: Loop): Promise<string> {
  const tip = await resolveCommit(loop.root, `refs/heads/${branchOf(loop)}`);
  if (!tip) throw new InfraError(`The branch ${branchOf(loop)} is gone. Make it again, then run the same command.`);
  return tip;
}

/** A worker whose tree is on the branch's tip, between two steps. */
export interface AtTip {
  loop: Loop;
  worker: Worker;
  /** The files before any check ran. */
  status: TreeStatus;
  results: CheckResults;
  /** False where there is no agent to call. */
  withTurns: boolean;
}

/** Tidies the worker's tree, and moves a detached one to the tip. */
export async function goToTip(loop: Loop, { ref, workspace }: Worker): Promise<TreeStatus> {
  const tidy = (): Promise<TreeStatus> => workspace.tidy(loop.ledger.read().byproducts);
  const status = await tidy();
  if (ref.kind !== 'worker') return status;
  const tip = await tipOf(loop);
  if (tip === status.head && status.branch === undefined) return status;
  await moveWorktreeTo(workspace.root, tip, loop.root);
  return tidy();
}

/** Why nothing may land from this working tree now, if that is so. */
export async function branchProblem(loop: Loop, worker: Worker, status: TreeStatus): Promise<string | undefined> {
  const branch = branchOf(loop);
  if (!loop.repository) return undefined;
  if (worker.ref.kind === 'worker') return branchTaken(loop);
  if (status.underWay)
    return `Waiting: a git ${status.underWay} is under way in ${worker.workspace.root}. The loop goes on once you finish it, or after: git ${status.underWay} --abort`;
  if (status.branch === branch) return undefined;
  return `Waiting: HEAD has left ${branch} for ${status.branch ?? 'a detached commit'} in ${worker.workspace.root}. The loop goes on after: git switch ${branch}`;
}
