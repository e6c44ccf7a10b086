import { isDeepStrictEqual } from 'node:util';
import { readsBoard } from '../../checks/results.ts';
import { has, ofKind } from '../../gate/findings.ts';
import type { Loop } from '../../loop/loop.ts';
import { resumeStep } from '../../loop/step-start.ts';
import type { Worker } from '../../loop/worker.ts';
import { InfraError, Interrupted } from '../../system/errors.ts';
import { changedPaths, lineChanges, tryGit } from '../../system/git.ts';
import type { GitWorkspace } from '../../workspace/git-workspace.ts';
import type { MergeQueue, Place } from '../landing/merge-queue.ts';
import { mayMove, moveOnto } from '../landing/move-onto-tip.ts';
import { tipOf } from '../landing/tip.ts';
import type { StepContext, Turn } from '../verdict.ts';
import { judgeStep } from './judge.ts';

/*
 * Workers judge their steps at the same time, outside the queue's lock, each on top of the steps that are ahead of it.
 * That records nothing. The verdict is given under the lock as ever, and uses these runs only where the files are the same.
 */

/** Below this, moving a step twice takes longer than its checks do, and costs four workers a twelfth of their speed. */
const QUICK_CHECKS_MS = 150;

/** Whether the step goes on the commit with no conflict, and with all of its own lines, so that it can come off again. */
async function fitsOn(workspace: GitWorkspace, { start, step }: StepContext, commit: string): Promise<boolean> {
  const { root } = workspace;
  const theirs = await changedPaths(root, start.base, commit);
  const isUnder = (a: string, b: string): boolean => `${a}/`.startsWith(`${b}/`);
  if (!step.changes.some(({ path }) => [...theirs].some((other) => isUnder(path, other) || isUnder(other, path))))
    return true;
  const sides = [
    await workspace.draftCommit(await workspace.treeOf(commit), start.base),
    await workspace.draftCommit(step.tree, start.base),
  ];
  // git 2.38 brought this. An older one fails, and the step then waits.
  const { exitCode, stdout } = await tryGit(root, ['merge-tree', '--write-tree', ...sides]);
  const merged = stdout.split('\n')[0] ?? '';
  return (
    exitCode === 0 &&
    isDeepStrictEqual(await lineChanges(root, start.base, step.tree), await lineChanges(root, commit, merged))
  );
}

/** Judges the step on a commit, and tells those behind it what to build on. */
async function judgeOn(
  given: StepContext,
  base: string,
  isFirst: boolean,
  expect: (head: string | undefined) => void,
): Promise<StepContext> {
  const { worker, open } = given;
  const workspace = worker.workspace as GitWorkspace;
  if (base !== given.start.base && !(await fitsOn(workspace, given, base))) {
    expect(isFirst ? base : undefined);
    return given;
  }
  const context = base === given.start.base ? given : { ...given, ...(await moveOnto(given, base)) };
  expect(await workspace.draftCommit(context.step.tree, base));
  const criteria = open.frozen.criteria.map(({ command }) => command).filter((command) => !readsBoard(command));
  const { findings, step, results } = await judgeStep(context);
  if (has(findings, 'objection')) expect(base);
  else {
    // The next cycle begins under the lock, and needs these.
    await results.all(criteria);
    if (step.tree !== context.step.tree) expect(await workspace.draftCommit(step.tree, base));
  }
  // The verdict gets only the last run of a test that flipped.
  const flips = [...(context.turn.flips ?? []), ...ofKind(findings, 'flaky')];
  return { ...context, step, turn: { ...context.turn, flips } };
}

/** The step, where it is going to meet the gate and has checks to run. Scores are measured alone. */
async function stepToJudge(loop: Loop, worker: Worker, cycle: number, turn: Turn): Promise<StepContext | undefined> {
  const open = loop.ledger.read().open[cycle];
  if (
    !open ||
    (loop.ledger.read().place?.workers ?? 1) === 1 ||
    open.purpose === 'propose' ||
    open.frozen.settings.score
  )
    return undefined;
  if (turn.cutShort || turn.outage || turn.report?.status === 'waiting') return undefined;
  const known = [...(worker.cache.latest(open.frozen)?.runs.values() ?? [])];
  const tookMs = known.reduce((sum, { result, wholeMs }) => sum + (wholeMs ?? result.durationMs), 0);
  if (tookMs < QUICK_CHECKS_MS && open.cardSettings.verify === undefined) return undefined;
  const { start, step } = await resumeStep(loop, worker, open);
  const isPlain = !start.merge && !start.lost && step.status.head === start.base;
  return isPlain && mayMove(worker.workspace.root, start, step) ? { loop, worker, open, start, step, turn } : undefined;
}

/**
 * Runs a step's checks ahead of its verdict, again whenever what is ahead of it changes. Returns once it is first.
 * `leaveQueue` must be called after the verdict.
 */
export async function judgeAhead(
  { loop, worker, mergeQueue }: { loop: Loop; worker: Worker; mergeQueue: MergeQueue },
  cycle: number,
  turn: Turn,
): Promise<{ turn: Turn; leaveQueue(): void }> {
  let context = await stepToJudge(loop, worker, cycle, turn);
  if (!context) return { turn, leaveQueue() {} };
  const { leftOut } = context.step;
  const place: Place = mergeQueue.join();
  try {
    for (let judgedOn: string | undefined; !worker.signal?.aborted; ) {
      const [changed, ahead] = [mergeQueue.changed(), mergeQueue.ahead(place)];
      const base = ahead ? ahead.head : await tipOf(loop);
      const tree = base && (await worker.workspace.treeOf(base));
      if (base && tree !== judgedOn) {
        judgedOn = tree;
        context = await judgeOn(context, base, !ahead, (head) => mergeQueue.expect(place, head));
      } else if (ahead) await changed;
      else break;
    }
  } catch (error) {
    // The verdict meets the same, and saves the step.
    if (!(error instanceof Interrupted || error instanceof InfraError)) {
      mergeQueue.leave(place);
      throw error;
    }
  }
  return { turn: { ...context.turn, read: { ...context.step, leftOut } }, leaveQueue: () => mergeQueue.leave(place) };
}
