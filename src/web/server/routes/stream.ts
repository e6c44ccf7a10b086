import { setMaxListeners } from 'node:events';
import { Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import { Feed } from '../feed.ts';
import { maskedJson } from '../json.ts';
import type { Loops } from '../loops.ts';
import type { Watcher } from '../watcher.ts';

/** Some clients give up on a connection that stays silent. */
const KEEP_ALIVE_MS = 20_000;
/** For a client that wants to tell a server that hangs from one with nothing to say. */
const BEAT_MS = 3000;

/** Server-sent events. Each connection starts with everything, so one that was lost catches up by opening anew. */
export function streamRoutes(loops: Loops, watcher: Watcher, closing: AbortSignal): Hono {
  // One listener for each open page is no leak.
  setMaxListeners(0, closing);
  return new Hono().get('/stream', (c) =>
    streamSSE(c, async (stream) => {
      const feed = new Feed(loops, c.req.query('project'));
      let wake = (): void => {};
      const onChange = (): void => wake();
      const stopListening = watcher.listen(onChange);
      const beats = c.req.query('beat') !== undefined;
      const keepAlive = (
        beats ? setInterval(onChange, BEAT_MS) : setInterval(() => stream.write(':\n\n'), KEEP_ALIVE_MS)
      ).unref();
      stream.onAbort(onChange);
      closing.addEventListener('abort', onChange);
      try {
        while (!stream.aborted) {
          // A page that outlives `run --serve` should show how the run ended.
          const isLast = closing.aborted;
          const changed = new Promise<void>((resolve) => (wake = resolve));
          const update = await feed.next();
          if (beats || Object.keys(update).length > 0) await stream.writeSSE({ data: maskedJson(update) });
          if (isLast) return;
          await changed;
        }
      } finally {
        closing.removeEventListener('abort', onChange);
        clearInterval(keepAlive);
        stopListening();
      }
    }),
  );
}
