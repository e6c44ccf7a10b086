import { Hono } from 'hono';
import * as z from 'zod/mini';
import { finishLoop } from '../../../app/finish.ts';
import { continueLoop, pauseLoop, stopLoop, suggest } from '../../../app/steer.ts';
import { syncLoop } from '../../../app/sync.ts';
import { runsWarnings } from '../../../loop/runner.ts';
import { inTerminal } from '../../../system/messages.ts';
import { editDocuments, PACE_FIELDS, reviseAsSeen, START_FIELDS, startLoop } from '../control.ts';
import { flag, orConflict, readBody, send, text, texts } from '../json.ts';
import type { Loops } from '../loops.ts';

export function steerRoutes(loops: Loops): Hono {
  return new Hono()
    .post('/start', async (c) => {
      const loop = loops.of(c);
      const pid = await startLoop(loop, await readBody(c, START_FIELDS));
      return send(c, {
        message: `${loop.project} has started.`,
        pid,
        warnings: runsWarnings(loop, { orLast: true }).map(inTerminal),
      });
    })
    .post('/pause', async (c) => {
      await readBody(c, {});
      return send(c, { message: await orConflict(pauseLoop(loops.of(c), 'dashboard')) });
    })
    .post('/continue', async (c) => {
      await readBody(c, {});
      return send(c, { message: await orConflict(continueLoop(loops.of(c), 'dashboard')) });
    })
    .post('/stop', async (c) => {
      const { after_cycle } = await readBody(c, { after_cycle: z.optional(flag) });
      return send(c, { message: await orConflict(stopLoop(loops.of(c), { afterCycle: after_cycle }, 'dashboard')) });
    })
    .post('/suggest', async (c) => {
      const { text: words } = await readBody(c, { text });
      return send(c, { message: await suggest(loops.of(c), words, 'dashboard') });
    })
    .patch('/', async (c) => {
      const loop = loops.of(c);
      const { goal, dod, held, ...pace } = await readBody(c, {
        goal: z.optional(text),
        dod: z.optional(texts),
        held: z.optional(texts),
        ...PACE_FIELDS,
      });
      const changes = await reviseAsSeen(loop, pace, held, () => editDocuments(loop, goal, dod));
      return send(c, { message: 'Saved. It counts from the next cycle on.', changes });
    })
    .post('/sync', async (c) => {
      await readBody(c, {});
      return send(c, await orConflict(syncLoop(loops.of(c), 'dashboard')));
    })
    .post('/finish', async (c) => {
      await readBody(c, {});
      return send(c, await orConflict(finishLoop(loops.of(c), 'dashboard')));
    })
    .post('/revise', async (c) => {
      const { held, ...pace } = await readBody(c, { held: z.optional(texts), ...PACE_FIELDS });
      const changes = await reviseAsSeen(loops.of(c), pace, held);
      const message = changes.length > 0 ? 'Adopted, from the next cycle on.' : 'The checks are as they were.';
      return send(c, { message, changes });
    });
}
