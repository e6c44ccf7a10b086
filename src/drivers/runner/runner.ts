import { setMaxListeners } from 'node:events';
import type { AgentFlags } from '../../agents/detect.ts';
import { chooseReviewer } from '../../agents/reviewer.ts';
import { answerDrained } from '../../cards/drained.ts';
import { acceptProposal } from '../../cycle/planning/accept.ts';
import type { Proposal } from '../../cycle/planning/weigh.ts';
import { Line } from '../../landing/line.ts';
import { reclaimBranch } from '../../landing/shared-branch.ts';
import type { Overrides, WorkspaceRef } from '../../ledger/entries.ts';
import { openCycles } from '../../ledger/state.ts';
import { CheckCache } from '../../loop/check-cache.ts';
import { CheckSlots } from '../../loop/check-slots.ts';
import type { Stop } from '../../loop/limits.ts';
import { branchOf, type Loop, queueLock } from '../../loop/loop.ts';
import { keepLease, verifyLease } from '../../loop/runner.ts';
import { saveSuggestion } from '../../loop/suggestions.ts';
import { saveWarnings } from '../../loop/warnings.ts';
import { makeWorker, type Worker } from '../../loop/worker.ts';
import { endRun, endRunnersProcesses, releaseIdleClaims } from '../../run/lease.ts';
import { startRun } from '../../run/start.ts';
import { setUp, worktreeWorker } from '../../run/worktree-workers.ts';
import { keepAwake } from '../../system/awake.ts';
import { asInfraError, Interrupted, messageOf } from '../../system/errors.ts';
import { currentBranch, skipCheckoutHooks } from '../../system/git.ts';
import { withLongLock } from '../../system/lock.ts';
import { PROCESS_PLACE, thisProcess } from '../../system/process-id.ts';
import { markAllChildren, newMark } from '../../system/process-tree.ts';
import { EventReader, type LoopEvent } from '../../views/events.ts';
import { pushGuard } from '../../workspace/push-guard.ts';
import { activityWriter } from '../activity.ts';
import { Milestones } from '../milestones.ts';
import { watchForStop } from '../watch-for-stop.ts';
import { AgentPool, chooseAgent } from './agent-pool.ts';
import { keepClaimsFresh } from './claims.ts';
import { CostBudget } from './cost-budget.ts';
import { openingOf } from './opening.ts';
import { newQueue } from './queue.ts';
import { work } from './work.ts';

export interface RunOptions extends AgentFlags {
  overrides: Overrides;
  reviewerCmd?: string | undefined;
  base?: string | undefined;
  includeDirty?: boolean | undefined;
  worktree?: boolean | undefined;
  sandbox?: boolean | undefined;
  workers?: number | undefined;
  /** Aborting it ends the run now, as STOP does. Its reason is the message. */
  signal: AbortSignal;
}

/** Whoever shows the run. */
export interface RunListener {
  onStart(lines: string[]): void;
  onEvent(event: LoopEvent): void;
  /** What a worker is doing; `undefined` when it rests. */
  onAction(worker: number, action: string | undefined, by: 'agent' | 'loop'): void;
  onWarning(message: string): void;
  /** What the person wants changed; undefined where they accept it. */
  confirm(proposal: Proposal, signal: AbortSignal): Promise<string | undefined>;
}

interface Crew {
  loop: Loop;
  kind: WorkspaceRef['kind'];
  size: number;
  mark: string;
  pool: AgentPool;
  reviewerFor: NonNullable<Worker['reviewerFor']>;
  listener: RunListener;
}

