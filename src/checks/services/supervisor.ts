import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { constants, createServer } from 'node:http2';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Duplex, pipeline } from 'node:stream';
import type { Service } from '../../config/settings.ts';
import { listeningPorts } from '../../workspace/sandbox/loopback.ts';
import { runCommand } from '../command.ts';
import { RunningService } from './service.ts';

/*
 * The process that has one workspace's services. It ends them when its input ends, and so also when goal-loop is killed.
 * Under `--sandbox` it holds one sandbox open for all of them. On Linux that has a network of its own, so the
 * connections to them come through this process's input and output, as the streams of an HTTP/2 session.
 */

export interface ServicePlan {
  /** Run first, since a service may serve what they make. One that fails is for the checks to report. */
  builds: string[];
  list: Service[];
}

export interface SupervisorOrder extends ServicePlan {
  /** For each build, and for each service to get ready. */
  withinMs: number;
}

/** The answer to a GET. */
export interface Readiness {
  problem?: string | undefined;
  /** Those that the services have opened. Linux only. */
  ports: number[];
}

async function bringUpAll(
  { builds, withinMs }: SupervisorOrder,
  services: RunningService[],
  signal: AbortSignal,
): Promise<Readiness> {
  const [cwd, before] = [process.cwd(), listeningPorts()];
  for (const build of builds) await runCommand(build, { root: cwd, cwd, env: {}, timeoutMs: withinMs, signal });
  let problem: string | undefined;
  for (const service of services) if (!signal.aborted) problem ??= await service.bringUp(withinMs, signal);
  return { problem, ports: [...new Set(listeningPorts())].filter((port) => !before.includes(port)) };
}

/** Answers a GET once the services are up, and joins a CONNECT to the port that it names. */
function serveOnStandardStreams(readiness: Promise<Readiness>): void {
  const server = createServer().on('stream', async (stream, headers) => {
    stream.on('error', () => {});
    if (headers[':method'] !== constants.HTTP2_METHOD_CONNECT) {
      const answer = JSON.stringify(await readiness);
      if (stream.destroyed) return;
      stream.respond();
      stream.end(answer);
      return;
    }
    const port = Number(headers[':authority']?.split(':')[1]);
    stream.respond();
    pipeline(stream, connect({ host: 'localhost', port, allowHalfOpen: true }), stream, () => {});
  });
  const link = Duplex.from({ readable: process.stdin, writable: process.stdout });
  server.emit(
    'connection',
    link.on('error', () => {}),
  );
}

export async function runSupervisor([written = '']: string[]): Promise<number> {
  // Agents end their development servers by the name `node`.
  process.title = 'goal-loop';
  const order: SupervisorOrder = JSON.parse(written);
  const over = new AbortController();
  const ended = once(over.signal, 'abort');
  process.on('SIGTERM', () => over.abort());
  process.stdin.on('close', () => over.abort());
  for (const output of [process.stdout, process.stderr]) output.on('error', () => over.abort());

  const logs = realpathSync(mkdtempSync(join(tmpdir(), 'goal-loop-services-')));
  const services = order.list.map((service) => new RunningService(service, logs));
  try {
    const readiness = bringUpAll(order, services, over.signal);
    serveOnStandardStreams(readiness);
    const [{ problem }] = await Promise.all([readiness, ended]);
    // The sandbox tells some of what it has blocked from what was printed.
    if (problem) process.stderr.write(`${problem}\n`);
    return 0;
  } finally {
    // A server goes before the database that it uses.
    for (const service of services.toReversed()) await service.end();
    rmSync(logs, { recursive: true, force: true });
    process.stdin.destroy();
  }
}
