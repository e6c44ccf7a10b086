import { connect, type Socket } from 'node:net';
import { newMark } from '../../system/process-tree.ts';
import type { Reservation } from './ports.ts';

/*
 * An agent may call `goal-loop check` or `verify` in its turn. The turn's services run the code from before its edits, and
 * hold the data folder that a second set would need. So the command has them paused while its own run. It asks on the
 * port that guards their block: it sends a password, gets a byte once they have ended, sends one when it is done, and
 * is hung up on once they are back.
 */

/** Has that port and the password, for all that runs beside some services. */
const OUTER = 'GOAL_LOOP_SERVICES';

/** The next that the other side sends, or nothing once it has gone. */
function nextFrom(socket: Socket): Promise<string> {
  return new Promise((resolve) => {
    if (socket.readableEnded || socket.destroyed) resolve('');
    socket.once('data', (chunk) => resolve(chunk.toString()));
    for (const event of ['end', 'close']) socket.once(event, () => resolve(''));
  });
}

export async function withOuterServicesPaused<T>(work: () => Promise<T>): Promise<T> {
  const [port, password] = process.env[OUTER]?.split(' ') ?? [];
  if (!password) return work();
  const socket = connect(Number(port), '127.0.0.1').on('error', () => {});
  socket.write(password);
  await nextFrom(socket);
  try {
    return await work();
  } finally {
    socket.write('.');
    await nextFrom(socket);
    socket.destroy();
  }
}

/** Serves one pause at a time. After `close`, which frees the block, neither action is called. */
export function allowPauses(
  { guard, guardPort }: Reservation,
  actions: { pause(): Promise<void>; resume(): Promise<void> },
): { env: NodeJS.ProcessEnv; close(): Promise<void> } {
  const password = newMark();
  const sockets = new Set<Socket>();
  let queue = Promise.resolve();
  const serve = async (socket: Socket): Promise<void> => {
    if (socket.destroyed) return;
    await actions.pause();
    socket.write('.');
    await nextFrom(socket);
    if (guard.listening) await actions.resume();
  };
  guard.on('connection', async (socket) => {
    sockets.add(socket.on('error', () => {}));
    if ((await nextFrom(socket)) !== password) return void socket.destroy();
    // Services that do not come back are no reason to end the turn.
    queue = queue.then(() => serve(socket).catch(() => {})).then(() => void socket.destroy());
  });
  return {
    env: { [OUTER]: `${guardPort} ${password}` },
    close(): Promise<void> {
      guard.close();
      for (const socket of sockets) socket.destroy();
      return queue;
    },
  };
}
