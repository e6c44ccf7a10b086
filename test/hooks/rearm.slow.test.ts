import { readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { until } from '../support/repo.ts';
import { makeArmed, makeChats } from './chat.ts';

const SLOW_CHECK = [
  '--dod',
  'test -f done',
  '--verify',
  '[ ! -f b.txt ] || { touch ../checking; until [ -f ../go ]; do sleep 0.05; done; }',
];

test('the end of a turn judges the step and hands over the next brief, until the goal is met', async () => {
  const { a, write, git, status } = await makeArmed();
  write({ 'b.txt': 'b' });
  const rearm = await a.stop('Made b.\n{"summary": "Add b"}');
  expect(rearm).toEqual({ decision: 'block', reason: expect.stringMatching(/Cycle 1: kept.*cycle 2/s) });
  expect(git('log', '-1', '--format=%s')).toBe('Add b');
  expect(await a.say(rearm.reason)).toBeUndefined();
  expect(await a.say('<task-notification>A job has ended</task-notification>')).toBeUndefined();

  write({ done: '' });
  expect(await a.stop()).toEqual({ systemMessage: expect.stringContaining('ended (dod)') });
  expect(await a.stop()).toBeUndefined();
  expect(await status()).toMatchObject({ reason: 'dod', cycles: 2 });
});

test("another chat's id, an empty id, null and broken input may all stop, and cost no cycle", async () => {
  const loop = await makeArmed();
  loop.write({ 'b.txt': 'b' });
  for (const id of ['b', '', null, undefined, 7, '../a']) expect(await loop.chat(id).stop()).toBeUndefined();
  for (const input of ['', 'null', '{"session_id": "a"', '[]'])
    expect(await loop.start(['hook', 'stop'], { input }).result).toMatchObject({ code: 0, output: '' });
  expect(await loop.chat('b').say('Hello')).toBeUndefined();
  expect(await loop.a.hook('stop', {}, { GOAL_LOOP_CYCLE: '1' })).toBeUndefined();
  expect(await loop.status()).toMatchObject({ state: 'running', cycles: 0 });
});

test('a second chat cannot take the loop, by the shell or by MCP, until it is stopped', async () => {
  const { a, chat, cli, write } = await makeArmed();
  const b = chat('b');
  expect(await b.denial('Bash', { command: 'cd . && npx goal-loop next --project x' })).toContain(
    'another chat drives x',
  );
  expect(await b.denial('mcp__goal-loop__monitor_start', {})).toContain('another chat drives x');
  expect(await b.denial('Bash', { command: 'goal-loop done' })).toContain('another chat drives x');
  expect(await b.denial('Bash', { command: 'goal-loop status; git push' })).toBeUndefined();

  await cli('stop');
  expect(await b.denial('mcp__goal-loop__next', {})).toBeUndefined();
  await cli('next');
  write({ 'b.txt': 'b' });
  expect((await a.stop())?.decision).toBeUndefined();
  expect((await b.stop()).decision).toBe('block');
});

test('a next that is refused, or never run, binds nothing', async () => {
  const { chat, cli, write, git } = await makeChats();
  write({ 'a.txt': 'edited\n' });
  expect((await chat('a').run('next')).code).toBe(2);
  git('checkout', 'a.txt');
  await chat('b').denial('Bash', { command: 'goal-loop next' });
  await chat('b').stop();

  expect((await cli('next')).code).toBe(0);
  expect(await chat('a').stop()).toBeUndefined();
  expect(await chat('b').stop()).toBeUndefined();
});

test('a brief that done printed comes again once, and an idle agent still reaches the hold', async () => {
  const { a, write, outcomes } = await makeArmed(undefined, 'patience: 3');
  write({ 'b.txt': 'b' });
  await a.run('done');
  expect((await a.stop()).reason).toContain('cycle 2');
  expect(await outcomes()).toEqual(['kept']);

  expect((await a.stop()).reason).toContain('cycle 3');
  expect(await a.stop()).toEqual({ systemMessage: expect.stringMatching(/Stuck.*test -f done/) });
  expect(await outcomes()).toEqual(['kept', 'unchanged', 'unchanged']);
});

test("the person's message suspends the loop with the step unjudged, until next", async () => {
  const { a, write, status, read } = await makeArmed();
  write({ 'b.txt': 'b' });
  expect((await a.say('Wait, why b?')).hookSpecificOutput.additionalContext).toContain('goal-loop next');
  expect(await a.stop()).toEqual({ systemMessage: expect.stringContaining('Suspended') });
  expect(await status()).toMatchObject({ state: 'paused', cycles: 0 });
  expect(read('b.txt')).toBe('b');
  expect(await a.denial('Bash', { command: 'goal-loop stop' })).toBeUndefined();
  expect(await a.denial('Bash', { command: 'goal-loop review approve 1' })).toContain('for the person');

  expect((await a.run('next')).stdout).toContain('cycle 1');
  expect((await a.stop()).reason).toContain('Cycle 1: kept');
});

test('STOP ends the loop at the end of the turn, suspended or not, and the step is saved', async () => {
  const { a, write, git, has } = await makeArmed();
  write({ 'b.txt': 'b', STOP: '' });
  await a.say('Enough');
  expect(await a.stop()).toEqual({ systemMessage: expect.stringContaining('ended (sentinel)') });
  expect(has('b.txt')).toBe(false);
  expect(git('show', 'refs/goal-loop/x/1:b.txt')).toBe('b');
});

test('the brief comes back after a compaction, in the bound chat alone', async () => {
  const { a, chat } = await makeArmed();
  const start = { hook_event_name: 'SessionStart', source: 'compact' };
  expect((await a.hook('start', start)).hookSpecificOutput).toEqual({
    hookEventName: 'SessionStart',
    additionalContext: expect.stringContaining('# goal-loop: x, cycle 1'),
  });
  expect(await chat('b').hook('start', start)).toBeUndefined();
});

test('a hook that is killed during the checks loses no verdict', async () => {
  const loop = await makeArmed(SLOW_CHECK);
  loop.write({ 'b.txt': 'b' });
  const first = loop.start(['hook', 'stop'], { input: '{"session_id": "a"}' });
  await until(() => loop.has('../checking'));
  first.child.kill('SIGKILL');
  loop.write({ '../go': '' });
  expect((await loop.a.stop()).reason).toMatch(/Cycle 1: kept.*cycle 2/s);
  expect(await loop.outcomes()).toEqual(['kept']);
});

test('a message during the checks lets the verdict through, and next then gives a brief', async () => {
  const loop = await makeArmed(SLOW_CHECK);
  loop.write({ 'b.txt': 'b' });
  const hook = loop.start(['hook', 'stop'], { input: '{"session_id": "a"}' });
  await until(() => loop.has('../checking'));
  hook.child.kill('SIGKILL');
  await loop.a.say('One moment');
  loop.write({ '../go': '' });
  await until(() => readdirSync(loop.path('.git/goal-loop/x/chat')).some((name) => name.startsWith('answer')));
  expect(await loop.json('next')).toMatchObject({ state: 'brief', cycle: 2, verdict: { outcome: 'kept' } });
});

test('two hooks for one end of turn cost one cycle', async () => {
  const { a, write, outcomes } = await makeArmed();
  write({ 'b.txt': 'b' });
  const answers = await Promise.all([a.stop(), a.stop()]);
  expect(answers.some((answer) => answer?.decision === 'block')).toBe(true);
  expect(await outcomes()).toEqual(['kept']);
});

test('a hook that fails lets the agent stop, and says why', async () => {
  const { a, write, path } = await makeArmed();
  rmSync(path('.git/goal-loop/x/chat'), { recursive: true });
  write({ '.git/goal-loop/x/chat': 'in the way' });
  expect(await a.stop()).toEqual({ systemMessage: expect.stringContaining('The stop hook failed') });
});

test("an old report among Gemini CLI's words is not read again", async () => {
  const { a, write, git } = await makeArmed(undefined, '', 'gemini');
  const first = 'Made b. {"summary": "Add b"}';
  write({ 'b.txt': 'b' });
  await a.hook('stop', { prompt_response: first });
  write({ 'c.txt': 'c' });
  await a.hook('stop', { prompt_response: `${first}\nMade c.` });
  expect(git('log', '--format=%s', 'main..').match(/Add b/g)).toHaveLength(1);
  expect(await a.hook('tool', { tool_name: 'run_shell_command', tool_input: { command: 'git push' } })).toEqual({
    decision: 'deny',
    reason: expect.stringContaining('never push'),
  });
});

test('outside git a chat is re-armed too', async () => {
  const { chat, write } = await makeChats(undefined, { git: false });
  await chat('a').run('next');
  write({ 'b.txt': 'b' });
  expect((await chat('a').stop()).reason).toContain('cycle 2');
});
