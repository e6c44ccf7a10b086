import type { ClientHttp2Session } from 'node:http2';
import { connect } from 'node:http2';
import type { Server } from 'node:net';
import { Duplex, PassThrough, pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { InfraError } from '../../system/errors.ts';
import { selfCommand } from '../../system/installation.ts';
import { maskValues } from '../../system/secrets.ts';
import { oneLine } from '../../system/text.ts';
import { runInside } from '../../workspace/sandbox/run.ts';
import type { CheckContext } from '../command.ts';
import { listenOn } from './ports.ts';
import type { Readiness, ServicePlan, SupervisorOrder } from './supervisor.ts';

const READY_WITHIN_MS = 3 * 60_000;
/** For the supervisor to end the services by itself. */
const ENDS_WITHIN_MS = 15_000;

export interface StartedServices {
  /** Set where one did not come up. */
  problem: string | undefined;
  /** The ports of this machine that lead into the services' sandbox. */
  published: number[];
  end(): Promise<void>;
}

async function publish(port: number, session: ClientHttp2Session): Promise<Server | undefined> {
  return (await listenOn(port))?.on('connection', (socket) => {
    if (session.destroyed) return void socket.destroy();
    pipeline(socket, session.request({ ':method': 'CONNECT', ':authority': `localhost:${port}` }), socket, () => {});
  });
}

/** Starts a supervisor in the context's folder and sandbox, and waits until its services are up, or one has failed. */
export async function startServices(plan: ServicePlan, context: CheckContext): Promise<StartedServices> {
  const { cwd, env, signal, timeoutMs } = context;
  const order: SupervisorOrder = { ...plan, withinMs: timeoutMs || READY_WITHIN_MS };
  const [sandbox, overdue] = [context.sandbox?.(), new AbortController()];
  const [input, output] = [new PassThrough(), new PassThrough()];
  const [node, ...self] = selfCommand();
  const running = runInside(sandbox, node, [...self, '--with-services', JSON.stringify(order)], {
    ...{ cwd, env, input, signal: overdue.signal, keepBytes: 16 << 10 },
    onOutput: (chunk, stream) => stream === 'stdout' && !output.destroyed && output.write(chunk),
  });
  const link = Duplex.from({ readable: output, writable: input }).on('error', () => {});
  const session = connect('http://localhost', { createConnection: () => link }).on('error', () => {});
  const servers = new Map<number, Server | undefined>();
  const end = async (): Promise<void> => {
    for (const server of servers.values()) server?.close();
    const timer = setTimeout(() => overdue.abort(), ENDS_WITHIN_MS);
    input.end();
    await running.finally(() => {
      clearTimeout(timer);
      session.destroy();
    });
  };

  const answer = text(session.request({ ':path': '/' }, { signal })).catch(() => '');
  const written = await Promise.race([answer, running.then(() => '')]);
  if (!written || signal?.aborted) {
    await end();
    // What was to run beside them meets the signal by itself.
    if (signal?.aborted) return { problem: undefined, published: [], end };
    throw new InfraError(`The services could not be started in ${cwd}: ${oneLine((await running).stderr, 600)}`);
  }
  const { problem, ports }: Readiness = JSON.parse(written);
  if (sandbox) for (const port of ports) servers.set(port, await publish(port, session).catch(() => undefined));
  const published = [...servers].flatMap(([port, server]) => (server ? port : []));
  return { problem: problem && maskValues(problem), published, end };
}
