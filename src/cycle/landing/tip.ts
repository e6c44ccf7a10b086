import type { CheckResults } from '../../checks/results.ts';
import { treeWith } from '../../git/branch.ts';
import { branchOf, type Loop } from '../../loop/loop.ts';
import type { Worker } from '../../loop/worker.ts';
import { InfraError, RETRY } from '../../system/errors.ts';
import { resolveCommit } from '../../system/git.ts';
import { PrivateWorkspace } from '../../workspace/private-workspace.ts';
import type { TreeStatus } from '../../workspace/workspace.ts';

/*
 * The checkout is on the loop's branch, so its HEAD is the tip. A private workspace follows the tip between steps, and
 * its commits reach the branch through the queue.
 */

export async function tipOf(loop: Loop): Promise<string> {
  const tip = await resolveCommit(loop.root, `refs/heads/${branchOf(loop)}`);
  if (!tip) throw new InfraError(`The branch ${branchOf(loop)} is gone. Make it again.`, RETRY);
  return tip;
}

/** A worker whose tree is on the branch's tip, between two steps. */
export interface AtTip {
  loop: Loop;
  worker: Worker;
  /** The files before any check ran. */
  status: TreeStatus;
  results: CheckResults;
  /** The ledger's count of those when the worker came here. */
  manualChanges: number;
}

/** Tidies the checkout, or moves a private workspace to the tip. */
export async function goToTip(loop: Loop, { workspace }: Worker): Promise<TreeStatus> {
  const { checkArtifacts } = loop.ledger.read();
  return workspace instanceof PrivateWorkspace
    ? workspace.goTo(await tipOf(loop), checkArtifacts)
    : workspace.tidy(checkArtifacts);
}

/** Why no step of a private workspace may land now: it would change a checkout of the person's. */
export async function branchTaken(loop: Loop): Promise<string | undefined> {
  const path = await treeWith(loop.root, branchOf(loop));
  return (
    path &&
    `Waiting: ${branchOf(loop)} is checked out in ${path}, which must not change under you. Switch to another branch there.`
  );
}

/** Why nothing may land from this working tree now, if that is so. */
export async function branchProblem(loop: Loop, worker: Worker, status: TreeStatus): Promise<string | undefined> {
  const branch = branchOf(loop);
  if (!loop.repository) return undefined;
  if (worker.ref.kind === 'private') return branchTaken(loop);
  if (status.underWay)
    return `Waiting: a git ${status.underWay} is under way in ${worker.workspace.root}. The loop goes on once you finish it, or after: git ${status.underWay} --abort`;
  if (status.branch === branch) return undefined;
  return `Waiting: HEAD has left ${branch} for ${status.branch ?? 'a detached commit'} in ${worker.workspace.root}. The loop goes on after: git switch ${branch}`;
}
