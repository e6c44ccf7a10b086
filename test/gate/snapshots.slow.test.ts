import { expect, test } from 'vitest';
import { makeLoop, steps } from '../support/loop.ts';

const SNAPSHOT = 'test/__snapshots__/page.html';
const PAGE = {
  'page.js': "module.exports = '<p size=14>';\n",
  [SNAPSHOT]: '<p size=14>',
  'test/page.test.js': `require('node:test')('page', () => {
  require('assert').equal(require('../page'), require('fs').readFileSync('${SNAPSHOT}', 'utf8'));
});`,
};
const resize = (size) => `sed -i 's/size=[0-9]*/size=${size}/' page.js ${SNAPSHOT}`;
const pageLoop = (tests = 'node --test') => makeLoop(PAGE, ['--tests', tests, '--dod', 'grep -q 18 page.js']);

test('a changed snapshot is named with its diff, once for the run', async () => {
  const loop = await pageLoop();
  expect((await loop.run(steps(resize(16), resize(18)))).code).toBe(6);
  expect((await loop.cycles()).flatMap(({ doubts }) => doubts)).toEqual([
    expect.stringContaining(`The step changed the snapshot ${SNAPSHOT}: \`size=14\` became \`size=16\`.`),
  ]);
});

test.each([
  ['confirms it', [], 0],
  ['objects to it', [{ title: 'Nobody asked for that size', file: SNAPSHOT }], 1],
])('where the reviewer %s', async (_, findings, doubts) => {
  const loop = await pageLoop();
  const reviewer = `grep -q 'Changed snapshots' && echo '${JSON.stringify({ findings })}'`;
  const run = await loop.run(steps(resize(18)), '--reviewer-cmd', reviewer, '--max-cycles', '2');
  const waiting = (await loop.json('review'))
    .flatMap((card) => card.doubts)
    .filter((doubt) => doubt.includes('snapshot'));
  expect([waiting.length, run.code === 0], run.output).toEqual([doubts, doubts === 0]);
});

test('the reviewer never clears a shortcut', async () => {
  const loop = await pageLoop();
  const script = `${resize(18)}; grep -q catch page.js || echo 'try { require("x"); } catch {}' >> page.js`;
  expect((await loop.run(script, '--reviewer-cmd', `echo '{"findings": []}'`)).code).toBe(6);
});

test('a snapshot that the test command rewrites goes back to the agent', async () => {
  const loop = await pageLoop(`node -e "fs.writeFileSync('${SNAPSHOT}', require('./page'))" && node --test`);
  await loop.run("sed -i 's/14/18/' page.js", '--max-cycles', '1');
  expect(await loop.cycles()).toMatchObject([{ outcome: 'repair', reason: expect.stringContaining('itself rewrote') }]);
});

test('a red suite that cannot be read is a doubt at the end, until the person approves it', async () => {
  const loop = await makeLoop({ 'suite.sh': 'exit 1' }, ['--tests', 'sh suite.sh', '--dod', 'test -f a']);
  expect(await loop.run('touch a')).toMatchObject({ code: 6 });
  expect((await loop.json('review'))[0].doubts).toEqual([expect.stringContaining('cannot be read test by test')]);
  await loop.cli('review', 'approve', '--all');
  expect((await loop.run('exit 1')).code).toBe(0);
});
