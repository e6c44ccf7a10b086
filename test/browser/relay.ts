import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/** A cable to a test's server, which can be pulled. A browser's offline mode leaves open connections alone. */
export async function relay(target: URL) {
  const sockets: Socket[] = [];
  let plugged = true;
  const server = createServer((near) => {
    if (!plugged) return near.destroy();
    const far = connect(Number(target.port), '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ])
      sockets.push(from.on('error', () => to.destroy()).pipe(to));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = new URL(target);
  url.port = String((server.address() as AddressInfo).port);
  function pull() {
    plugged = false;
    for (const socket of sockets) socket.destroy();
  }
  onTestFinished(() => {
    pull();
    server.close();
  });
  return {
    url,
    pull,
    plug() {
      plugged = true;
    },
  };
}
