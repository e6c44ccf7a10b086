import { join } from 'node:path';
import type { Service } from '../config/settings.ts';
import type { Overlay } from '../workspace/copy/overlay.ts';
import { alsoOpening } from '../workspace/sandbox/rules.ts';
import { type CheckContext, runCommand } from './command.ts';
import { type Attempt, LastComparison, runUnharmed } from './listening.ts';
import { failingWithoutTests } from './no-tests.ts';
import { progressWords, type TestCounter, type Timings } from './progress.ts';
import { runTests } from './run-tests.ts';
import { withServices } from './services/with-services.ts';
import type { Choice, TestRun } from './test-report.ts';
import { notReady } from './test-report.ts';
import { isOverdue } from './time-limit.ts';

export interface CheckOrder extends Choice {
  command: string;
  readTests: boolean;
  /** It fails where it is seen to run no test. */
  mustRunTests?: boolean | undefined;
  /** A trial may well fail or hang, so it has a limit of its own, and is not compared with a plain run. */
  trial?: { limitMs?: number | undefined } | undefined;
}

/** The files to check: those of a commit, or of a step on top of it. */
export interface Version {
  commit: string;
  tree: string;
  /** Set for a step: the files that it adds. */
  added?: string[] | undefined;
}

/** Plain JSON, like the answer. */
export interface CheckRequest {
  /** Absent for whatever the working tree holds. */
  version?: Version | undefined;
  overlay?: Overlay | undefined;
  commands: CheckOrder[];
  dir: string;
  /** Absent: the limit follows the command's last time. */
  timeoutMs: number | undefined;
  junit: string[];
  services?: Service[] | undefined;
  /** What a workspace needs before any check: `setup` once, and the builds for each version. */
  setup?: { command: string; timeoutMs: number } | undefined;
  builds?: string[] | undefined;
}

export type RunChecks = (request: CheckRequest) => Promise<TestRun[]>;

export interface CheckPlace extends Pick<CheckContext, 'root' | 'env' | 'signal' | 'sandbox'> {
  /** Called with the command as it starts, and then each second with how far it is. */
  onCheck?: ((words: string) => void) | undefined;
  timings?: Timings | undefined;
  /** How many times the usual limit a check has here. */
  slowness?: number | undefined;
  /** Gives the command that runs here in the place of the one that the person wrote. */
  turn?: (command: string) => string;
}

const LOOK_EVERY_MS = 250;

/** Runs nothing, and so only shows whether the workspace and the services come up. */
export const NOTHING = ':';

async function runOnce(
  place: CheckPlace,
  { dir, timeoutMs, junit }: CheckRequest,
  order: CheckOrder,
  limitMs = Infinity,
): Promise<TestRun> {
  const { root, env, sandbox, onCheck, timings, slowness = 1 } = place;
  const { command, readTests, selection } = order;
  const limit = new AbortController();
  const started = Date.now();
  let counter: TestCounter | undefined;
  let [looks, finished, finishedAt] = [0, 0, 0];
  const look = (): void => {
    const [elapsedMs, lastMs, seen] = [Date.now() - started, timings?.lastMs(command), counter?.look()];
    if (seen && seen.finished > finished && elapsedMs < (timeoutMs ?? Infinity) * slowness)
      [finished, finishedAt] = [seen.finished, elapsedMs];
    if (++looks % 4 === 0) onCheck?.(progressWords(command, elapsedMs, selection ? undefined : lastMs, finished));
    if (!timeoutMs && isOverdue({ elapsedMs: elapsedMs / slowness, lastMs, quietMs: seen?.quietMs })) limit.abort();
    if (elapsedMs > limitMs) limit.abort();
  };
  const abort = (): void => limit.abort();
  place.signal?.addEventListener('abort', abort);
  if (place.signal?.aborted) abort();
  const timer = setInterval(look, LOOK_EVERY_MS);
  onCheck?.(command === NOTHING ? 'that the workspace is ready' : command);
  try {
    const context = {
      root,
      cwd: join(root, dir),
      env,
      sandbox,
      timeoutMs: (timeoutMs ?? 0) * slowness,
      signal: limit.signal,
    };
    const onStart = (own: TestCounter): void => {
      counter = own;
    };
    const turned = place.turn?.(command) ?? command;
    const ran = readTests
      ? await runTests(turned, context, { ...order, junit, onStart })
      : { result: await runCommand(turned, context) };
    const run = { ...ran, result: { ...ran.result, command } };
    const { ending, durationMs } = run.result;
    if (ending === 'exited' && !selection && !order.trial) timings?.note(command, durationMs);
    if (ending === 'aborted' && !place.signal?.aborted) return { ...run, result: { ...run.result, ending: 'timeout' } };
    return ending === 'timeout' && finishedAt > (context.timeoutMs * 2) / 3 ? { ...run, wasBusy: true } : run;
  } finally {
    clearInterval(timer);
    place.signal?.removeEventListener('abort', abort);
  }
}

async function runOne(place: CheckPlace, request: CheckRequest, order: CheckOrder): Promise<TestRun> {
  if (!order.readTests || order.trial) return runOnce(place, request, order, order.trial?.limitMs);
  const attempt: Attempt = ({ listens, limitMs }) =>
    runOnce(place, request, listens ? order : { command: order.command, readTests: false }, limitMs);
  const notes = new LastComparison(place.timings?.store, order.command);
  const run = await runUnharmed(attempt, notes, order.selection !== undefined);
  return order.mustRunTests ? failingWithoutTests(run) : run;
}

/** Runs checks in a working tree, which must hold the request's files already. */
export function checksIn(place: CheckPlace): RunChecks {
  const { turn = (command) => command } = place;
  return async (request) => {
    const { commands, dir, timeoutMs = 0, services = [] } = request;
    if (commands.length === 0) return [];
    const list = services.map(({ start, ready }) => ({ start: turn(start), ready: turn(ready) }));
    const context = { ...place, cwd: join(place.root, dir), timeoutMs };
    return withServices({ builds: [], list }, context, async ({ env, opened, problem }) => {
      if (problem) return commands.map(({ command }) => notReady(command, problem));
      const sandbox: CheckPlace['sandbox'] = () => alsoOpening(place.sandbox?.(), opened);
      const beside = { ...place, env: { ...place.env, ...env }, sandbox };
      const runs: TestRun[] = [];
      for (const order of commands) runs.push(await runOne(beside, request, order));
      return runs;
    });
  };
}
