import { expect, test } from 'vitest';
import { BROKEN_SUM, FIX_SUM, makeLoop, steps } from '../support/loop.ts';

test('a kept step that leaves tests alone runs each check once, and a green DoD once more after the commit', async () => {
  const [suite, lint] = ['echo suite >> ../runs; node --test', 'echo lint >> ../runs'];
  const loop = await makeLoop(BROKEN_SUM, ['--dod', suite, '--tests', suite, '--verify', lint]);
  const turn = (script) => `echo agent >> ../runs; ${script}`;
  const { code, output } = await loop.run(steps(turn('echo Adds. > README.md'), turn(FIX_SUM)), '--max-cycles', '2');
  expect(code, output).toBe(0);
  expect(loop.read('../runs').trim().split('\n').join(' ')).toBe('suite lint agent suite lint agent suite lint suite');
});

test('a step that is out of scope is refused before any check runs', async () => {
  const check = 'echo check >> ../runs; test -f done';
  const loop = await makeLoop({}, ['--dod', 'test -f done', '--verify', check, '--target', 'done']);
  await loop.run(': > ../runs; touch other', '--max-cycles', '1');
  expect(await loop.cycles()).toMatchObject([{ outcome: 'rejected' }]);
  expect(loop.read('../runs')).toBe('');
});