/** Runs the workers until one of them stops, a stop is asked for, or one fails. */
async function runWorkers(
  { loop, kind, size, mark, pool, reviewerFor, listener }: Crew,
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
  const cache = new CheckCache(loop.store);
  // It would be out of date after the first step, and an agent's `verify` would read it.
  CheckCache.forgetSaved(loop.store);
  const slots = size > 1 ? new CheckSlots() : undefined;
  const beforeQueued = async (): Promise<void> => {
    verifyLease(loop.ledger.read(), mark);
    if (kind === 'worker') await withLongLock(queueLock(loop), () => reclaimBranch(loop));
  };
  const shared = {
    loop,
    signal,
    pool,
    budget: new CostBudget(size),
    inQueue: newQueue(beforeQueued),
    line: new Line(),
  };
  const running: Promise<void>[] = [];
  // Every worker meets the proposal, and the person is asked once.
  const answers = new Map<number, Promise<void>>();
  const confirm = (proposal: Proposal): Promise<void> => {
    const ask = async (): Promise<void> => {
      const change = await listener.confirm(proposal, signal);
      await shared.inQueue(async () =>
        change === undefined ? acceptProposal(loop, proposal) : void saveSuggestion(loop, change),
      );
    };
    answers.set(proposal.cycle, answers.get(proposal.cycle) ?? ask());
    return answers.get(proposal.cycle) as Promise<void>;
  };
  try {
    releaseIdleClaims(loop);
    const env = loop.repository ? await pushGuard(loop.root) : {};
    for (let id = 1; id <= size && !signal.aborted; id++) {
      const onAction = activityWriter(loop, id, (action, by) => listener.onAction(id, action, by));
      const onCheck = (command: string): void => onAction(`checking ${command}`, 'loop');
      const options = {
        id,
        cache,
        slots,
        answer: (command: string) => answerDrained(loop, command),
        signal,
        env,
        onCheck,
        reviewerFor,
      };
      const worker: Worker =
        kind === 'checkout' ? makeWorker(loop, options) : await worktreeWorker(loop, kind, options);
      const onWait = (message: string | undefined): void => listener.onAction(id, message, 'loop');
      const cycles = setUp(loop, worker).then(() =>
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

/** Runs the workers, leaves the loop at rest, and sees that the person hears of the end however it came. */
async function runToEnd(crew: Crew, milestones: Milestones, signal: AbortSignal): Promise<void> {
  const { loop, mark } = crew;
  let stop: Stop | undefined;
  let error: unknown;
  try {
    stop = await runWorkers(crew, signal);
  } catch (thrown) {
    const infra = asInfraError(thrown);
    stop = infra && { kind: 'stop', reason: 'infra', message: infra.message };
    error = thrown;
  }
  try {
    // A notification that is under way must not be ended with the agent's leftovers.
    await milestones.flush();
    await endRunnersProcesses(loop, mark);
    verifyLease(loop.ledger.read(), mark);
    await endRun(loop, stop?.reason ?? null, stop?.message ?? messageOf(error).split('\n')[0] ?? '');
    if (stop) return;
  } catch (closing) {
    error ??= closing;
  }
  await milestones.send({ kind: 'end', message: messageOf(asInfraError(error) ?? error) });
  throw error;
}

/** A loop that worked in a worktree goes on there, unless the person has brought it into their checkout. */
async function staysInWorktree(loop: Loop, { includeDirty }: RunOptions): Promise<boolean> {
  const { workspace = 'checkout' } = loop.ledger.read().place ?? {};
  return workspace !== 'checkout' && !includeDirty && (await currentBranch(loop.root)) !== branchOf(loop);
}

/** Drives a loop with headless agents until it stops. The ledger then says why. */
export async function runLoop(loop: Loop, options: RunOptions, listener: RunListener): Promise<void> {
  const { overrides, base, includeDirty, workers: size = 1 } = options;
  const kind =
    size > 1 ? 'worker' : (options.worktree ?? (await staysInWorktree(loop, options))) ? 'worktree' : 'checkout';
  const mark = newMark();
  const events = new EventReader(openCycles(loop.ledger.read()));
  const milestones = new Milestones(loop, listener.onWarning);
  loop.ledger.onEntry = (entry) => {
    const event = events.read(entry);
    if (event) listener.onEvent(event);
    milestones.see(entry);
  };
  let pool: AgentPool | undefined;
  const poolOf = (): AgentPool => {
    const { settings } = loop.ledger.read().pin;
    pool ??= new AgentPool(chooseAgent(options, settings), settings);
    return pool;
  };
  const driver = { kind: 'runner', process: thisProcess(), mark, place: PROCESS_PLACE } as const;
  const warnings = await startRun(loop, {
    driver,
    workspace: kind,
    overrides,
    base,
    includeDirty,
    sandboxed: options.sandbox,
    workers: size > 1 ? size : undefined,
    chooseAgent: () => poolOf().current().name,
  });
  const reviewerFor: Crew['reviewerFor'] = (settings) =>
    chooseReviewer(settings, { ...options, working: poolOf().current().choice });
  const crew: Crew = { loop, kind, size, mark, pool: poolOf(), reviewerFor, listener };
  const letSleep = keepAwake();
  const dropLease = keepLease(loop, mark);
  markAllChildren(mark);
  try {
    const opening = openingOf(loop, crew, kind, size);
    saveWarnings(loop, mark, [...opening.warnings, ...warnings]);
    listener.onStart([...opening.facts, ...opening.warnings]);
    for (const warning of warnings) listener.onWarning(warning);
    await runToEnd(crew, milestones, options.signal);
  } finally {
    markAllChildren(undefined);
    skipCheckoutHooks(false);
    dropLease();
    await milestones.flush();
    await letSleep();
  }
}
