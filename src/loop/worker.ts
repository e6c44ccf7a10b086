import { delimiter, join } from 'node:path';
import type { LimitFunction } from 'p-limit';
import type { Reviewer } from '../agents/reviewer.ts';
import type { CheckContext } from '../checks/command.ts';
import { Timings } from '../checks/progress.ts';
import type { Knowledge } from '../checks/results.ts';
import { CheckResults } from '../checks/results.ts';
import type { RunChecks, Version } from '../checks/run-checks.ts';
import { checksIn } from '../checks/run-checks.ts';
import { portsOfBlock } from '../checks/services/ports.ts';
import type { TestRun } from '../checks/test-report.ts';
import type { FrozenSettings, Settings } from '../config/settings.ts';
import type { CommitLimits } from '../git/commit/committer.ts';
import type { WorkspaceRef } from '../state/entries.ts';
import type { LoopState } from '../state/state.ts';
import { openCycles } from '../state/state.ts';
import { inStore, inWorkerStore } from '../state/store.ts';
import { readIfPresent, writeAtomic } from '../system/files.ts';
import { selfCommand } from '../system/installation.ts';
import { LongLock } from '../system/lock.ts';
import { shellWord } from '../system/text.ts';
import { CheckoutWorkspace } from '../workspace/checkout-workspace.ts';
import { keptFolder, workspaceRoot } from '../workspace/copy/places.ts';
import type { ProjectCopy } from '../workspace/copy/project-copy.ts';
import { surveyCheckout } from '../workspace/copy/survey.ts';
import { notingTime } from '../workspace/patched-dependencies.ts';
import { PlainWorkspace } from '../workspace/plain-workspace.ts';
import { PrivateWorkspace } from '../workspace/private-workspace.ts';
import type { Sandbox } from '../workspace/sandbox/rules.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { CheckCache } from './check-cache.ts';
import type { VersionChecker } from './executor.ts';
import { type Executor, THIS_MACHINE } from './executor.ts';
import type { Loop } from './loop.ts';
import { notice, queueLock } from './loop.ts';
import { sandboxOf } from './sandbox.ts';
import { withPricedTurns } from './turn-cost.ts';
import { despiteOutages } from './wait-out.ts';
import { Workspaces } from './workspaces.ts';

export interface WorkerOptions {
  id?: number;
  ref?: WorkspaceRef;
  cache?: CheckCache;
  workspaces?: Workspaces;
  executor?: Executor | undefined;
  /** The result of a command that need not be run. */
  answer?: (command: string) => TestRun | undefined;
  /** Limits how many checks the workers run at once. Absent where no other worker runs any. */
  slots?: LimitFunction | undefined;
  /** Aborting it ends the check that is running, and the cycle counts as interrupted. */
  signal?: AbortSignal;
  /** For the checks and the agent, besides the loop's own variables. */
  env?: NodeJS.ProcessEnv;
  onCheck?: (command: string) => void;
  /** Who reviews under these settings. Absent where no agent may be called. */
  reviewerFor?: (settings: Settings) => Reviewer | undefined;
}

/** One agent at a time: a claim, a working tree, and a private folder. */
export interface Worker extends WorkerOptions {
  id: number;
  ref: WorkspaceRef;
  cache: CheckCache;
  workspaces: Workspaces;
  executor: Executor;
  env: NodeJS.ProcessEnv;
  claim: string;
  store: string;
  workspace: Workspace;
  /** Has the worker's workspace for checks. Absent outside git. */
  checker: VersionChecker | undefined;
  runChecks: RunChecks;
  queueLock: LongLock;
  sandbox(): Sandbox | undefined;
}

export function claimOf({ project }: Loop, worker: number): string {
  return worker === 1 ? `loop-${project}` : `loop-${project}-${worker}`;
}

export function isLoopsClaim({ project }: Loop, claim: string | undefined): boolean {
  return claim?.startsWith(`loop-${project}`) === true && /^(-\d+)?$/.test(claim.slice(`loop-${project}`.length));
}

export function workerStore(loop: Loop, id: number, ref: WorkspaceRef): string {
  return inStore(loop.store, 'workers', ref.kind === 'checkout' ? 'checkout' : String(id));
}

/** The loop's variables, and a PATH on which `goal-loop` is this very one. */
export function loopEnv({ store, project, anchor }: Loop): NodeJS.ProcessEnv {
  const [bin, script] = [inStore(store, 'bin'), `#!/bin/sh\nexec ${selfCommand().map(shellWord).join(' ')} "$@"\n`];
  if (readIfPresent(join(bin, 'goal-loop')) !== script) writeAtomic(join(bin, 'goal-loop'), script, 0o755);
  return { GOAL_LOOP_PROJECT: project, GOAL_LOOP_ANCHOR: anchor, PATH: `${bin}${delimiter}${process.env.PATH ?? ''}` };
}

/** So that tests which run at once need not share a port or a database. */
function workerEnv(id: number): NodeJS.ProcessEnv {
  return { GOAL_LOOP_WORKER: `${id}`, ...portsOfBlock(id) };
}

function workspaceOf(loop: Loop, worker: Pick<Worker, 'ref' | 'store' | 'workspaces' | 'env' | 'signal'>): Workspace {
  const { ref, store, workspaces, env, signal } = worker;
  const { project, anchor, root: checkout, repository, ledger } = loop;
  if (!repository) return new PlainWorkspace(checkout, anchor, store);
  const copy = ref.path ? workspaces.copyAt(ref.path) : undefined;
  const commitLimits = (): CommitLimits => ({
    sandbox: sandboxOf(loop, ref.path ?? checkout),
    timeoutMs: ledger.read().frozen.settings.checkTimeoutMs,
    signal,
    env: copy?.variables(env),
  });
  const place = { project, checkout, anchor, store, commitLimits, notice: (message: string) => notice(loop, message) };
  return copy
    ? new PrivateWorkspace(place, copy, keptFolder(checkout, project))
    : new CheckoutWorkspace({ ...place, repository }, () => ledger.read().run?.driver.kind !== 'chat');
}

