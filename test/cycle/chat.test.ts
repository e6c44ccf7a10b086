import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeLoop } from '../support/loop.ts';
import { BIN } from '../support/repo.ts';

const THREE = ['--dod', 'test -f a -a -f b -a -f c'];

test('the nudge is the one in LOOP.md', async () => {
  const loop = await makeLoop({}, THREE);
  symlinkSync(BIN, `${loop.bin}/goal-loop`);
  const { stdout } = await loop.cli('nudge');
  expect(stdout).toMatch(/goal-loop next[\s\S]*goal-loop done/);
  expect(loop.read('.goal-loop/x/LOOP.md')).toContain(stdout.trim());
});

test('next gives the same brief until done has the step judged', async () => {
  const loop = await makeLoop();
  const brief = (await loop.cli('next')).stdout;
  loop.write({ 'sum.js': 'export const sum = (a, b) => a + b;\n' });
  expect((await loop.cli('next')).stdout).toBe(brief);
  const done = await loop.cli('done', '--summary', 'Add them');
  expect(done).toMatchObject({ code: 0, stdout: expect.stringMatching(/Cycle 1: kept[\s\S]*ended \(dod\)/) });
  expect(loop.git('log', '-1', '--format=%s')).toBe('Add them');
  expect((await loop.cli('done')).stdout).toContain('ended (dod)');
  expect((await loop.status()).cycles).toBe(1);
});

test('a loop moves from a chat to run and back with its count intact', async () => {
  const loop = await makeLoop({}, THREE);
  await loop.cli('next');
  loop.write({ a: '' });
  await loop.cli('done');
  await loop.run('touch b', '--max-cycles', '1');
  expect(await loop.json('next')).toMatchObject({ cycle: 3 });
  loop.write({ c: '' });
  await loop.cli('done');
  expect((await loop.cycles()).map(({ cycle, outcome }) => `${cycle} ${outcome}`)).toEqual([
    '1 kept',
    '2 kept',
    '3 kept',
  ]);
});

test("run takes over a chat's step with its work in place", async () => {
  const loop = await makeLoop({}, THREE);
  await loop.cli('next');
  loop.write({ a: '' });
  expect((await loop.run('touch b c')).code).toBe(0);
  expect(loop.git('show', '--name-only', '--format=')).toBe('a\nb\nc');
  expect(loop.brief(1)).not.toContain('goal-loop done');
});

test('STOP ends a chat, with its step saved', async () => {
  const loop = await makeLoop({}, THREE);
  await loop.cli('next');
  loop.write({ a: '', STOP: '' });
  expect(await loop.cli('done')).toMatchObject({ code: 3, stdout: expect.stringContaining('refs/goal-loop/x/1') });
  expect([loop.has('a'), loop.has('STOP')]).toEqual([false, true]);
});

test('done before any next says what to do', async () => {
  const loop = await makeLoop({}, THREE);
  expect(await loop.cli('done')).toMatchObject({ code: 2, stderr: expect.stringContaining('goal-loop next') });
});

test('after a bound has ended a chat, next starts the count again only on the word of the person', async () => {
  const loop = await makeLoop({}, THREE);
  loop.set('max_cycles: 1');
  await loop.cli('next');
  expect((await loop.cli('done')).code).toBe(4);
  expect(await loop.cli('next')).toMatchObject({ code: 4, stdout: expect.stringContaining('next --yes') });
  expect(await loop.json('next', '--yes')).toMatchObject({ state: 'brief', cycle: 2 });
});
