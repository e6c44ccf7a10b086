import { noteBoardEdits } from '../../cards/outside-edits.ts';
import { publishIndex } from '../../git/commit/land.ts';
import { personsHead } from '../../git/reflog.ts';
import { savesPrefix, takenOut } from '../../git/saves/saves.ts';
import { noteSettingsEdits } from '../../loop/frozen-settings.ts';
import { branchOf, type Loop } from '../../loop/loop.ts';
import { resumeStep, type StepStart } from '../../loop/step-start.ts';
import { isOwnWorkspace } from '../../loop/whereabouts.ts';
import { makeWorker, spendFile, type Worker, workerStore } from '../../loop/worker.ts';
import { openCycles } from '../../state/state.ts';
import type { OpenCycle } from '../../state/subjects/cycles.ts';
import type { Landing, Spend, Verdict } from '../../state/verdict.ts';
import { leavesStepPending } from '../../state/verdict.ts';
import { readCache, statIfPresent } from '../../system/files.ts';
import { changedPaths, resolveCommit, tryGit } from '../../system/git.ts';
import { stampOf } from '../../workspace/file-stamps.ts';
import { GitWorkspace } from '../../workspace/git-workspace.ts';
import type { Step } from '../../workspace/workspace.ts';
import { CYCLE_TRAILER } from '../landing/commit-message.ts';
import { land } from '../landing/land.ts';
import { completeManualChange } from '../landing/manual-change.ts';
import { branchProblem, branchTaken, tipOf } from '../landing/tip.ts';
import { verdictFor } from '../verdict.ts';
import { appendFinished, appendVerdict } from './record.ts';
import { updateBoard } from './update-board.ts';

/*
 * All here runs under the queue lock, some time after the process that should have done it. The person may have
 * been at work since, so their commits, resets and edits to their own files are left as they are.
 */

interface Scene {
  worker: Worker;
  start: StepStart;
  step: Step;
  /** The person has moved HEAD, so the files are saved and nothing more. */
  handsOff: boolean;
}

const NO_STEP: Step = {
  tree: '',
  changes: [],
  touchedOwn: [],
  status: { head: '', branch: undefined, files: new Map(), ignored: [] },
};

/** Undefined where the step's workspace is gone, or is that of the repository from which this one was copied. */
async function sceneOf(loop: Loop, open: OpenCycle): Promise<Scene | undefined> {
  const { path } = open.workspace;
  if (path && (!statIfPresent(path) || !isOwnWorkspace(loop, path))) return undefined;
  const worker = makeWorker(loop, { id: open.worker, ref: open.workspace });
  const { root, inGit } = worker.workspace;
  const { start, step } = await resumeStep(loop, worker, open);
  const { base } = start;
  const moved =
    inGit &&
    step.status.head !== base &&
    step.status.head !== open.verdict?.head &&
    (await personsHead(root, base)) !== undefined;
  return {
    worker,
    start,
    step,
    handsOff:
      worker.ref.kind !== 'private' && (moved || (await branchProblem(loop, worker, step.status)) !== undefined),
  };
}

/** `only` limits the undo to the paths of a step that was judged. */
async function putAway(
  { worker: { workspace }, start, step, handsOff }: Scene,
  cycle: number,
  only?: Set<string>,
): Promise<string | undefined> {
  const saved = await workspace.save(start, step, `${cycle}`);
  const changes = step.changes.filter(({ path }) => only?.has(path) ?? true);
  const touchedOwn = step.touchedOwn.filter((path) => stampOf(workspace.root, path) === 'missing');
  if (handsOff) return saved;
  // Said first: should this process die in the undo, the next one finds fewer files to name.
  if (workspace instanceof GitWorkspace && changes.length > 0) workspace.notice(takenOut(changes, saved));
  await workspace.undo(start, { ...step, changes, touchedOwn }, `${cycle}`);
  return saved;
}

async function putAwayJudged(scene: Scene, { cycle }: OpenCycle, { base, tree }: Verdict): Promise<string | undefined> {
  const { workspace } = scene.worker;
  if (!(workspace instanceof GitWorkspace)) return undefined;
  // Git may have pruned the tree since, as no ref holds it yet.
  const paths = await changedPaths(workspace.root, base, tree).catch(() => new Set<string>());
  const judged = paths.size > 0 ? await workspace.saveTree(`${cycle}`, tree, [base]) : undefined;
  const latest = await putAway(scene, cycle, paths);
  return judged ?? latest;
}

/** The commit that the loop made of the judged tree, among those that `git log` lists for these arguments. */
async function commitAmong(root: string, args: string[], cycle: number, verdict: Verdict): Promise<string | undefined> {
  const format = `--format=%H %T %P %(trailers:key=${CYCLE_TRAILER},separator=)`;
  return (await tryGit(root, ['log', format, ...args, '--'])).stdout
    .split('\n')
    .find((line) => line.includes(` ${verdict.tree} ${verdict.base} `) && line.endsWith(` ${CYCLE_TRAILER}: ${cycle}`))
    ?.split(' ')[0];
}

