import { join } from 'node:path';
import type { Pin } from '../anchor/settings.ts';
import { type CheckResults, Interrupted } from '../checks/results.ts';
import type { Baseline } from '../gate/submission.ts';
import type { OpenCycle } from '../ledger/state.ts';
import { branchOf, type Loop } from '../loop/loop.ts';
import { baselineOf, type StepStart, saveStepStart } from '../loop/step-start.ts';
import { readingsAt, type Worker } from '../loop/worker.ts';
import { InfraError } from '../system/errors.ts';
import { readIfPresent } from '../system/files.ts';
import { git, resolveCommit, tryGit } from '../system/git.ts';
import { GitWorkspace } from '../workspace/git-workspace.ts';
import type { Step, TreeStatus } from '../workspace/workspace.ts';
import { moveWorktreeTo, shelve, unshelve } from '../workspace/worktrees.ts';
import { branchTaken } from './shared-branch.ts';

/*
 * The checkout and a single worktree are on the loop's branch, so their HEAD is its tip. A worker's worktree is
 * detached: it follows the tip between steps, and its commits reach the branch through the queue.
 */

const CONFLICT_MARKER = /^(<{7}|>{7}) /m;

export async function tipOf(loop: Loop): Promise<string> {
  const tip = await resolveCommit(loop.root, `refs/heads/${branchOf(loop)}`);
  if (!tip) throw new InfraError(`The branch ${branchOf(loop)} is gone. Make it again, then run the same command.`);
  return tip;
}

export async function surveyTip(loop: Loop, { ref, workspace }: Worker): Promise<TreeStatus> {
  const look = (): Promise<TreeStatus> => workspace.survey(loop.ledger.read().byproducts);
  const survey = await look();
  if (ref.kind !== 'worker') return survey;
  const tip = await tipOf(loop);
  if (tip === survey.head && survey.branch === undefined) return survey;
  await moveWorktreeTo(workspace.root, tip);
  return look();
}

/** Why nothing may land from this working tree now, if that is so. */
export function branchProblem(loop: Loop, { ref, workspace }: Worker, survey: TreeStatus): string | undefined {
  const branch = branchOf(loop);
  if (!loop.repository) return undefined;
  if (ref.kind === 'worker') return branchTaken(loop);
  if (survey.branch === branch) return undefined;
  return `Holding: HEAD has left ${branch} for ${survey.branch ?? 'a detached commit'} in ${workspace.root}. The loop goes on after: git switch ${branch}`;
}

/** Moves the branch to a worker's commit. Interrupted where the person has taken or moved it since. */
export async function advanceTip(loop: Loop, base: string, commit: string): Promise<void> {
  if (branchTaken(loop)) throw new Interrupted(`${branchOf(loop)} was checked out before the step could land`);
  try {
    await git(loop.root, ['update-ref', '-m', 'goal-loop', `refs/heads/${branchOf(loop)}`, commit, base]);
  } catch (error) {
    throw (await tipOf(loop)) === base ? error : new Interrupted(`${branchOf(loop)} moved while the step was judged`);
  }
}

/** The baseline from the checks of the landing that made the tip, where those are all that the gate leans on. */
async function knownBaseline(
  readings: CheckResults,
  { settings }: Pin,
  before: Baseline,
): Promise<Baseline | undefined> {
  const isKnown = (command: string): boolean => readings.results.has(command);
  const commands = Object.keys(before.passed);
  // Without a score, how a criterion or a proof stood only chooses between a doubt and a rejection.
  const needed = settings.score ? commands : [...(settings.tests ? [settings.tests.run] : []), ...settings.verify];
  if (!needed.every(isKnown)) return undefined;
  const { passed, report } = await baselineOf(readings, commands.filter(isKnown));
  return { passed: { ...before.passed, ...passed }, report };
}

/** Git takes uncommitted changes along to a commit that leaves their files alone, and otherwise does nothing. */
async function carryOver(root: string, { ground }: StepStart, step: Step, tip: string): Promise<boolean> {
  // It would quietly bring back a deleted file that the tip has changed.
  if (step.status.head !== ground.base || step.changes.some(({ kind }) => kind === 'deleted')) return false;
  return (await tryGit(root, ['checkout', '-q', '--no-overwrite-ignore', '--detach', tip])).exitCode === 0;
}

/** Puts a worker's step on the tip where others have landed meanwhile, so that it is judged there. */
export async function moveOntoTip(
  loop: Loop,
  worker: Worker,
  open: OpenCycle,
  footing: StepStart,
  step: Step,
): Promise<StepStart | undefined> {
  const { workspace } = worker;
  if (worker.ref.kind !== 'worker' || !(workspace instanceof GitWorkspace)) return undefined;
  const { root } = workspace;
  if (step.status.branch !== undefined) await git(root, ['checkout', '-q', '--detach']);
  // These stay where they are for the gate to refuse: on the tip, old markers would pass for the step's own text.
  const unresolved = footing.conflicts.some((path) => CONFLICT_MARKER.test(readIfPresent(join(root, path)) ?? ''));
  if (step.changes.length === 0 || step.touchedOwn.length > 0 || unresolved) return undefined;
  const tip = await tipOf(loop);
  if (tip === footing.ground.base) return undefined;
  const readings = readingsAt(worker, open.pin, tip);
  const moved: StepStart = { ...footing, ground: { ...footing.ground, base: tip }, conflicts: [] };
  const before = await knownBaseline(readings, open.pin, footing.before);
  if (before && (await carryOver(root, footing, step, tip))) {
    saveStepStart(worker, Object.assign(moved, { before }));
    return moved;
  }
  const shelf = await shelve(workspace, footing.ground, step, `${open.cycle}-shelved`, tip);
  saveStepStart(worker, moved);
  try {
    moved.before = await baselineOf(readings, Object.keys(footing.before.passed));
    await workspace.survey(loop.ledger.read().byproducts);
  } finally {
    // Also when the checks were interrupted: the step is then saved from the files like any other.
    moved.conflicts = shelf ? await unshelve(root, shelf) : [];
    saveStepStart(worker, moved);
  }
  if (shelf) await git(root, ['update-ref', '-d', shelf]);
  return moved;
}
