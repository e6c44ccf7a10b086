import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeLoop } from '../support/loop.ts';
import { makeRepo, until } from '../support/repo.ts';
import { release, serve, waitFor } from './serve.ts';

const NUDGE = '/api/autonudge';

async function loopWithAgent(script) {
  const repo = await makeLoop({}, ['--dod', 'test -f done']);
  repo.set(`agent: {command: ${JSON.stringify(repo.agent(script)[1])}}`);
  return { repo, ...(await serve(repo)) };
}

test('POST makes a loop that is not there, with the message as its goal', async () => {
  const { post, get, loop } = await serve(makeRepo());
  expect(await get(NUDGE)).toEqual({ enabled: true, loops: [] });
  expect((await post(NUDGE, { slot_key: 'x' })).body.error).toContain('goal as message');
  expect((await post(NUDGE, { slot_key: '../x', message: 'Go' })).status).toBe(400);
  const made = await post(NUDGE, { slot_key: 'x', message: 'Go', dod: ['test -f done'], agent_cmd: 'touch done' });
  expect(made).toMatchObject({ status: 200, body: { ok: true, loop: { id: 'x', slot_key: 'x', message: 'Go' } } });
  expect(await loop(({ reason }) => reason === 'dod')).toMatchObject({ suggestions: [] });
  expect((await get(`${NUDGE}/slot/x`)).loop).toMatchObject({ active: false, cycle_count: 1, stopped_reason: 'dod' });
  expect((await get(`${NUDGE}/slot/y`)).loop).toBeNull();
});

test('a second POST is 409, PATCH keeps the count, fire ends the wait and DELETE stops', async () => {
  const { repo, post, patch, call, get, loop } = await loopWithAgent(waitFor('go'));
  const body = { slot_key: 'x', message: 'Mind the gap', idle_secs: '3600', max_cycles: 5, max_runtime_secs: 7200 };
  const both = await Promise.all([post(NUDGE, body), post(NUDGE, body)]);
  expect(both.map(({ status }) => status).sort()).toEqual([200, 409]);
  expect((await post(NUDGE, body)).status).toBe(409);
  await until(() => repo.calls() === 1 && repo.brief(1).includes('Mind the gap'));
  expect((await post(`${NUDGE}/x/fire`)).status).toBe(409);
  release(repo, 'go');
  await loop(({ reason }) => reason === 'interval');
  const { body: patched } = await patch(`${NUDGE}/x`, { max_cycles: 0, active: false });
  expect(patched.loop).toMatchObject({ cycle_count: 1, idle_secs: 3600, max_cycles: 0, max_runtime_secs: 7200 });
  expect(await repo.status()).toMatchObject({ state: 'paused' });
  expect((await post(`${NUDGE}/x/fire`)).status).toBe(409);
  expect((await patch(`${NUDGE}/x`, { active: true })).body.loop.active).toBe(true);
  const { cycles } = await loop(({ reason }) => reason === 'interval');
  expect((await post(`${NUDGE}/x/fire`)).status).toBe(200);
  await loop((view) => view.cycles === cycles + 1);
  expect((await call('DELETE', `${NUDGE}/x`)).body.ok).toBe(true);
  expect((await get(NUDGE)).loops).toMatchObject([{ active: false, stopped_reason: 'sentinel' }]);
});

test('a sentinel anywhere stops the loop, also once the server has ended', async () => {
  const { repo, post, child, result } = await loopWithAgent(waitFor('never'));
  const stop_sentinel_path = join(repo.outside, 'halt');
  expect((await post(NUDGE, { slot_key: 'x', stop_sentinel_path })).body.loop).toMatchObject({ stop_sentinel_path });
  await until(() => repo.calls() === 1);
  child.kill();
  await result;
  expect((await repo.status()).state).toBe('running');
  release(repo, 'halt');
  await until(async () => (await repo.status()).reason === 'sentinel');
});

test('a field that cannot be honoured is refused, and nothing starts', async () => {
  const { repo, post, patch, call } = await loopWithAgent('true');
  const bad = [{ idle_secs: -1 }, { max_cycles: 1.5 }, { active: 'yes' }, { stop_sentinel_path: 'STOP' }, { gate: 1 }];
  for (const field of [...bad, { dod: ['true'] }]) {
    const { status, body } = await post(NUDGE, { slot_key: 'x', ...field });
    expect([status, body.error]).toEqual([400, expect.stringContaining(Object.keys(field)[0])]);
  }
  expect((await post(NUDGE, { slot_key: 'x', stop_sentinel_path: repo.home })).status).toBe(409);
  expect((await patch(`${NUDGE}/y`, {})).status).toBe(404);
  expect((await call('DELETE', `${NUDGE}/y`)).status).toBe(404);
  expect((await post(NUDGE, { slot_key: 'x', idle_secs: 5, active: false })).body.loop.idle_secs).toBe(5);
  expect(await repo.status()).toMatchObject({ state: 'idle' });
});
