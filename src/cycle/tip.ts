import { join } from 'node:path';
import type { OpenCycle } from '../ledger/state.ts';
import { InfraError } from '../system/errors.ts';
import { readIfPresent } from '../system/files.ts';
import { git, resolveCommit } from '../system/git.ts';
import { GitWorkspace } from '../workspace/git-workspace.ts';
import type { Step, Survey } from '../workspace/workspace.ts';
import { moveWorktreeTo, shelve, unshelve } from '../workspace/worktrees.ts';
import { baselineOf, type Footing, writeFooting } from './footing.ts';
import { branchOf, type Loop } from './loop.ts';
import { readingsAt, type Worker } from './worker.ts';

/*
 * The checkout and a single worktree are on the loop's branch, so their HEAD is its tip. A worker's worktree is
 * detached: it follows the tip between steps, and its commits reach the branch through the queue.
 */

export async function tipOf(loop: Loop): Promise<string> {
  const tip = await resolveCommit(loop.root, `refs/heads/${branchOf(loop)}`);
  if (!tip) throw new InfraError(`The branch ${branchOf(loop)} is gone. Make it again, then run the same command.`);
  return tip;
}

export async function surveyTip(loop: Loop, { ref, workspace }: Worker): Promise<Survey> {
  const look = (): Promise<Survey> => workspace.survey(loop.ledger.read().byproducts);
  const survey = await look();
  if (ref.kind !== 'worker') return survey;
  const tip = await tipOf(loop);
  if (tip === survey.head && survey.branch === undefined) return survey;
  await moveWorktreeTo(workspace.root, tip);
  return look();
}

/** Why nothing may land from this working tree now, if that is so. */
export function branchProblem(loop: Loop, { ref, workspace }: Worker, survey: Survey): string | undefined {
  const branch = branchOf(loop);
  if (!loop.repository) return undefined;
  if (ref.kind === 'worker') {
    const taken = readIfPresent(join(loop.repository.gitDir, 'HEAD'))?.trim() === `ref: refs/heads/${branch}`;
    return taken
      ? `Holding: ${branch} is checked out in ${loop.root}, which must not change under you. Switch to another branch there.`
      : undefined;
  }
  if (survey.branch === branch) return undefined;
  return `Holding: HEAD has left ${branch} for ${survey.branch ?? 'a detached commit'} in ${workspace.root}. The loop goes on after: git switch ${branch}`;
}

/** Moves the branch to a worker's commit, unless someone has moved it since. */
export async function advanceTip(loop: Loop, base: string, commit: string): Promise<void> {
  await git(loop.root, ['update-ref', '-m', 'goal-loop', `refs/heads/${branchOf(loop)}`, commit, base]);
}

/** Puts a worker's step on the tip where others have landed meanwhile, so that it is judged there. */
export async function moveOntoTip(
  loop: Loop,
  worker: Worker,
  open: OpenCycle,
  footing: Footing,
  step: Step,
): Promise<Footing | undefined> {
  const { workspace } = worker;
  if (worker.ref.kind !== 'worker' || !(workspace instanceof GitWorkspace)) return undefined;
  if (step.survey.branch !== undefined) await git(workspace.root, ['checkout', '-q', '--detach']);
  const tip = await tipOf(loop);
  if (tip === footing.ground.base || step.changes.length === 0 || step.touchedOwn.length > 0) return undefined;
  const shelf = await shelve(workspace, footing.ground, step, `${open.cycle}-shelved`, tip);
  const moved = { ...footing, ground: { ...footing.ground, base: tip } };
  writeFooting(worker, moved);
  try {
    moved.before = await baselineOf(readingsAt(worker, open.pin, tip), Object.keys(footing.before.passed));
    await workspace.survey(loop.ledger.read().byproducts);
  } finally {
    // Also when the checks were interrupted: the step is then saved from the files like any other.
    moved.conflicts = shelf ? await unshelve(workspace.root, shelf) : [];
    writeFooting(worker, moved);
  }
  if (shelf) await git(workspace.root, ['update-ref', '-d', shelf]);
  return moved;
}
