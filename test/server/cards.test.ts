import { expect, test } from 'vitest';
import { makeLoop, steps } from '../support/loop.ts';
import { until } from '../support/repo.ts';
import { release, serve, waitFor } from './serve.ts';

const DONE = ['--dod', 'test -f done'];
const X = '/api/loops/x';

test('cards are added, blocked, unblocked and moved, in the order in which the loop takes them', async () => {
  const repo = await makeLoop({}, DONE);
  const { post, patch, get } = await serve(repo);
  expect(await post(`${X}/cards`, { title: 'Later' })).toMatchObject({ status: 201, body: { id: 1, status: 'todo' } });
  await post(`${X}/cards`, { title: 'Sooner', priority: 'high', body: 'Why', verify: 'test -f sooner' });
  expect((await get(`${X}/cards`)).map(({ title }) => title)).toEqual(['Sooner', 'Later']);
  expect((await get(`${X}/cards/2`)).body).toBe('Why\n\n```verify\ntest -f sooner\n```\n');
  expect((await patch(`${X}/cards/1`, { blocked: 'No key' })).body.blocked).toBe('No key');
  expect((await patch(`${X}/cards/1`, { blocked: false, status: 'backlog' })).body.blocked).toBeNull();
  expect((await repo.json('board', 'show', '1')).status).toBe('backlog');
  await repo.cli('board', 'edit', '2', '--claim', 'someone');
  expect((await patch(`${X}/cards/2`, { status: 'done' })).body.error).toContain('claimed by someone');
});

test("a move during the card's own cycle is the person's, and stands", async () => {
  const repo = await makeLoop({}, DONE);
  const { post, patch, loop, get } = await serve(repo);
  await post(`${X}/cards`, { title: 'Not wanted' });
  await post(`${X}/start`, { agent_cmd: repo.agent(waitFor('go'))[1], max_cycles: 1 });
  await until(() => repo.calls() === 1);
  await patch(`${X}/cards/1`, { status: 'archived' });
  release(repo, 'go');
  await loop(({ state }) => state === 'stopped');
  expect(await get(`${X}/cards/1`)).toMatchObject({ status: 'archived', claimed_by: null });
});

test('cards in review show their diff and proof, and are approved or sent back', async () => {
  const repo = await makeLoop({}, DONE);
  const { post, get } = await serve(repo);
  for (const name of ['a', 'b']) await post(`${X}/cards`, { title: `Write ${name}`, verify: `test -f ${name}` });
  expect((await post(`${X}/cards/1/approve`)).status).toBe(409);
  await repo.run(steps('echo first > a', 'echo second > b'), '--max-cycles', '2');
  expect((await get(`${X}/review`)).map(({ id }) => id)).toEqual([1, 2]);
  expect(await get(`${X}/cards/1`)).toMatchObject({
    proven: true,
    proof: expect.stringMatching(/test -f a/),
    diff: expect.stringMatching(/^\+first$/m),
  });
  await post(`${X}/cards/1/approve`);
  expect((await post(`${X}/cards/2/reject`)).status).toBe(400);
  expect((await post(`${X}/cards/2/reject`, { note: 'Not so', revert: true })).body.reverted).toMatch(/^[\da-f]{40}$/);
  expect((await repo.cards()).slice(0, 2).map(({ status }) => status)).toEqual(['done', 'todo']);
  expect([repo.landed('a'), repo.landed('b')]).toEqual(['first\n', undefined]);
});

test('a rejected step can be looked at, and adopted once', async () => {
  const repo = await makeLoop({ 'rules.txt': 'old\n' }, [...DONE, '--protect', 'rules.txt']);
  await repo.run('echo new > rules.txt', '--max-cycles', '1');
  const { post, get } = await serve(repo);
  expect(await get(`${X}/cycles/1`)).toMatchObject({
    outcome: 'rejected',
    adoptable: true,
    diff: expect.stringMatching(/-old\n\+new/),
  });
  expect((await post(`${X}/cycles/1/adopt`)).status).toBe(200);
  expect(repo.landed('rules.txt')).toBe('new\n');
  expect((await get(`${X}/cycles/1`)).adoptable).toBe(false);
  expect((await post(`${X}/cycles/1/adopt`)).status).toBe(409);
});