/** Undefined where the step can no longer land. */
async function completeLanding(
  loop: Loop,
  scene: Scene | undefined,
  open: OpenCycle,
  verdict: Verdict,
): Promise<Landing | undefined> {
  if (!loop.repository || verdict.fileCount === 0) return {};
  const branch = `refs/heads/${branchOf(loop)}`;
  const landed = await commitAmong(loop.root, [`${verdict.base}..${branch}`], open.cycle, verdict);
  const workspace = scene?.worker.workspace;
  if (!scene || !(workspace instanceof GitWorkspace)) return landed ? { commit: landed } : undefined;
  if (landed) {
    if (scene.step.status.head === landed) await publishIndexOf(workspace, landed);
    return { commit: landed };
  }
  const isPrivate = scene.worker.ref.kind === 'private';
  // A commit that was on the branch and is gone again was reset by the person.
  if (await commitAmong(loop.root, ['--walk-reflogs', '-n', '50', branch], open.cycle, verdict)) {
    scene.handsOff = !isPrivate;
    return undefined;
  }
  if (scene.handsOff || scene.step.tree !== verdict.tree) return undefined;
  if (isPrivate && ((await branchTaken(loop)) || (await tipOf(loop)) !== verdict.base)) return undefined;
  const landing = await land(loop, scene.worker, open, scene, verdict.report);
  return landing.kind === 'landed' ? { commit: landing.commit } : undefined;
}

async function publishIndexOf(workspace: GitWorkspace, commit: string): Promise<void> {
  await workspace.index.load(commit);
  await publishIndex(workspace);
}

async function completeVerdict(loop: Loop, open: OpenCycle, verdict: Verdict): Promise<void> {
  if (leavesStepPending(verdict)) return appendFinished(loop, open, verdict, {});
  const scene = await sceneOf(loop, open);
  let final = verdict;
  if (verdict.outcome === 'kept') {
    const landing = await completeLanding(loop, scene, open, verdict);
    if (landing) return appendFinished(loop, open, verdict, landing);
    final = {
      ...verdict,
      outcome: 'interrupted',
      reason: 'passed the gate, but the files or the branch changed before it was recorded',
      doubts: [],
    };
    appendVerdict(loop, open, final);
  }
  appendFinished(loop, open, final, {
    saved: await (scene ? putAwayJudged(scene, open, verdict) : savedEarlier(loop, open.cycle)),
  });
}

/** Completes every verdict that a crash left half written, the person's as well as the gate's. */
export async function completeVerdicts(loop: Loop): Promise<void> {
  for (const open of openCycles(loop.ledger.read())) {
    if (!open.verdict) continue;
    if (!open.landing) await completeVerdict(loop, open, open.verdict);
    updateBoard(loop, open.cycle);
  }
  await completeManualChange(loop);
}

/** A step whose workspace is gone may have been saved as that was removed. */
async function savedEarlier(loop: Loop, cycle: number): Promise<string | undefined> {
  const ref = `${savesPrefix(loop.project)}${cycle}`;
  return (await resolveCommit(loop.root, ref)) && ref;
}

/** Closes a cycle whose driver is gone. One in which nothing happened is withdrawn where `mayWithdraw`. */
export async function abandonCycle(loop: Loop, open: OpenCycle, reason: string, mayWithdraw = false): Promise<void> {
  noteSettingsEdits(loop, { strict: false });
  noteBoardEdits(loop);
  const scene = await sceneOf(loop, open);
  const step = scene?.step ?? NO_STEP;
  if (mayWithdraw && step.changes.length + step.touchedOwn.length === 0) {
    loop.ledger.append({ type: 'withdrawn', cycle: open.cycle });
    return;
  }
  const noted = readCache<{ cycle: number; usage: Spend }>(spendFile(workerStore(loop, open.worker, open.workspace)));
  const turn = { spend: noted?.cycle === open.cycle ? noted.usage : undefined };
  const verdict = verdictFor('interrupted', reason, { start: scene?.start ?? open, step, turn });
  appendVerdict(loop, open, verdict);
  appendFinished(loop, open, verdict, {
    saved: await (scene ? putAway(scene, open.cycle) : savedEarlier(loop, open.cycle)),
  });
  updateBoard(loop, open.cycle);
}

/** A run that ends with a step pending saves it and undoes it. */
export async function dropPendingSteps(loop: Loop): Promise<void> {
  for (const pending of Object.values(loop.ledger.read().pending)) {
    const scene = await sceneOf(loop, pending);
    const saved = await (scene ? putAway(scene, pending.cycle) : savedEarlier(loop, pending.cycle));
    loop.ledger.append({ type: 'dropped', worker: pending.worker, saved });
  }
}

/** Whether an open cycle's agent has changed anything so far. */
export async function hasWork(loop: Loop, open: OpenCycle): Promise<boolean> {
  const scene = await sceneOf(loop, open);
  return scene !== undefined && !scene.handsOff && scene.step.changes.length > 0;
}
