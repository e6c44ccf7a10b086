import { dirname, extname, join } from 'node:path';
import { watch } from 'chokidar';
import { branchProblem, branchTaken, goToTip, tipOf } from '../cycle/landing/tip.ts';
import { excuseChanges, hasChangedSinceStuck, recordBranchWait, stuckFingerprint } from '../cycle/stuck.ts';
import { boundReached, currentWait, type Waiting } from '../loop/limits.ts';
import { type Loop, queueLock } from '../loop/loop.ts';
import { freshResults, makeWorker, versionAt, type Worker } from '../loop/worker.ts';
import { checksOf, stepsInFlight } from '../state/state.ts';
import { sleep } from '../system/duration.ts';
import { Interrupted } from '../system/errors.ts';
import { statIfPresent } from '../system/files.ts';
import { withLongLock } from '../system/lock.ts';
import { writtenBetween } from '../workspace/file-stamps.ts';
import { isGitAtWork } from '../workspace/own/open-files.ts';
import type { Change, TreeStatus } from '../workspace/workspace.ts';

const LEDGER_POLL_MS = 100;
/** How often a stuck loop looks at the files, and the share of its time that it may spend on looking and on the DoD. */
const STUCK_POLL_MS = 1000;
const STUCK_DUTY = 1 / 20;

/** Calls `look` when it is due, and puts the next call off in proportion to how long this one took. */
function paced(look: () => Promise<boolean>, firstInMs: number): { isTrue(): Promise<boolean>; hurry(): void } {
  let due = Date.now() + firstInMs;
  return {
    async isTrue() {
      if (Date.now() < due) return false;
      const started = Date.now();
      const result = await look();
      due = Date.now() + Math.max(STUCK_POLL_MS, (Date.now() - started) / STUCK_DUTY);
      return result;
    },
    hurry() {
      due = 0;
    },
  };
}

const kindOfFile = ({ path }: Change): string => join(dirname(path), `*${extname(path)}`);

/**
 * A criterion may wait on something that no file of the project shows, such as a deployment. What the criteria write
 * meanwhile must not wake the loop. It is told from a person's save by a second run, which writes the like again.
 */
async function someCriterionTurnedGreen(loop: Loop, worker: Worker, outputs: Set<string>): Promise<boolean> {
  const { frozen, lastResults } = loop.ledger.read();
  const red = frozen.criteria
    .filter((_, index) => lastResults?.dod[index]?.passed === false)
    .map(({ command }) => command);
  const quiet = makeWorker(loop, { ...worker, onCheck: undefined });
  const look = (): Promise<TreeStatus> => withLongLock(queueLock(loop), () => goToTip(loop, worker));
  const turnsGreen = async (): Promise<boolean> => {
    worker.workspaces.lookAgain();
    const version = worker.ref.kind === 'private' ? await versionAt(worker, await tipOf(loop)) : undefined;
    return (await freshResults(quiet, frozen, version).all(red)).some(({ passed }) => passed);
  };
  try {
    const before = await look();
    if (hasChangedSinceStuck(loop, before)) return true;
    const rest = stuckFingerprint(loop, { ...before, files: new Map() });
    if (await turnsGreen()) return true;
    let after = await look();
    const written = writtenBetween(before, after).map(kindOfFile);
    if (written.some((kind) => !outputs.has(kind))) {
      const first = after;
      if (await turnsGreen()) return true;
      after = await look();
      for (const change of writtenBetween(first, after)) outputs.add(kindOfFile(change));
    }
    const onlyOutputs =
      written.every((kind) => outputs.has(kind)) && rest === stuckFingerprint(loop, { ...after, files: new Map() });
    if (written.length > 0 && onlyOutputs) excuseChanges(loop, after);
    return false;
  } catch (error) {
    if (error instanceof Interrupted) return true;
    throw error;
  }
}

async function filesHaveChanged(loop: Loop, worker: Worker, why: Waiting['why']): Promise<boolean> {
  const status = await withLongLock(queueLock(loop), () => goToTip(loop, worker));
  if (why === 'branch') return (await branchProblem(loop, worker, status)) === undefined;
  return hasChangedSinceStuck(loop, status);
}

async function sitOutStuck(
  loop: Loop,
  worker: Worker,
  wait: Waiting,
  isOver: () => boolean,
  signal: AbortSignal,
): Promise<void> {
  // One worker looks for all.
  const looks = worker.id === 1 || wait.why === 'branch';
  const files = paced(() => filesHaveChanged(loop, worker, wait.why), STUCK_POLL_MS);
  const outputs = new Set<string>();
  const criteria = paced(() => someCriterionTurnedGreen(loop, worker, outputs), 2 * STUCK_POLL_MS);
  const folders = looks ? [loop.anchor, join(loop.anchor, 'suggestions'), join(loop.board.dir, 'tasks')] : [];
  const watcher = watch(folders, { ignoreInitial: true, depth: 0 })
    .on('all', files.hurry)
    .on('error', () => {});
  try {
    while (!signal.aborted && !isOver()) {
      if (looks && ((await files.isTrue()) || (wait.why === 'hold' && (await criteria.isTrue())))) return;
      await sleep(LEDGER_POLL_MS, signal);
    }
  } finally {
    await watcher.close();
  }
}

/** Changes when an idle worker may find something to do: a step has ended, or the person has added a card. */
export function progressOf(loop: Loop): string {
  const state = loop.ledger.read();
  return `${state.cycles} ${stepsInFlight(state).length} ${state.run?.stop} ${statIfPresent(join(loop.board.dir, 'tasks'))?.mtimeMs}`;
}

/** A finished step waits while the person is committing here, and a worker's while they have the loop's branch checked out. */
export async function waitToLand(loop: Loop, worker: Worker, signal: AbortSignal): Promise<void> {
  const lock = loop.repository && worker.ref.kind === 'checkout' && join(loop.repository.gitDir, 'index.lock');
  while (lock && !signal.aborted && statIfPresent(lock) && (await isGitAtWork(loop.root)))
    await sleep(LEDGER_POLL_MS, signal);
  if (worker.ref.kind !== 'private') return;
  for (let problem = await branchTaken(loop); problem && !signal.aborted; problem = await branchTaken(loop)) {
    recordBranchWait(loop, problem);
    await sleep(LEDGER_POLL_MS, signal);
  }
}

/** Returns when the reason to wait may have passed. Only the ledger decides; this merely wakes the worker. */
export async function sitOut(loop: Loop, worker: Worker, wait: Waiting, signal: AbortSignal): Promise<void> {
  const progress = progressOf(loop);
  const { frozen } = loop.ledger.read();
  if (wait.checks !== undefined && wait.checks !== checksOf(frozen)) return;
  const isOver = (): boolean => {
    const state = loop.ledger.read();
    if (wait.why === 'busy') return progressOf(loop) !== progress || stepsInFlight(state).length === 0;
    if (state.run?.stop || state.frozen !== frozen) return true;
    if (wait.why === 'branch') return state.wait?.kind !== 'branch';
    // A review is no cycle, so the limits on cycles do not end the wait for it. The one on time ends the whole run.
    const isBounded = !state.wait?.reviewersFault && boundReached(state, Date.now()) !== undefined;
    return isBounded || currentWait(state, worker.id, Date.now())?.why !== wait.why;
  };
  if (wait.why === 'hold' || wait.why === 'branch') await sitOutStuck(loop, worker, wait, isOver, signal);
  else {
    do await sleep(wait.why === 'busy' ? 20 : LEDGER_POLL_MS, signal);
    while (!signal.aborted && !isOver());
  }
}
