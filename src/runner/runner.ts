import type { AgentFlags } from '../agents/detect.ts';
import { isInstalled } from '../agents/detect.ts';
import { chooseReviewer } from '../agents/reviewer.ts';
import { EventReader } from '../app/views/events.ts';
import { CheckCache } from '../loop/check-cache.ts';
import { THIS_MACHINE } from '../loop/executor.ts';
import type { Stop } from '../loop/limits.ts';
import type { Loop } from '../loop/loop.ts';
import { keepLease, saveWarnings, verifyLease } from '../loop/runner.ts';
import type { Overrides, WorkspaceRef } from '../state/entries.ts';
import { openCycles } from '../state/state.ts';
import { keepAwake } from '../system/awake.ts';
import { asInfraError, messageOf } from '../system/errors.ts';
import { skipGitHooks } from '../system/git.ts';
import { inTerminal } from '../system/messages.ts';
import { PROCESS_PLACE, thisProcess } from '../system/process-id.ts';
import { markAllChildren, newMark } from '../system/process-tree.ts';
import { AgentPool, chooseAgent } from './agent-pool.ts';
import { Milestones } from './milestones.ts';
import { openingOf } from './opening.ts';
import type { Destination } from './pull-request/destination.ts';
import { destinationWords, findDestination } from './pull-request/destination.ts';
import { followPullRequest } from './pull-request/follow.ts';
import { endRun, endRunnersProcesses } from './start/lease.ts';
import { startRun } from './start/start.ts';
import type { RemoteSession } from './temporal/session.ts';
import { type RunListener, runWorkers, type WorkerPool } from './worker-pool.ts';

export interface RunOptions extends AgentFlags {
  overrides: Overrides;
  reviewerCmd?: string | undefined;
  base?: string | undefined;
  includeDirty?: boolean | undefined;
  worktree?: boolean | undefined;
  sandbox?: boolean | undefined;
  workers?: number | undefined;
  temporal?: string | undefined;
  exchange?: string | undefined;
  pr?: boolean | undefined;
  /** Aborting it ends the run now, as STOP does. Its reason is the message. */
  signal: AbortSignal;
}

/** With a pull request, a goal that is met here goes there, and the workers take up whatever comes back. */
async function runUntilStop(
  workerPool: WorkerPool,
  signal: AbortSignal,
  destination: Destination | undefined,
): Promise<Stop> {
  for (;;) {
    const stop = await runWorkers(workerPool, signal);
    if (!destination || stop.reason !== 'dod') return stop;
    const end = await followPullRequest(workerPool, destination, signal);
    if (end) return end;
    workerPool.cache.noteChangeOutsideTree();
  }
}

/** Runs the workers, leaves the loop at rest, and sees that the person hears of the end however it came. */
async function runToEnd(
  workerPool: WorkerPool,
  milestones: Milestones,
  run: () => Promise<Stop>,
  session?: RemoteSession,
): Promise<void> {
  const { loop, mark } = workerPool;
  let stop: Stop | undefined;
  let error: unknown;
  try {
    stop = await run();
  } catch (thrown) {
    const infra = asInfraError(thrown);
    stop = infra && { kind: 'stop', reason: 'infra', message: infra.said };
    error = thrown;
  }
  try {
    // A notification that is under way must not be ended with the agent's leftovers.
    await milestones.flush();
    await endRunnersProcesses(loop, mark);
    verifyLease(loop.ledger.read(), mark);
    await session?.tidy();
    await endRun(loop, stop?.reason ?? null, stop?.message ?? messageOf(error).split('\n')[0] ?? '');
    if (stop) return;
  } catch (closing) {
    error ??= closing;
  }
  await milestones.send({ kind: 'end', message: messageOf(asInfraError(error) ?? error) });
  throw error;
}

/** A new loop works in a private workspace, and one that has run goes on where it worked. */
function workspaceFor(loop: Loop, { worktree, includeDirty, workers = 1, temporal }: RunOptions): WorkspaceRef['kind'] {
  if (worktree || workers > 1 || temporal) return 'private';
  if (worktree === false || includeDirty || !loop.repository) return 'checkout';
  return loop.ledger.read().place?.workspace ?? 'private';
}

async function drive(
  loop: Loop,
  options: RunOptions,
  listener: RunListener,
  mark: string,
  session?: RemoteSession,
): Promise<void> {
  const { overrides, base, includeDirty, workers: size = 1 } = options;
  const kind = workspaceFor(loop, options);
  const events = new EventReader(openCycles(loop.ledger.read()));
  const milestones = new Milestones(loop, listener.onWarning);
  loop.ledger.onEntry = (entry) => {
    const event = events.read(entry);
    if (event) listener.onEvent(event);
    milestones.see(entry);
  };
  // Whether an agent is on the other machines shows only when it is called.
  const isUsable = session ? (): boolean => true : isInstalled;
  let pool: AgentPool | undefined;
  const poolOf = (): AgentPool => {
    const { settings } = loop.ledger.read().frozen;
    pool ??= new AgentPool(chooseAgent(options, settings, isUsable), settings, isUsable);
    return pool;
  };
  const driver = { kind: 'runner', process: thisProcess(), mark, place: PROCESS_PLACE } as const;
  const destination = options.pr ? await findDestination(loop, base) : undefined;
  const warnings = await startRun(loop, {
    wantsPullRequest: options.pr,
    driver,
    workspace: kind,
    overrides,
    base,
    includeDirty,
    remote: session?.remote,
    sandboxed: options.sandbox,
    workers: size > 1 ? size : undefined,
    chooseAgent: () => poolOf().current().name,
  });
  const reviewerFor: WorkerPool['reviewerFor'] = (settings) =>
    chooseReviewer(settings, { ...options, working: poolOf().current().choice });
  const workerPool: WorkerPool = {
    loop,
    kind,
    size,
    mark,
    pool: poolOf(),
    cache: new CheckCache(loop.store),
    reviewerFor,
    listener,
    agentCommands: [options.agentCmd, options.acp, options.reviewerCmd].flatMap((command) => command ?? []),
    executor: session?.executor ?? THIS_MACHINE,
  };
  const letSleep = keepAwake();
  const dropLease = keepLease(loop, mark);
  markAllChildren(mark);
  try {
    const opening = openingOf(loop, workerPool, kind, size);
    saveWarnings(loop, mark, [...opening.warnings, ...warnings]);
    listener.onStart([
      ...opening.facts,
      ...(destination ? [destinationWords(destination)] : []),
      ...opening.warnings.map(inTerminal),
    ]);
    for (const warning of warnings) listener.onWarning(inTerminal(warning));
    await session?.tidy();
    await runToEnd(workerPool, milestones, () => runUntilStop(workerPool, options.signal, destination), session);
  } finally {
    markAllChildren(undefined);
    skipGitHooks(false);
    dropLease();
    await milestones.flush();
    await letSleep();
  }
}

/** Drives a loop with headless agents until it stops. The ledger then says why. */
export async function runLoop(loop: Loop, options: RunOptions, listener: RunListener): Promise<void> {
  const [{ temporal, exchange }, mark] = [options, newMark()];
  const session =
    temporal && exchange
      ? await (await import('./temporal/session.ts')).openSession(loop, mark, temporal, exchange)
      : undefined;
  await drive(loop, options, listener, mark, session).finally(() => session?.close());
}