/** Where the agent works in the checkout, its checks see all of the person's files, and so must a copy that stands in for it. */
function copyForChecks({ id, ref, workspaces }: Pick<Worker, 'id' | 'ref' | 'workspaces'>): ProjectCopy {
  const root = workspaces.rootOf(`checks-${id}`);
  if (ref.kind === 'private') return workspaces.copyAt(root);
  return workspaces.copyAt(root, () => surveyCheckout({ ...workspaces.surveyRequest(), withAllFiles: true }));
}

/**
 * Whether others may change the branch and the board while a check runs. They may not where it looks at the checkout,
 * where a score is being measured, or where a commit hook has had a step judged again in the middle of its landing.
 */
function mayShareQueue(state: LoopState, ref: WorkspaceRef): boolean {
  const isLanding = openCycles(state).some(({ verdict }) => verdict);
  return ref.kind === 'private' && !state.frozen.settings.score && !isLanding;
}

/** Runs checks on a version of the project, without the queue lock, and sits out a registry that is down. */
export function runningOn(
  loop: Loop,
  { ref, signal, queueLock }: Pick<Worker, 'ref' | 'signal' | 'queueLock'>,
  checker: VersionChecker,
): RunChecks {
  // The checkout has had whatever `setup` does, and a copy of it takes after that.
  const withoutSetup = ref.kind === 'checkout' && { setup: undefined };
  return (request) => {
    const version = request.version as Version;
    const check = (): Promise<TestRun[]> =>
      despiteOutages(loop, signal, () => checker.check({ ...request, ...withoutSetup, version }));
    return mayShareQueue(loop.ledger.read(), ref) ? queueLock.without(check) : check();
  };
}

export function makeWorker(loop: Loop, options: WorkerOptions = {}): Worker {
  const { id = 1, ref = { kind: 'checkout' }, cache = new CheckCache(), signal, onCheck } = options;
  const executor = withPricedTurns(loop, options.executor ?? THIS_MACHINE);
  const { workspaces = new Workspaces(loop) } = options;
  const store = workerStore(loop, id, ref);
  const env = { ...loopEnv(loop), ...workerEnv(id), ...options.env };
  const workspace = workspaceOf(loop, { ref, store, workspaces, env, signal });
  const sandbox = (): Sandbox | undefined => sandboxOf(loop, workspace.root);
  const place = { env, signal, onCheck, timings: new Timings(loop.store) };
  const copy = workspace.inGit ? copyForChecks({ id, ref, workspaces }) : undefined;
  const checker = copy && executor.checker(copy, { ...place, sandbox: () => sandboxOf(loop, copy.root) });
  const inPlace = checksIn({ ...place, root: workspace.root, sandbox });
  const lock = new LongLock(queueLock(loop));
  // In the checkout the files as they are get checked there, and never any others.
  const run: RunChecks = (request) =>
    checker && request.version && (ref.kind === 'private' || request.overlay?.length)
      ? runningOn(loop, { ref, signal, queueLock: lock }, checker)(request)
      : notingTime(store, () => inPlace(request));
  const runChecks: RunChecks = async (request) => {
    const answers = request.commands.flatMap(({ command }) => options.answer?.(command) ?? []);
    if (answers.length === request.commands.length) return answers;
    return options.slots?.(run, request) ?? run(request);
  };
  const claim = claimOf(loop, id);
  return {
    ...options,
    id,
    ref,
    cache,
    workspaces,
    executor,
    store,
    workspace,
    env,
    checker,
    runChecks,
    queueLock: lock,
    sandbox,
    claim,
  };
}

/** A worker in its private workspace, which is made when it first goes to the branch's tip. */
export function privateWorker(loop: Loop, options: WorkerOptions & { id: number }): Worker {
  const path = workspaceRoot(loop.root, loop.project, `agent-${options.id}`);
  return makeWorker(loop, { ...options, ref: { kind: 'private', path } });
}

export function checkContext(
  { workspace: { root }, env, signal, sandbox }: Worker,
  { settings }: FrozenSettings,
): CheckContext {
  return { root, cwd: join(root, settings.dir), env, timeoutMs: settings.checkTimeoutMs, signal, sandbox };
}

export async function versionAt({ workspace }: Worker, commit: string): Promise<Version> {
  return { commit, tree: await workspace.treeOf(commit) };
}

/** Results that nobody else shares. With no version, they are of the worker's files as they are. */
export function freshResults(
  worker: Worker,
  frozen: FrozenSettings,
  version?: Version,
  knowledge?: Knowledge,
): CheckResults {
  return new CheckResults(frozen, worker.runChecks, { version }, knowledge);
}

/** The results for the branch's tip, shared through the cache. The checkout must be on that commit. */
export async function resultsAt(worker: Worker, frozen: FrozenSettings, commit: string): Promise<CheckResults> {
  const version = await versionAt(worker, commit);
  return freshResults(worker, frozen, version, worker.cache.knowledgeOf(version.tree, frozen));
}

/** Where a worker notes what the open cycle's turn has used so far. */
export function spendFile(store: string): string {
  return inWorkerStore(store, 'spend');
}
