import { Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import { Feed } from '../feed.ts';
import { maskedJson } from '../json.ts';
import type { Loops } from '../loops.ts';
import type { Watcher } from '../watcher.ts';

/** Some clients give up on a connection that stays silent. */
const KEEP_ALIVE_MS = 20_000;

/** Server-sent events. Each connection starts with everything, so one that was lost catches up by opening anew. */
export function streamRoutes(loops: Loops, watcher: Watcher): Hono {
  return new Hono().get('/stream', (c) =>
    streamSSE(c, async (stream) => {
      const feed = new Feed(loops, c.req.query('project'));
      let due = true;
      let wake = (): void => {};
      const stopListening = watcher.listen(() => {
        due = true;
        wake();
      });
      const keepAlive = setInterval(() => stream.write(':\n\n'), KEEP_ALIVE_MS).unref();
      stream.onAbort(() => wake());
      try {
        while (!stream.aborted) {
          if (!due) await new Promise<void>((resolve) => (wake = resolve));
          if (stream.aborted) return;
          due = false;
          const update = await feed.next();
          if (Object.keys(update).length > 0) await stream.writeSSE({ data: maskedJson(update) });
        }
      } finally {
        clearInterval(keepAlive);
        stopListening();
      }
    }),
  );
}
