import { join } from 'node:path';
import { applyMoves } from '../../cards/moves.ts';
import { abandonCycle, completeVerdicts, dropPendingSteps } from '../../cycle/recording/recover.ts';
import { type Loop, loopAt, queueLock, restoreLosses } from '../../loop/loop.ts';
import { holdsLease, lastSeen, runnerOf } from '../../loop/runner.ts';
import { isCopyOfAnother } from '../../loop/whereabouts.ts';
import { isLoopsClaim } from '../../loop/worker.ts';
import type { StopReason } from '../../state/entries.ts';
import { findLoops } from '../../state/locate.ts';
import { cardsInFlight, openCycles, stepsInFlight } from '../../state/state.ts';
import { besideStores, inStore } from '../../state/store.ts';
import { Refusal } from '../../system/errors.ts';
import { listIfPresent } from '../../system/files.ts';
import { isLocked, withLongLock } from '../../system/lock.ts';
import type { Message } from '../../system/messages.ts';
import { shown } from '../../system/messages.ts';
import { endProcessTree, markAllChildren } from '../../system/process-tree.ts';
import { plain } from '../../system/text.ts';
import { recallJobs } from '../temporal/recall.ts';
import { notedProcesses } from './agent-processes.ts';
import { freeWorkspaces } from './free-workspaces.ts';
import { retireWorktrees } from './old-worktrees.ts';
import { clearStaleGitLocks } from './stale-git-locks.ts';

/** It is one for the repository, since loops share the checkout. */
function leaseLock({ repository, store }: Loop): string {
  return besideStores({ repository, store }, 'leaseLock');
}

/** Held while the right to drive changes hands. */
export function withLeaseLock<T>(loop: Loop, work: () => Promise<T>): Promise<T> {
  return withLongLock(leaseLock(loop), work);
}

export function isLeaseChangingHands(loop: Loop): boolean {
  return isLocked(leaseLock(loop));
}

export function verifyNoRunner(loop: Loop): void {
  const runner = runnerOf(loop);
  if (runner?.alive)
    throw new Refusal(`${loop.project} is already running (pid ${runner.pid}).`, { name: 'watch-or-stop' });
}

export function verifyCheckoutIsFree(loop: Loop): void {
  for (const place of findLoops(loop.root).filter(({ anchor, root }) => anchor !== loop.anchor && root === loop.root)) {
    const other = loopAt(place);
    const state = other.ledger.read();
    const runner = runnerOf(other);
    const running = runner?.alive && state.run?.workspace === 'checkout';
    if (running || stepsInFlight(state).some(({ workspace }) => workspace.kind === 'checkout')) {
      const who = running ? ` (pid ${runner.pid})` : '';
      throw new Refusal(`The loop ${place.project} is using this checkout${who}.`, {
        name: 'share-checkout',
        project: place.project,
      });
    }
  }
}

/** Ends all that a runner started. */
export async function endRunnersProcesses(loop: Loop, mark: string): Promise<void> {
  const workers = inStore(loop.store, 'workers');
  // After a lost lease, the notes are another runner's.
  const names = holdsLease(loop.ledger.read(), mark) ? listIfPresent(workers) : [];
  const noted = names.map((name) => notedProcesses(join(workers, name)));
  await endProcessTree({ mark, seen: noted.flatMap(({ root, seen = [] }) => [...(root ? [root] : []), ...seen]) });
}

/** Frees every card that the loop has claimed and has no step for, but for those with the claim `kept`. */
export function releaseIdleClaims(loop: Loop, kept?: string): void {
  const inFlight = cardsInFlight(loop.ledger.read());
  for (const { id, claimed_by } of loop.board.list().cards)
    if (isLoopsClaim(loop, claimed_by) && claimed_by !== kept && !inFlight.has(id))
      applyMoves(loop, [{ kind: 'release', id }]);
}

/** Leaves no step in any tree and no claim on the board, and gives the lease up. */
export function endRun(loop: Loop, reason: StopReason | null, said: Message, diedAt?: number): Promise<void> {
  const { message, advice } = shown(said);
  return withLongLock(queueLock(loop), async () => {
    restoreLosses(loop);
    const workspace = loop.ledger.read().run?.workspace ?? 'checkout';
    await retireWorktrees(loop);
    await completeVerdicts(loop);
    const state = loop.ledger.read();
    const byChat = state.run?.driver.kind === 'chat';
    for (const open of openCycles(state)) await abandonCycle(loop, open, reason ? 'the run ended' : message, byChat);
    await dropPendingSteps(loop);
    releaseIdleClaims(loop);
    // A crash leaves the workers' workspaces for the run that resumes it.
    if (reason !== null || workspace === 'checkout') await freeWorkspaces(loop, { all: workspace === 'checkout' });
    if (loop.ledger.read().run) loop.ledger.append({ type: 'ended', reason, message, advice, diedAt });
  });
}

/** Cleans up after a runner that died: first its agent, then its half-done step. Returns whether there was one. */
export async function recoverDeadRunner(loop: Loop): Promise<boolean> {
  const runner = runnerOf(loop);
  if (!runner || runner.alive) return false;
  if (isCopyOfAnother(loop)) {
    await clearStaleGitLocks(loop);
    await endRun(loop, null, 'The repository was copied during a run, which stays with the original.', lastSeen(loop));
    return true;
  }
  await endRunnersProcesses(loop, runner.mark);
  await clearStaleGitLocks(loop);
  await recallJobs(loop);
  // Should this process die as well, the next one finds what it started by the same mark.
  const earlier = markAllChildren(runner.mark);
  try {
    await endRun(loop, null, `The runner (pid ${runner.pid}) died.`, lastSeen(loop));
  } finally {
    markAllChildren(earlier);
  }
  return true;
}

/** What the loop says of the person's files during this work. */
export async function noticesDuring<T>(
  { ledger }: Loop,
  work: () => Promise<T>,
): Promise<{ result: T; notices: string[] }> {
  const notices: string[] = [];
  ledger.read();
  const earlier = ledger.onEntry;
  ledger.onEntry = (entry) => {
    earlier?.(entry);
    if (entry.type === 'noticed') notices.push(entry.message);
  };
  const result = await work().finally(() => {
    ledger.onEntry = earlier;
  });
  return { result, notices };
}

/** For a command that shows no events: the person must still hear of each file that left their tree. */
export async function cleanUpAloud<T>(loop: Loop, work: () => Promise<T>): Promise<T> {
  const { result, notices } = await noticesDuring(loop, work);
  for (const notice of notices) process.stderr.write(`goal-loop: ${plain(notice)}\n`);
  return result;
}

/** What every writer does first. */
export function completeUnfinished(loop: Loop): Promise<void> {
  return cleanUpAloud(loop, async () => {
    const state = loop.ledger.read();
    const runner = runnerOf(loop);
    if (runner && !runner.alive) await withLeaseLock(loop, () => recoverDeadRunner(loop));
    else if (state.manualChange || (!runner && openCycles(state).some(({ verdict }) => verdict)))
      await withLongLock(queueLock(loop), () => completeVerdicts(loop));
  });
}
