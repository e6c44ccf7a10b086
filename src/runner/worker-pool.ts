import { setMaxListeners } from 'node:events';
import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { LoopEvent } from '../app/views/events.ts';
import { answerDrained } from '../cards/drained.ts';
import { MergeQueue } from '../cycle/landing/merge-queue.ts';
import { goToTip } from '../cycle/landing/tip.ts';
import { acceptProposal, waitingProposal } from '../cycle/planning/waiting.ts';
import type { Proposal } from '../cycle/planning/weigh.ts';
import { pushGuard } from '../git/push-guard.ts';
import { CheckCache } from '../loop/check-cache.ts';
import type { Executor } from '../loop/executor.ts';
import type { Stop } from '../loop/limits.ts';
import type { Loop } from '../loop/loop.ts';
import { prepareForStep } from '../loop/prepare.ts';
import { verifyLease } from '../loop/runner.ts';
import { saveSuggestion } from '../loop/suggestions.ts';
import { claimOf, makeWorker, privateWorker, type Worker } from '../loop/worker.ts';
import { Workspaces } from '../loop/workspaces.ts';
import type { WorkspaceRef } from '../state/entries.ts';
import { Interrupted } from '../system/errors.ts';
import { activityWriter } from './activity.ts';
import type { AgentPool } from './agent-pool.ts';
import { keepClaimsFresh } from './claims.ts';
import { CostBudget } from './cost-budget.ts';
import { releaseIdleClaims } from './start/lease.ts';
import { watchForStop } from './watch-for-stop.ts';
import { work } from './work.ts';

/** Whoever shows the run. */
export interface RunListener {
  onStart(lines: string[]): void;
  onEvent(event: LoopEvent): void;
  /** What a worker is doing; `undefined` when it rests. */
  onAction(worker: number, action: string | undefined, by: 'agent' | 'loop'): void;
  onWarning(message: string): void;
  /** `--yes` was given. */
  acceptsUnread: boolean;
  /** What the person wants changed; undefined where they accept it. */
  confirm(proposal: Proposal, signal: AbortSignal): Promise<string | undefined>;
}

export interface WorkerPool {
  loop: Loop;
  kind: WorkspaceRef['kind'];
  size: number;
  mark: string;
  pool: AgentPool;
  cache: CheckCache;
  reviewerFor: NonNullable<Worker['reviewerFor']>;
  executor: Executor;
  /** The commands that flags gave for agents. A workspace gets the files that they name. */
  agentCommands: string[];
  listener: RunListener;
}

/** A test runner uses several cores by itself. But many suites mostly wait, and fewer than four would hold workers up. */
const CHECKS_AT_ONCE = Math.max(4, Math.floor(availableParallelism() / 2));

/** Workers make their workspaces side by side, before the queue serves them one at a time. */
async function makeWorkspace(loop: Loop, worker: Worker): Promise<void> {
  if (worker.ref.kind === 'checkout') return;
  await goToTip(loop, worker);
  await prepareForStep(loop, worker);
}

/** Runs the workers until one of them stops, a stop is asked for, or one fails. */
export async function runWorkers(
  { loop, kind, size, mark, pool, cache, reviewerFor, executor, listener, agentCommands }: WorkerPool,
  outer: AbortSignal,
): Promise<Stop> {
  const controller = new AbortController();
  const { signal } = controller;
  // Every worker listens, and Node takes more than ten listeners for a leak.
  setMaxListeners(0, signal);
  let ending: { stop: Stop } | { error: unknown } | undefined;
  const end = (how: NonNullable<typeof ending>): void => {
    ending ??= how;
    controller.abort();
  };
  const fail = (error: unknown): void => void (error instanceof Interrupted || end({ error }));
  const onSignal = (): void => end({ stop: { kind: 'stop', reason: 'sentinel', message: String(outer.reason) } });
  outer.addEventListener('abort', onSignal);
  if (outer.aborted) onSignal();
  const stopWatching = watchForStop(loop, (stop) => end({ stop }), fail, mark);
  const stopRenewing = keepClaimsFresh(loop);
  // The saved results would be out of date after the first step, and an agent's `verify` would read it.
  CheckCache.forgetSaved(loop.store);
  const slots = size > 1 && executor.isLocal ? pLimit(CHECKS_AT_ONCE) : undefined;
  const oneAtATime = pLimit(1);
  const workspaces = new Workspaces(loop, { agentCommands });
  const shared = {
    loop,
    signal,
    pool,
    budget: new CostBudget(size),
    inQueue: <T>(work: () => Promise<T>): Promise<T> =>
      oneAtATime(() => {
        verifyLease(loop.ledger.read(), mark);
        return work();
      }),
    mergeQueue: new MergeQueue(),
    idle: {},
  };
  const running: Promise<void>[] = [];
  const shownEarlier = waitingProposal(loop)?.cycle;
  // Every worker meets the proposal, and the person is asked once.
  const answers = new Map<number, Promise<void>>();
  const confirm = (proposal: Proposal): Promise<void> => {
    const ask = async (): Promise<void> => {
      const wasSeen = !listener.acceptsUnread || proposal.cycle === shownEarlier;
      const change = await listener.confirm(proposal, signal);
      await shared.inQueue(async () =>
        change === undefined ? acceptProposal(loop, proposal, { wasSeen }) : void saveSuggestion(loop, change),
      );
    };
    answers.set(proposal.cycle, answers.get(proposal.cycle) ?? ask());
    return answers.get(proposal.cycle) as Promise<void>;
  };
  try {
    // A card that the person put in progress for the loop is the first worker's.
    releaseIdleClaims(loop, claimOf(loop, 1));
    const env = loop.repository ? await pushGuard(loop.root) : {};
    for (let id = 1; id <= size && !signal.aborted; id++) {
      const onAction = activityWriter(loop, id, (action, by) => listener.onAction(id, action, by));
      const onCheck = (command: string): void => onAction(`checking ${command}`, 'loop');
      const options = {
        id,
        cache,
        workspaces,
        slots,
        executor,
        answer: (command: string) => answerDrained(loop, command),
        signal,
        env,
        onCheck,
        reviewerFor,
      };
      const worker: Worker = kind === 'checkout' ? makeWorker(loop, options) : privateWorker(loop, options);
      const onWait = (message: string | undefined): void => listener.onAction(id, message, 'loop');
      const cycles = makeWorkspace(loop, worker).then(() =>
        work({ ...shared, worker, mark: `${mark}w${id}w`, onAction, onWait, confirm }),
      );
      running.push(cycles.then((stop) => stop && end({ stop }), fail));
    }
  } catch (error) {
    fail(error);
  }
  await Promise.all(running);
  stopWatching();
  stopRenewing();
  outer.removeEventListener('abort', onSignal);
  if (!ending || 'error' in ending) throw ending?.error;
  return ending.stop;
}
