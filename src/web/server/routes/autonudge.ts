import { Hono } from 'hono';
import * as z from 'zod/mini';
import { scaffold } from '../../../../scaffold/scaffold.ts';
import { continueLoop, pauseLoop, stopLoop, suggest } from '../../../app/steer.ts';
import { eventsSoFar } from '../../../app/views/history.ts';
import { goalOf, paceOf, waitingSuggestions } from '../../../app/views/loop.ts';
import type { Loop } from '../../../loop/loop.ts';
import { runnerOf } from '../../../loop/runner.ts';
import { openCycles } from '../../../state/state.ts';
import { Refusal } from '../../../system/errors.ts';
import { maskSecrets } from '../../../system/secrets.ts';
import { AGENT_FIELDS, reviseAsSeen, type StartFields, startLoop } from '../control.ts';
import { anyText, conflict, flag, orConflict, readBody, send, text, texts, whole } from '../json.ts';
import type { Loops } from '../loops.ts';
import { sentinelOf, setSentinel, verifySentinel } from '../sentinel-link.ts';

/* KiroCrew's routes, under its names. No other file knows them. */

/** KiroCrew takes "60" for 60, and shell scripts send it so. */
const amount = z.optional(
  z.pipe(
    z.transform((value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value)),
    whole,
  ),
);

const CHANGE = {
  message: z.optional(text),
  idle_secs: amount,
  max_cycles: amount,
  max_runtime_secs: amount,
  stop_sentinel_path: z.optional(anyText),
  active: z.optional(flag),
};

const NEW = { slot_key: text, ...CHANGE, dod: z.optional(texts), ...AGENT_FIELDS, yes: z.optional(flag) };

type Change = z.output<z.ZodMiniObject<typeof CHANGE>>;

function isDriven(loop: Loop): boolean {
  return loop.ledger.read().run !== undefined && runnerOf(loop)?.alive !== false;
}

function nudgeOf(loop: Loop): Record<string, unknown> {
  const state = loop.ledger.read();
  const { interval_secs, max_cycles, max_runtime_secs } = paceOf(state);
  const lastOpened = eventsSoFar(loop).findLast(({ type }) => type === 'open');
  return {
    ...{ id: loop.project, slot_key: loop.project, message: goalOf(loop) },
    ...{ idle_secs: interval_secs, max_cycles, max_runtime_secs, cycle_count: state.cycles },
    active: isDriven(loop) && !state.paused,
    last_fire_ts: lastOpened ? Date.parse(lastOpened.at) / 1000 : 0,
    stop_sentinel_path: sentinelOf(loop),
    stopped_reason: state.ended?.reason ?? '',
  };
}

async function apply(loop: Loop, change: Change, start: StartFields = {}): Promise<void> {
  const { message, idle_secs, max_cycles, max_runtime_secs, stop_sentinel_path, active } = change;
  if ((idle_secs ?? max_cycles ?? max_runtime_secs) !== undefined)
    await reviseAsSeen(loop, { interval_secs: idle_secs, max_cycles, max_runtime_secs });
  if (stop_sentinel_path !== undefined) setSentinel(loop, stop_sentinel_path);
  // A script sends the same message again when it retries.
  const known = [goalOf(loop), ...waitingSuggestions(loop)].map(maskSecrets);
  if (message && !known.includes(maskSecrets(message.trim()))) await suggest(loop, message, 'dashboard');
  if (active && !isDriven(loop)) await startLoop(loop, start);
  if (active && loop.ledger.read().paused) await continueLoop(loop, 'dashboard');
  if (active === false && isDriven(loop)) await pauseLoop(loop, 'dashboard');
}

export function autonudgeRoutes(loops: Loops): Hono {
  const starting = new Set<string>();
  return new Hono()
    .get('/', (c) => send(c, { enabled: true, loops: loops.all().map(nudgeOf) }))
    .get('/slot/:project', (c) => {
      const loop = loops.find(c.req.param('project'));
      return send(c, { enabled: true, loop: loop ? nudgeOf(loop) : null });
    })
    .post('/', async (c) => {
      const { slot_key, dod, agent, agent_cmd, yes, active = true, ...change } = await readBody(c, NEW);
      const known = loops.find(slot_key);
      if (starting.has(slot_key) || (known && isDriven(known)))
        throw conflict(`${slot_key} is already running. Change it with PATCH, or end it with DELETE.`);
      if (!known && !change.message) throw new Refusal(`There is no loop ${slot_key} yet. Give its goal as message.`);
      if (known && dod) throw new Refusal(`dod describes a new loop, and ${slot_key} is there. Edit its LOOP.md.`);
      if (!active && (yes || (known && (agent ?? agent_cmd))))
        throw new Refusal(`${yes ? 'yes' : 'The agent'} is for the run that this request starts, and active is false.`);
      verifySentinel('stop_sentinel_path', change.stop_sentinel_path ?? '');
      starting.add(slot_key);
      try {
        if (!known)
          await scaffold({ cwd: loops.cwd, project: slot_key, goal: change.message, dod, agent, agentCmd: agent_cmd });
        const loop = loops.named(slot_key);
        await apply(loop, { ...change, active, ...(known ? {} : { message: undefined }) }, { agent, agent_cmd, yes });
        return send(c, { ok: true, loop: nudgeOf(loop) });
      } finally {
        starting.delete(slot_key);
      }
    })
    .patch('/:project', async (c) => {
      const loop = loops.of(c);
      const change = await readBody(c, CHANGE);
      verifySentinel('stop_sentinel_path', change.stop_sentinel_path ?? '');
      await apply(loop, change);
      return send(c, { ok: true, loop: nudgeOf(loop) });
    })
    .delete('/:project', async (c) => {
      await readBody(c, {});
      return send(c, { ok: true, message: await orConflict(stopLoop(loops.of(c), {}, 'dashboard')) });
    })
    .post('/:project/fire', async (c) => {
      const loop = loops.of(c);
      await readBody(c, {});
      loop.ledger.transact((state) => {
        if (!isDriven(loop) || state.paused)
          throw conflict(`${loop.project} is not active. PATCH it with {"active": true}.`);
        if (openCycles(state).length > 0) throw conflict('A cycle is open. Try again when it has finished.');
        loop.ledger.append({ type: 'continued' });
      });
      return send(c, { ok: true, loop: nudgeOf(loop) });
    });
}
