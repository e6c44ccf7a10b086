import { expect, test } from 'vitest';
import { makeLoop, says, steps } from '../support/loop.ts';
import { makeRepo, until } from '../support/repo.ts';
import { connect, release, serve, waitFor } from './serve.ts';

const DONE = ['--dod', 'test -f done'];
const X = '/api/loops/x';

test('a goal is set, started and met in a repository that had no loop', async () => {
  const repo = makeRepo();
  const { post, get, loop } = await serve(repo);
  const goal = { project: 'x', goal: 'Be done', dod: ['echo looked; test -f done'], agent_cmd: 'touch done' };
  expect(await post('/api/loops', goal)).toMatchObject({ status: 201, body: { project: 'x', created: true } });
  expect(await post('/api/loops', { ...goal, goal: 'Other' })).toMatchObject({ status: 400 });
  expect(await post(`${X}/start`)).toMatchObject({ status: 200, body: { pid: expect.any(Number) } });
  const view = await loop(({ reason }) => reason === 'dod');
  expect(view).toMatchObject({
    goal: 'Be done',
    kept: 1,
    dod: [{ passed: true, output: expect.stringMatching(/^looked/) }],
  });
  const events = await get(`${X}/events`);
  const logged = (await repo.cli('log', '--json')).stdout.trim().split('\n');
  expect(events).toEqual(logged.map((line) => JSON.parse(line)));
  expect(await get(`${X}/events?from=2`)).toEqual(events.slice(2));
  expect((await get(`${X}/report`)).markdown).toContain('Be done');
});

test('a running loop is paused, given a suggestion, continued and stopped', async () => {
  const repo = await makeLoop({}, DONE);
  const { post, loop } = await serve(repo);
  expect((await post(`${X}/pause`)).status).toBe(409);
  await post(`${X}/start`, { agent_cmd: repo.agent(steps(waitFor('go'), waitFor('never')))[1] });
  await until(() => repo.calls() === 1);
  expect(await post(`${X}/start`)).toMatchObject({
    status: 409,
    body: { error: expect.stringMatching(/already running/) },
  });
  await post(`${X}/pause`);
  release(repo, 'go');
  await loop(({ state, cycles }) => state === 'paused' && cycles === 1);
  await post(`${X}/suggest`, { text: 'Try touch' });
  await loop(({ suggestions }) => suggestions[0] === 'Try touch');
  await post(`${X}/continue`);
  await until(() => repo.calls() === 2 && repo.brief(2).includes('Try touch'));
  await post(`${X}/stop`);
  expect(await repo.status()).toMatchObject({ state: 'stopped', reason: 'sentinel' });
});

test("the runner's refusal to start reaches the caller", async () => {
  const repo = await makeLoop({ 'a.txt': '1' }, DONE);
  repo.write({ 'a.txt': '2' });
  const { post, loop } = await serve(repo);
  const start = { agent_cmd: 'touch done' };
  expect(await post(`${X}/start`, { ...start, worktree: false })).toMatchObject({
    status: 409,
    body: { error: expect.stringMatching(/a\.txt/) },
  });
  expect((await post(`${X}/start`, { ...start, worktree: true })).status).toBe(200);
  await loop(({ reason }) => reason === 'dod');
  expect(repo.read('a.txt')).toBe('2');
});

test('criteria that the agent proposes wait until they are accepted', async () => {
  const repo = await makeLoop({}, []);
  const { post, loop } = await serve(repo);
  const [, agent_cmd] = repo.agent(steps(says({ criteria: ['test -f done'] }), 'touch done'));
  await post(`${X}/start`, { agent_cmd });
  expect(await loop(({ proposal }) => proposal.length)).toMatchObject({ proposal: [{ command: 'test -f done' }] });
  await post(`${X}/start`, { agent_cmd, yes: true });
  expect(await loop(({ reason }) => reason === 'dod')).toMatchObject({ proposal: [], dod: [{ passed: true }] });
});

test('a held change to the checks is adopted only as it was seen', async () => {
  const repo = await makeLoop({}, DONE);
  const editChecks = (from, to) =>
    repo.write({ '.goal-loop/x/LOOP.md': repo.read('.goal-loop/x/LOOP.md').replaceAll(from, to) });
  const { post, patch, loop } = await serve(repo);
  await post(`${X}/start`, { agent_cmd: repo.agent(waitFor('never'))[1] });
  await until(() => repo.calls() === 1);
  editChecks('test -f done', 'test -f other');
  const { held } = await loop((view) => view.held.length);
  expect(held).toEqual(['- criterion: test -f done', '+ criterion: test -f other']);
  expect((await post(`${X}/revise`, { max_cycles: 9 })).status).toBe(409);
  expect((await patch('/api/autonudge/x', { idle_secs: 9 })).status).toBe(409);
  editChecks('test -f other', 'test -d .');
  expect(await post(`${X}/revise`, { held })).toMatchObject({
    status: 409,
    body: { error: expect.stringMatching(/edited again/) },
  });
  const again = await loop((view) => view.held.length);
  expect(again.dod[0].command).toBe('test -f done');
  expect((await post(`${X}/revise`, { held: again.held })).status).toBe(200);
  expect(await loop((view) => view.held.length === 0)).toMatchObject({ dod: [{ command: 'test -d .' }] });
});

test('run --serve steers its own run, and tells the stream how it ended', async () => {
  const repo = await makeLoop({}, DONE);
  const { post, stream, result } = await connect(
    repo.start(['run', '--serve', '--port', '0', ...repo.agent(waitFor('never'))]),
  );
  const { next } = await stream();
  await next(({ loop }) => loop?.working.length);
  expect((await post(`${X}/stop`)).status).toBe(200);
  expect((await result).code).toBe(3);
  await next(({ loop }) => loop?.reason === 'sentinel');
});
