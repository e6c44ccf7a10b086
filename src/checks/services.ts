import { createServer, type Server } from 'node:net';
import type { Service } from '../anchor/settings.ts';
import { runInside } from '../sandbox/run.ts';
import { formatDuration, sleep } from '../system/duration.ts';
import { InfraError, Interrupted } from '../system/errors.ts';
import { endProcessTree, MARKS, newMark } from '../system/process-tree.ts';
import { Tail } from '../system/tail.ts';
import { clipStart, codeSpan, oneLine, plain } from '../system/text.ts';
import { type CheckContext, runCommand } from './command.ts';

/** Names the working tree whose services are up, so that a command which is run there starts no second set. */
const RUNNING_FOR = 'GOAL_LOOP_SERVICES';
const READY_WITHIN_MS = 3 * 60_000;
const ASK_EVERY_MS = 100;

/** Ports come in blocks. They lie below those that systems hand out. */
const PORTS = { first: 20_000, perBlock: 100, blocks: 120, probed: 10 };

export function portsOfBlock(block: number): NodeJS.ProcessEnv {
  const first = PORTS.first + PORTS.perBlock * block;
  return { GOAL_LOOP_PORT: `${first}`, GOAL_LOOP_PORTS: `${first}-${first + PORTS.perBlock - 1}` };
}

function listenOn(port: number): Promise<Server | undefined> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy()).unref();
    server.once('error', () => resolve(undefined)).listen(port, '127.0.0.1', () => resolve(server));
  });
}

const close = (server: Server | undefined): Promise<unknown> =>
  new Promise((resolve) => (server ? server.close(resolve) : resolve(undefined)));

/**
 * A block that nobody listens in, since a check must not reach a server that runs other code. Listening on its last
 * port keeps other workspaces and other loops out of it, and ends with this process.
 */
async function reservePorts(wanted: number): Promise<{ block: number; guard: Server }> {
  const others = Array.from({ length: PORTS.blocks }, (_, index) => PORTS.blocks - index);
  for (const block of [wanted, ...others]) {
    const first = PORTS.first + PORTS.perBlock * block;
    const guard = await listenOn(first + PORTS.perBlock - 1);
    if (!guard) continue;
    const probes = await Promise.all(Array.from({ length: PORTS.probed }, (_, index) => listenOn(first + index)));
    await Promise.all(probes.map(close));
    if (probes.every(Boolean)) return { block, guard };
    await close(guard);
  }
  throw new InfraError(`No ports from ${PORTS.first} up are free for the services. End what listens there.`);
}

/** Starts one service, and waits until it is ready. Returns what went wrong, if anything did. */
async function bringUp(
  { start, ready }: Service,
  context: CheckContext,
  over: AbortSignal,
): Promise<string | undefined> {
  const { cwd, env, signal } = context;
  const output = new Tail(4000);
  let exitCode: number | undefined;
  // `start` may stay in the foreground, or leave a daemon behind and exit with 0.
  runInside(context.sandbox?.(), '/bin/sh', ['-c', start], {
    ...{ cwd, env, signal: over, leaveChildren: true, keepBytes: 1 },
    onOutput: (chunk) => output.push(chunk),
  }).then(
    (result) => {
      exitCode = result.exitCode;
    },
    () => {
      exitCode = 126;
    },
  );
  const withinMs = context.timeoutMs || READY_WITHIN_MS;
  for (const deadline = Date.now() + withinMs; ; await sleep(ASK_EVERY_MS, signal)) {
    const asked = await runCommand(ready, { ...context, timeoutMs: Math.max(1000, deadline - Date.now()) });
    if (signal?.aborted) throw new Interrupted();
    if (asked.passed && !exitCode) return undefined;
    if (!exitCode && Date.now() < deadline) continue;
    const how = exitCode
      ? `exited with ${exitCode}`
      : `was not ready within ${formatDuration(withinMs)}, going by ${codeSpan(oneLine(ready))}`;
    const last = plain(output.text()).trim() || clipStart(asked.output.trim(), 1500) || '(It printed nothing.)';
    return `The service ${codeSpan(oneLine(start))} ${how}. Its last output:\n${last}`;
  }
}

export interface RunningServices {
  /** For all that is to reach them. */
  env: NodeJS.ProcessEnv;
  /** Set where one did not come up. */
  problem?: string | undefined;
}

/** Runs work with the services up, started in order from the files of the context's tree, and then ends them. */
export async function withServices<T>(
  services: Service[],
  context: CheckContext,
  work: (running: RunningServices) => Promise<T>,
): Promise<T> {
  if (services.length === 0) return work({ env: {} });
  if (process.env[RUNNING_FOR] === context.root)
    return work({ env: { GOAL_LOOP_PORT: process.env.GOAL_LOOP_PORT, GOAL_LOOP_PORTS: process.env.GOAL_LOOP_PORTS } });
  const { block, guard } = await reservePorts(Number(context.env.GOAL_LOOP_WORKER ?? 1));
  const env = { ...portsOfBlock(block), [RUNNING_FOR]: context.root };
  const [mark, over] = [newMark(), new AbortController()];
  const marks = [{ ...process.env, ...context.env }[MARKS], mark].filter(Boolean).join(':');
  try {
    let problem: string | undefined;
    for (const service of services)
      problem ??= await bringUp(service, { ...context, env: { ...context.env, ...env, [MARKS]: marks } }, over.signal);
    return await work({ env, problem });
  } finally {
    await endProcessTree({ mark });
    over.abort();
    await close(guard);
  }
}
