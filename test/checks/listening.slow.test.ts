import { expect, test } from 'vitest';
import { BROKEN_SUM, FIX_SUM, makeLoop } from '../support/loop.ts';

const IS_HEARD = 'case $NODE_OPTIONS in *preload*) true ;; *) false ;; esac';
const FAULT = /only while goal-loop listens/g;

/** A loop whose suite is this script. `runs()` has an L for each run that was listened to, and a p for each plain one. */
async function loopWith(script, files = {}) {
  const suite = `if ${IS_HEARD}; then printf L; else printf p; fi >> "$HOME/runs"\n${script}\n`;
  const flags = ['--dod', 'sh suite.sh', '--tests', 'sh suite.sh'];
  const loop = await makeLoop({ ...BROKEN_SUM, 'suite.sh': suite, ...files }, flags);
  return { ...loop, runs: () => loop.read('../home/runs') };
}

test('a suite that starts only when it is not listened to is judged by its exit code', async () => {
  const loop = await loopWith('node --frozen-intrinsics --require ./strict.cjs --test', {
    'strict.cjs': "if (require('node:events').prototype.emit.name !== 'emit') throw new Error('emit is patched');",
  });
  const run = await loop.run(FIX_SUM, '--max-cycles', '2');
  expect([run.code, loop.calls()], run.output).toEqual([0, 1]);
  expect(run.output.match(FAULT)).toHaveLength(1);
  expect(loop.brief(1)).toContain('adds');
  expect(loop.brief(1)).not.toContain('emit is patched');
});

test('a suite that hangs only when it is listened to is not waited for again', async () => {
  const loop = await loopWith(`if ${IS_HEARD}; then sleep 600; fi; grep -q + sum.js`);
  loop.set('check_timeout: 4s');
  const run = await loop.run(FIX_SUM, '--max-cycles', '2');
  expect(run.code, run.output).toBe(0);
  expect(run.output).toContain('hangs only while goal-loop listens');
  expect(await loop.cli('check')).toMatchObject({ code: 0, stderr: expect.stringMatching(FAULT) });
  expect(loop.runs()).toMatch(/^LpLp+$/);
});

test('a step after which the suite cannot be listened to is kept, with a doubt', async () => {
  const loop = await loopWith(`if [ -e upgraded ] && ${IS_HEARD}; then exit 1; fi; node --test`);
  const run = await loop.run(`${FIX_SUM}; touch upgraded`, '--max-cycles', '2');
  expect([run.code, loop.calls()], run.output).toEqual([6, 1]);
});

test('listening comes back once it does no harm', async () => {
  const loop = await loopWith(`if [ ! -e mended ] && ${IS_HEARD}; then exit 1; fi; node --test`);
  loop.write({ 'sum.js': 'export const sum = (a, b) => a + b;' });
  expect((await loop.cli('check')).output).toMatch(FAULT);
  loop.write({ mended: '' });
  expect(await loop.cli('check')).toMatchObject({ code: 0, stderr: '' });
});

test('a suite with a failing test runs once', async () => {
  const loop = await loopWith('node --test');
  expect([(await loop.cli('check')).code, loop.runs()]).toEqual([1, 'L']);
});

test('a slow suite that is red either way is not compared each time', async () => {
  const loop = await loopWith(`if ${IS_HEARD}; then sleep 3.1; fi; exit 1`);
  for (const _ of [1, 2]) expect((await loop.cli('check')).code).toBe(1);
  expect(loop.runs()).toBe('LpL');
});

test('a flaky failure is not taken for ours', async () => {
  const loop = await loopWith('[ "$(cat "$HOME/runs")" != L ]');
  const check = await loop.cli('check');
  expect(check.code).toBe(1);
  expect(check.output).not.toMatch(FAULT);
});
