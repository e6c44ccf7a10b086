import { randomBytes } from 'node:crypto';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { verifyIsPerson } from '../../app/person.ts';
import { errorCode, Refusal } from '../../system/errors.ts';
import { makeApp } from './app.ts';
import { Loops } from './loops.ts';
import { Watcher } from './watcher.ts';

export interface ServerOptions {
  cwd: string;
  /** 0 picks a free one. Absent: the default, or a free one where that is taken. */
  port?: number | undefined;
  /** A loop to show first, also where it cannot be found from `cwd`. */
  anchorDir?: string | undefined;
}

export interface RunningServer {
  /** With the token. */
  url: string;
  close(): Promise<void>;
}

const DEFAULT_PORT = 4665;
const DRAIN_MS = 1000;

async function listen(server: Server, port: number | undefined): Promise<number> {
  try {
    await new Promise<void>((resolve, reject) => {
      server.once('error', reject).listen(port ?? DEFAULT_PORT, '127.0.0.1', resolve);
    });
    return (server.address() as AddressInfo).port;
  } catch (error) {
    const problem = { EADDRINUSE: 'is in use', EACCES: 'is not allowed' }[errorCode(error) ?? ''];
    if (!problem) throw error;
    if (port === undefined) return listen(server, 0);
    throw new Refusal(`Port ${port} ${problem}. Give another with --port, or --port 0 for any free one.`);
  }
}

/** Lets answers that are under way arrive, such as that to the stop which ends a `run --serve`. */
async function drain(server: Server): Promise<void> {
  const deadline = Date.now() + DRAIN_MS;
  const timer = setInterval(
    () => (Date.now() < deadline ? server.closeIdleConnections() : server.closeAllConnections()),
    20,
  );
  await new Promise((resolve) => server.close(resolve));
  clearInterval(timer);
}

/** Serves the dashboard and its API on loopback. */
export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const token = randomBytes(24).toString('hex');
  const loops = new Loops(options.cwd, options.anchorDir);
  // The token grants all that is the person's to do, in every loop.
  for (const loop of loops.all()) verifyIsPerson(loop, 'Starting the server');
  const closing = new AbortController();
  const watcher = new Watcher(loops);
  const app = makeApp({ token, loops, watcher, closing: closing.signal });
  // A runner may share this process, and its Request and Response must stay Node's own.
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  const port = await listen(server, options.port);
  return {
    url: `http://127.0.0.1:${port}/?token=${token}`,
    async close() {
      closing.abort();
      await drain(server);
      await watcher.close();
    },
  };
}
