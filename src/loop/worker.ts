import { delimiter, join } from 'node:path';
import type { Reviewer } from '../agents/reviewer.ts';
import type { Pin, Settings } from '../anchor/settings.ts';
import type { CheckContext } from '../checks/command.ts';
import { Timings } from '../checks/progress.ts';
import type { Knowledge } from '../checks/results.ts';
import { CheckResults } from '../checks/results.ts';
import type { RunChecks } from '../checks/run-checks.ts';
import type { TestRun } from '../checks/test-report.ts';
import type { WorkspaceRef } from '../ledger/entries.ts';
import type { Sandbox } from '../sandbox/rules.ts';
import { InfraError } from '../system/errors.ts';
import { readIfPresent, writeAtomic } from '../system/files.ts';
import { selfCommand } from '../system/installation.ts';
import { findRepository } from '../system/repository.ts';
import { shellWord } from '../system/text.ts';
import type { CommitLimits } from '../workspace/commit/committer.ts';
import { GitWorkspace } from '../workspace/git-workspace.ts';
import { notingTime } from '../workspace/patched-dependencies.ts';
import { PlainWorkspace } from '../workspace/plain-workspace.ts';
import { withOverlay } from '../workspace/swap.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { CheckCache } from './check-cache.ts';
import type { CheckSlots } from './check-slots.ts';
import { type Executor, THIS_MACHINE } from './executor.ts';
import type { Loop } from './loop.ts';
import { sandboxOf } from './sandbox.ts';
import { withPricedTurns } from './turn-cost.ts';

export interface WorkerOptions {
  id?: number;
  ref?: WorkspaceRef;
  cache?: CheckCache;
  executor?: Executor | undefined;
  /** The result of a command that need not be run. */
  answer?: (command: string) => TestRun | undefined;
  /** Absent where no other worker runs checks. */
  slots?: CheckSlots | undefined;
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
  executor: Executor;
  env: NodeJS.ProcessEnv;
  claim: string;
  store: string;
  workspace: Workspace;
  runChecks: RunChecks;
  sandbox(): Sandbox | undefined;
}

export function claimOf({ project }: Loop, worker: number): string {
  return worker === 1 ? `loop-${project}` : `loop-${project}-${worker}`;
}

export function isLoopsClaim({ project }: Loop, claim: string | undefined): boolean {
  return claim?.startsWith(`loop-${project}`) === true && /^(-\d+)?$/.test(claim.slice(`loop-${project}`.length));
}

export function workerStore(loop: Loop, id: number, ref: WorkspaceRef): string {
  return join(loop.store, 'workers', ref.kind === 'checkout' ? 'checkout' : String(id));
}

/** The loop's variables, and a PATH on which `goal-loop` is this very one. */
export function loopEnv({ store, project, anchor }: Loop): NodeJS.ProcessEnv {
  const [bin, script] = [join(store, 'bin'), `#!/bin/sh\nexec ${selfCommand().map(shellWord).join(' ')} "$@"\n`];
  if (readIfPresent(join(bin, 'goal-loop')) !== script) writeAtomic(join(bin, 'goal-loop'), script, 0o755);
  return { GOAL_LOOP_PROJECT: project, GOAL_LOOP_ANCHOR: anchor, PATH: `${bin}${delimiter}${process.env.PATH ?? ''}` };
}

/** So that tests which run at once need not share a port or a database. The ports lie below those that systems hand out. */
function workerEnv(id: number): NodeJS.ProcessEnv {
  const first = 20_000 + 100 * id;
  return { GOAL_LOOP_WORKER: `${id}`, GOAL_LOOP_PORT: `${first}`, GOAL_LOOP_PORTS: `${first}-${first + 99}` };
}

export function makeWorker(loop: Loop, options: WorkerOptions = {}): Worker {
  const { id = 1, ref = { kind: 'checkout' }, cache = new CheckCache(), signal, onCheck } = options;
  const executor = withPricedTurns(loop, options.executor ?? THIS_MACHINE);
  const { project, anchor } = loop;
  const store = workerStore(loop, id, ref);
  const repository = ref.path ? findRepository(ref.path) : loop.repository;
  if (ref.path && repository?.root !== ref.path)
    throw new InfraError(`The worktree ${ref.path} is gone. Run the same command again.`);
  const sandbox = (): Sandbox | undefined => sandboxOf(loop, ref.path ?? loop.root);
  const commitLimits = (): CommitLimits => ({
    sandbox: sandbox(),
    timeoutMs: loop.ledger.read().pin.settings.checkTimeoutMs,
    signal,
  });
  const workspace = repository
    ? new GitWorkspace({
        repository,
        project,
        checkout: loop.root,
        anchor,
        store,
        commitLimits,
        marksAgent: () => loop.ledger.read().run?.driver.kind !== 'chat',
        notice: (message) => loop.ledger.append({ type: 'noticed', message }),
      })
    : new PlainWorkspace(loop.root, anchor, store);
  const env = { ...loopEnv(loop), ...workerEnv(id), ...options.env };
  const inTree = executor.checksIn({
    root: workspace.root,
    env,
    signal,
    sandbox,
    onCheck,
    timings: new Timings(loop.store),
  });
  const overlaid: RunChecks = (request) =>
    withOverlay(workspace.root, swapJournal(store), request.overlay ?? [], () =>
      notingTime(store, () => inTree(request)),
    );
  const runChecks: RunChecks = async (request) => {
    const answers = request.commands.flatMap(({ command }) => options.answer?.(command) ?? []);
    if (answers.length === request.commands.length) return answers;
    return options.slots?.use(() => overlaid(request)) ?? overlaid(request);
  };
  return { ...options, id, ref, cache, executor, store, workspace, env, runChecks, sandbox, claim: claimOf(loop, id) };
}

export function checkContext({ workspace: { root }, env, signal, sandbox }: Worker, { settings }: Pin): CheckContext {
  return { root, cwd: join(root, settings.dir), env, timeoutMs: settings.checkTimeoutMs, signal, sandbox };
}

/** Results that nobody else shares. */
export function freshResults(worker: Worker, pin: Pin, tree?: string, knowledge?: Knowledge): CheckResults {
  return new CheckResults(pin, worker.runChecks, { tree }, knowledge);
}

/** The results for a commit that the worker's tree is on, shared through the cache. */
export async function resultsAt(worker: Worker, pin: Pin, commit: string): Promise<CheckResults> {
  const tree = await worker.workspace.treeOf(commit);
  return new CheckResults(pin, worker.runChecks, { tree }, worker.cache.knowledgeOf(tree, pin));
}

export function swapJournal(store: string): string {
  return join(store, 'swap.json');
}

/** Where a worker notes what the open cycle's turn has used so far. */
export function spendFile(store: string): string {
  return join(store, 'spend.json');
}

/** Holds the `setup` command that a worktree has had. */
export function setupMarker(store: string): string {
  return join(store, 'set-up');
}
