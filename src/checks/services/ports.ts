import { createServer, type Server } from 'node:net';
import { errorCode, InfraError, messageOf } from '../../system/errors.ts';

/** Ports come in blocks. They lie below those that systems hand out. */
const PORTS = { first: 20_000, perBlock: 100, blocks: 120 };

const firstOf = (block: number): number => PORTS.first + PORTS.perBlock * block;
const lastOf = (block: number): number => firstOf(block) + PORTS.perBlock - 1;

export function portsOfBlock(block: number): NodeJS.ProcessEnv {
  return { GOAL_LOOP_PORT: `${firstOf(block)}`, GOAL_LOOP_PORTS: `${firstOf(block)}-${lastOf(block)}` };
}

/** Undefined where another program has the port. */
export function listenOn(port: number, host = '127.0.0.1'): Promise<Server | undefined> {
  return new Promise((resolve, reject) => {
    const server = createServer({ allowHalfOpen: true }).unref();
    server.once('error', (error) => (errorCode(error) === 'EADDRINUSE' ? resolve(undefined) : reject(error)));
    server.listen(port, host, () => resolve(server));
  });
}

/** Under either address of `localhost`. A machine may lack one of them. */
export async function isTaken(port: number): Promise<boolean> {
  for (const host of ['127.0.0.1', '::1']) {
    const server = await listenOn(port, host).catch(() => null);
    if (server === undefined) return true;
    server?.close();
  }
  return false;
}

export interface Reservation {
  block: number;
  /** Listens on the block's last port. That keeps other workspaces and other loops out, and ends with this process. */
  guard: Server;
  guardPort: number;
}

/** A block that nobody listens in, since a check must not reach a server that runs other code. */
export async function reservePorts(wanted: number): Promise<Reservation> {
  const others = Array.from({ length: PORTS.blocks }, (_, index) => PORTS.blocks - index);
  for (const block of [wanted, ...others]) {
    const guard = await listenOn(lastOf(block)).catch((error) => {
      throw new InfraError(`The services cannot have a port here (${messageOf(error)}). Allow local ports.`);
    });
    if (!guard) continue;
    const ports = Array.from({ length: PORTS.perBlock - 1 }, (_, index) => firstOf(block) + index);
    if (!(await Promise.all(ports.map(isTaken))).includes(true)) return { block, guard, guardPort: lastOf(block) };
    guard.close();
  }
  throw new InfraError(`No ports from ${PORTS.first} up are free for the services. End what listens there.`);
}
