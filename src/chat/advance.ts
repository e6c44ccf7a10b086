import { chooseReviewer } from '../agents/reviewer.ts';
import { answerDrained } from '../cards/drained.ts';
import { beginCycle } from '../cycle/begin.ts';
import type { Finished } from '../cycle/end.ts';
import { endCycle } from '../cycle/end.ts';
import { acceptProposal } from '../cycle/planning/waiting.ts';
import { reviewSteps } from '../cycle/review/run.ts';
import type { Turn } from '../cycle/verdict.ts';
import { pushGuard } from '../git/push-guard.ts';
import { CheckCache } from '../loop/check-cache.ts';
import { type Stop, urgentStop } from '../loop/limits.ts';
import { type Loop, queueLock } from '../loop/loop.ts';
import { isTouched, resumeStep } from '../loop/step-start.ts';
import { findStopFile } from '../loop/stop-file.ts';
import { makeWorker, type Worker } from '../loop/worker.ts';
import { activityWriter } from '../runner/activity.ts';
import { Milestones } from '../runner/milestones.ts';
import { endRun } from '../runner/start/lease.ts';
import { startRun } from '../runner/start/start.ts';
import { watchForStop } from '../runner/watch-for-stop.ts';
import type { Overrides } from '../state/entries.ts';
import { sleep } from '../system/duration.ts';
import { asInfraError, Interrupted } from '../system/errors.ts';
import { withLongLock } from '../system/lock.ts';
import { inTerminal } from '../system/messages.ts';
import { type ChatReply, endedReply, replyTo, withVerdict } from './reply.ts';

export interface ChatRequest {
  /** The cycle to finish first. */
  finish?: { cycle: number; turn: Turn; onlyIfTouched?: boolean | undefined } | undefined;
  /** Take the right to drive, where the chat does not have it yet. */
  start?: { overrides: Overrides; chat?: string | undefined } | undefined;
  /** The person has agreed to the proposed criteria. */
  yes?: boolean | undefined;
  /** A wait no longer than this is sat out. */
  waitMs: number;
}

async function nextReply(
  loop: Loop,
  worker: Worker,
  { yes, waitMs }: ChatRequest,
  signal: AbortSignal,
): Promise<ChatReply | Stop> {
  for (const deadline = Date.now() + waitMs; ; ) {
    if (signal.aborted || loop.ledger.read().run?.driver.kind !== 'chat') throw new Interrupted();
    const next = await beginCycle(loop, worker);
    if (next.kind === 'stop') return next;
    if (next.kind === 'review') await reviewSteps(next);
    else if (next.kind === 'confirm' && yes) acceptProposal(loop, next, { wasSeen: true });
    else if (next.kind === 'wait' && next.why !== 'hold' && next.until !== undefined && next.until <= deadline) {
      await sleep(next.until - Date.now(), signal);
    } else return replyTo(loop, next);
  }
}

function hasStep(loop: Loop, worker: Worker, cycle: number): Promise<boolean> {
  return withLongLock(queueLock(loop), async () => {
    const open = loop.ledger.read().open[cycle];
    if (!open || open.verdict) return true;
    const { start, step } = await resumeStep(loop, worker, open);
    return isTouched(loop.ledger.read(), worker, start, step);
  });
}

/** A chat's one call a cycle: finishes the open cycle if asked to, and begins the next. */
export async function advance(loop: Loop, request: ChatRequest): Promise<ChatReply> {
  const { finish, start } = request;
  const milestones = new Milestones(loop, () => {});
  loop.ledger.read();
  loop.ledger.onEntry = (entry) => milestones.see(entry);
  const warnings = start
    ? await startRun(loop, {
        driver: { kind: 'chat', chat: start.chat },
        workspace: 'checkout',
        overrides: start.overrides,
      })
    : [];
  const controller = new AbortController();
  const { signal } = controller;
  let stop = urgentStop(loop.ledger.read(), await findStopFile(loop));
  const stopWatching = watchForStop(
    loop,
    (reached) => {
      // A chat's turn cannot be cut short, so a step that is handed in late is still judged.
      if (reached.reason === 'max_runtime') return;
      stop ??= reached;
      controller.abort();
    },
    () => {},
  );
  let finished: Finished | undefined;
  try {
    const env = loop.repository ? await pushGuard(loop.root) : {};
    const onAction = activityWriter(loop, 1, () => {});
    const onCheck = (words: string): void => onAction(`checking ${words}`, 'loop');
    const worker = makeWorker(loop, {
      signal,
      env,
      onCheck,
      answer: (command) => answerDrained(loop, command),
      cache: new CheckCache(loop.store),
      reviewerFor: (settings) => chooseReviewer(settings, {}),
    });
    const cutShort = stop && { outcome: 'interrupted' as const, reason: 'the loop was stopped' };
    if (finish && (stop || !finish.onlyIfTouched || (await hasStep(loop, worker, finish.cycle))))
      finished = await endCycle(loop, worker, finish.cycle, { ...finish.turn, cutShort });
    const next = stop ?? (await nextReply(loop, worker, request, signal));
    if (!('kind' in next))
      return withVerdict({ ...next, text: [...warnings.map(inTerminal), next.text].join('\n\n') }, finished);
    stop = next;
  } catch (error) {
    const infra = asInfraError(error);
    if (infra) stop = { kind: 'stop', reason: 'infra', message: infra.said };
    else if (!(error instanceof Interrupted)) throw error;
  } finally {
    stopWatching();
    await milestones.flush();
  }
  if (stop && loop.ledger.read().run?.driver.kind === 'chat') await endRun(loop, stop.reason, stop.message);
  await milestones.flush();
  return withVerdict(await endedReply(loop), finished);
}
