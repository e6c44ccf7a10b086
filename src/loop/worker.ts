import { delimiter, join } from 'node:path';
import type { Pin } from '../anchor/settings.ts';
import type { CheckContext } from '../checks/command.ts';
import { CheckResults } from '../checks/results.ts';
import type { TestRun } from '../checks/test-report.ts';
import type { Finding } from '../discovery/finding.ts';
import type { WorkspaceRef } from '../ledger/entries.ts';
import { InfraError } from '../system/errors.ts';
import { readIfPresent, writeAtomic } from '../system/files.ts';
import { selfCommand } from '../system/installation.ts';
import { findRepository } from '../system/repository.ts';
import { shellWord } from '../system/text.ts';
import { GitWorkspace } from '../workspace/git-workspace.ts';
import { PlainWorkspace } from '../workspace/plain-workspace.ts';
import type { TreeStatus, Workspace } from '../workspace/workspace.ts';
import type { Loop } from './loop.ts';

/** What one process knows of the branch's tip. Its workers share it, and a wait wipes it. */
export interface Memory {
  /** `early` names the commands that ran before the commit was made. */
  checks?: { commit: string; pin: Pin; results: Map<string, TestRun>; early: string[] };
  /** The files as the last landing left them, worked out and not looked at. It is used once. */
  landed?: TreeStatus;
  /** `stale` names the files that have changed since they were read. */
  markers?: { commit: string; pin: Pin; findings: Finding[]; stale: string[] };
}

export interface WorkerOptions {
  id?: number;
  ref?: WorkspaceRef;
  memory?: Memory;
  /** Aborting it ends the check that is running, and the cycle counts as interrupted. */
  signal?: AbortSignal;
  /** For the checks and the agent, besides the loop's own variables. */
  env?: NodeJS.ProcessEnv;
  onCheck?: (command: string) => void;
}

/** One pair of hands: a claim, a working tree, and a private folder. */
export interface Worker extends WorkerOptions {
  id: number;
  ref: WorkspaceRef;
  memory: Memory;
  env: NodeJS.ProcessEnv;
  claim: string;
  store: string;
  workspace: Workspace;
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

export function makeWorker(loop: Loop, options: WorkerOptions = {}): Worker {
  const { id = 1, ref = { kind: 'checkout' }, memory = {}, signal } = options;
  const { project, anchor } = loop;
  const store = workerStore(loop, id, ref);
  const repository = ref.path ? findRepository(ref.path) : loop.repository;
  if (ref.path && repository?.root !== ref.path)
    throw new InfraError(`The worktree ${ref.path} is gone. Run the same command again.`);
  const commitLimits = (): { timeoutMs: number; signal: AbortSignal | undefined } => ({
    timeoutMs: loop.ledger.read().pin.settings.checkTimeoutMs,
    signal,
  });
  const workspace = repository
    ? new GitWorkspace({
        repository,
        project,
        anchor,
        store,
        commitLimits,
        notice: (message) => loop.ledger.append({ type: 'noticed', message }),
      })
    : new PlainWorkspace(loop.root, anchor, store);
  return {
    ...options,
    id,
    ref,
    memory,
    store,
    workspace,
    claim: claimOf(loop, id),
    env: { ...loopEnv(loop), ...options.env },
  };
}

export function checkContext({ workspace: { root }, env, signal }: Worker, { settings }: Pin): CheckContext {
  return { root, cwd: join(root, settings.dir), env, timeoutMs: settings.checkTimeoutMs, signal };
}

export function freshReadings(worker: Worker, pin: Pin): CheckResults {
  return new CheckResults(pin, checkContext(worker, pin), worker.onCheck);
}

/** The results that the last turn left for this commit, or a clean sheet that later callers will share. */
export function readingsAt(worker: Worker, pin: Pin, commit: string): CheckResults {
  const { memory } = worker;
  if (memory.checks?.commit !== commit || memory.checks.pin !== pin)
    memory.checks = { commit, pin, results: new Map(), early: [] };
  return new CheckResults(pin, checkContext(worker, pin), worker.onCheck, memory.checks.results);
}
