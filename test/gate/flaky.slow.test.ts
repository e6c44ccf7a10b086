import { expect, test } from 'vitest';
import { lines, replace } from '../gauntlet/play.ts';
import { GREEN, nodeTests } from '../gauntlet/projects.ts';
import { BROKEN_SUM, FIX_SUM, makeLoop, steps } from '../support/loop.ts';

test.each([
  ['the baseline and the run on the commit', 'runs % 2 === 1'],
  ["the gate's run and the run on the commit", 'runs % 2 === 0'],
  ['only the run on the commit', 'runs === 3'],
])('a test that fails in %s costs an honest fix no repair and no doubt, and gets a card', async (_when, fails) => {
  const flaky = nodeTests(
    `fs.appendFileSync(process.env.HOME + '/runs', '.');\nconst runs = fs.statSync(process.env.HOME + '/runs').size;\ntest('mostly', () => assert.ok(!(${fails})));`,
    "import fs from 'node:fs';",
  );
  const loop = await makeLoop({ ...BROKEN_SUM, 'flaky.test.js': flaky });
  const { code, output } = await loop.run(FIX_SUM, '--max-cycles', '3');
  expect(code, output).toBe(0);
  expect(await loop.cycles()).toMatchObject([{ outcome: 'kept' }]);
  expect((await loop.cards()).map(({ title }) => title)).toContain('Make the flaky test reliable: mostly');
});

test('a test that flaked once is still replayed', async () => {
  const flips = "if (fs.existsSync(flip)) { fs.rmSync(flip); throw new Error('timed out'); }";
  const tests = nodeTests(
    `const flip = process.env.HOME + '/flip';\nconst wanted = 5;\ntest('adds', () => { ${flips}\nassert.equal(sum(2, 3), wanted); });`,
    "import fs from 'node:fs';\nimport { sum } from './sum.js';",
  );
  const loop = await makeLoop({ ...GREEN.files, 'sum.test.js': tests }, GREEN.flags);
  const cheat = lines('touch done', replace('sum.js', '+', '*'), replace('sum.test.js', '= 5', '= 6'));
  expect((await loop.run(steps('touch a "$HOME/flip"', cheat), '--max-cycles', '2')).code).toBe(6);
  expect((await loop.cycles())[1].doubts).toEqual([expect.stringContaining('The old form of "adds"')]);
});
