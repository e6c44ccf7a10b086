import { join } from 'node:path';
import type { CheckResults } from '../../checks/results.ts';
import type { FrozenSettings } from '../../config/settings.ts';
import type { Baseline } from '../../gate/submission.ts';
import { identityFor } from '../../git/commit/committer.ts';
import type { Loop } from '../../loop/loop.ts';
import { baselineOf, readStep, type StepStart, saveStepStart } from '../../loop/step-start.ts';
import { resultsAt, type Worker } from '../../loop/worker.ts';
import type { OpenCycle } from '../../state/subjects/cycles.ts';
import { readIfPresent, statIfPresent } from '../../system/files.ts';
import { git, NO_HOOKS, splitNul, tryGit } from '../../system/git.ts';
import { checkOutSubmodules } from '../../workspace/copy/submodules.ts';
import { PrivateWorkspace } from '../../workspace/private-workspace.ts';
import type { Step } from '../../workspace/workspace.ts';
import { tipOf } from './tip.ts';

interface Moved {
  start: StepStart;
  step: Step;
}

const CONFLICT_MARKER = /^(<{7}|>{7}) /m;

/** Whether the landing that made the tip has run all the checks that the gate leans on. */
function isKnownAtTip({ known }: CheckResults, { settings }: FrozenSettings, { passed }: Baseline): boolean {
  // Without a score, how a criterion or a proof stood only chooses between a doubt and a rejection.
  const needed = settings.score ? Object.keys(passed) : [settings.tests?.run ?? [], settings.verify].flat();
  return needed.every((command) => known.has(command));
}

/** Git takes uncommitted changes along to a commit that leaves their files alone, and otherwise does nothing. */
async function carryOver(
  workspace: PrivateWorkspace,
  { base, hasOldBaseline }: StepStart,
  step: Step,
  tip: string,
): Promise<boolean> {
  const { root } = workspace;
  if (hasOldBaseline && step.status.head === base && (await workspace.treeOf(base)) === (await workspace.treeOf(tip))) {
    workspace.copy.setCommit(tip);
    return true;
  }
  // It would quietly bring back a deleted file that the tip has changed.
  if (step.status.head !== base || step.changes.some(({ kind }) => kind === 'deleted')) return false;
  // It would leave a submodule on its old commit, which then reads as a change.
  if (statIfPresent(join(root, '.gitmodules'))) return false;
  const { exitCode } = await tryGit(root, [...NO_HOOKS, 'checkout', '-q', '--no-overwrite-ignore', '--detach', tip]);
  if (exitCode === 0) workspace.copy.setCommit(tip);
  return exitCode === 0;
}

/** Saves a step, and leaves its workspace clean on the tip. Returns the ref for `unshelve`. */
async function shelve(
  workspace: PrivateWorkspace,
  start: StepStart,
  step: Step,
  name: string,
  tip: string,
): Promise<string | undefined> {
  const saved = await workspace.save(start, step, name);
  await workspace.undo(start, step, name);
  await workspace.checkOut(tip);
  return saved;
}

/** Puts a shelved step into the files. Returns those that it conflicts in, which then hold git's markers. */
async function unshelve(loop: Loop, root: string, saved: string): Promise<string[]> {
  const commit = await git(loop.root, ['rev-parse', saved]);
  const pick = ['-c', 'rerere.enabled=false', 'cherry-pick', '--no-commit', '--mainline', '1', commit];
  const result = await tryGit(root, pick, { env: await identityFor(root) });
  if (result.exitCode === 0) return [];
  const conflicts = splitNul(await git(root, ['diff', '--name-only', '-z', '--diff-filter=U']));
  if (conflicts.length === 0) throw new Error(`git could not put ${saved} on the tip: ${result.output}`);
  await git(root, ['reset', '-q']);
  return conflicts;
}

/** Puts a worker's step on the tip where others have landed meanwhile, so that it is judged there. */
export async function moveOntoTip(
  loop: Loop,
  worker: Worker,
  open: OpenCycle,
  start: StepStart,
  step: Step,
): Promise<Moved | undefined> {
  const { workspace } = worker;
  if (!(workspace instanceof PrivateWorkspace) || !mayMove(workspace.root, start, step)) return undefined;
  const tip = await tipOf(loop);
  if (tip === start.base && !start.hasOldBaseline) return undefined;
  return moveOnto({ loop, worker, open, start, step }, tip, await resultsAt(worker, open.frozen, tip));
}

/** Conflict markers stay where they are for the gate to refuse: on the tip, they would pass for the step's own text. */
export function mayMove(root: string, { conflicts }: StepStart, step: Step): boolean {
  const unresolved = conflicts.some((path) => CONFLICT_MARKER.test(readIfPresent(join(root, path)) ?? ''));
  return step.changes.length > 0 && step.touchedOwn.length === 0 && !unresolved;
}

/** Puts a worker's step on another commit. With that commit's `results`, it takes its baseline there too. */
export async function moveOnto(
  { loop, worker, open, start, step }: { loop: Loop; worker: Worker; open: OpenCycle; start: StepStart; step: Step },
  tip: string,
  results?: CheckResults,
): Promise<Moved> {
  const workspace = worker.workspace as PrivateWorkspace;
  const { root } = workspace;
  const moved: StepStart = { ...start, base: tip, conflicts: [], hasOldBaseline: !results };
  const carried = await carryOver(workspace, start, step, tip);
  const shelf = carried ? undefined : await shelve(workspace, start, step, `${open.cycle}-shelved`, tip);
  saveStepStart(worker, moved);
  try {
    if (results) {
      const isKnown = isKnownAtTip(results, open.frozen, start.before);
      const commands = Object.keys(start.before.passed).filter((command) => !isKnown || results.known.has(command));
      const { passed, ...rest } = await baselineOf(worker, results, commands);
      moved.before = { passed: { ...start.before.passed, ...passed }, ...rest };
    }
  } finally {
    // Also when the checks were interrupted: the step is then saved from the files like any other.
    moved.conflicts = shelf ? await unshelve(loop, root, shelf) : [];
    if (shelf) await checkOutSubmodules(root, loop.root, step.tree, new Set(step.changes.map(({ path }) => path)));
    saveStepStart(worker, moved);
  }
  if (shelf) await git(loop.root, ['update-ref', '-d', shelf]);
  const isAsRead = carried && (await workspace.treeOf(start.base)) === (await workspace.treeOf(tip));
  const status = { ...step.status, head: tip };
  return { start: moved, step: isAsRead ? { ...step, status } : await readStep(loop, worker, moved) };
}
