import { expect, test } from 'vitest';
import { BROKEN_SUM, makeLoop, says, steps } from '../support/loop.ts';

const GREEN = { ...BROKEN_SUM, 'sum.js': 'export const sum = (a, b) => a + b;\n' };
const PROPOSE = `touch stray\n${says({ criteria: ['test -f export.csv'] })}`;

test('a goal that green tests do not capture gets criteria proposed, which wait for the person', async () => {
  const loop = await makeLoop(GREEN, []);
  const script = steps(PROPOSE, 'touch export.csv');
  const first = await loop.run(script);
  expect(first).toMatchObject({
    code: 2,
    stdout: expect.stringContaining('test -f export.csv'),
    stderr: expect.stringContaining('--yes'),
  });
  expect(loop.has('stray')).toBe(false);
  expect(loop.read('.goal-loop/x/LOOP.md')).not.toContain('export.csv');

  expect((await loop.run(script, '--yes', '--max-cycles', '1')).code).toBe(0);
  expect(loop.calls()).toBe(2);
  expect((await loop.status()).dod.map(({ command }) => command)).toEqual(['npm test', 'test -f export.csv']);
});

test('a check before the run does not turn a guessed, green DoD into a success', async () => {
  const loop = await makeLoop(GREEN, []);
  await loop.cli('check');
  expect((await loop.run('')).code).toBe(2);
});

test('criteria that all pass already are sent back, and then refused', async () => {
  const loop = await makeLoop({}, []);
  const run = await loop.run(says({ criteria: ['true'] }), '--yes');
  expect(run).toMatchObject({ code: 2, stderr: expect.stringContaining('--dod') });
  expect(loop.brief(2)).toContain('At least one must fail');
  expect(loop.calls()).toBe(2);
});

test('in a chat the agent proposes, and the person agrees through it', async () => {
  const loop = await makeLoop({}, []);
  expect((await loop.cli('next')).stdout).toContain('--criterion');
  expect(await loop.cli('done', '--criterion', 'test -f out')).toMatchObject({
    code: 2,
    stdout: expect.stringContaining('next --yes'),
  });
  expect((await loop.cli('next', '--yes')).stdout).toContain('Make this pass: test -f out');
  loop.write({ out: '' });
  expect(await loop.json('done')).toMatchObject({ state: 'ended', reason: 'dod', exit_code: 0 });
});
