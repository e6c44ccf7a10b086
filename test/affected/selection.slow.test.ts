import { expect, test } from 'vitest';
import { adds } from '../plans/support.ts';
import { makeLoop, says, steps } from '../support/loop.ts';
import { modules, selecting, sets } from './support.ts';

const DRAINED = 'goal-loop board drained';
/** It reaches m1 in a way that no record of imports shows. */
const HIDDEN = {
  'test/hidden.test.js': `require('../src/m2.js');
require('node:test')('m1 has no note', () => require('assert').doesNotMatch(require('fs').readFileSync('src/m1.js', 'utf8'), /note/));`,
};
const NOTE = "echo '// note' >> src/m1.js";

test('the whole suite runs at the start, every full_every steps and at the finish, and no tree is run twice', async () => {
  const loop = await selecting(modules(4, 3), { settings: 'affected: true, full_every: 2' });
  expect((await loop.run(sets('$CALL', 1))).code).toBe(0);
  expect(loop.ran()).toEqual(['1234', '1', '12234', '12334']);
});

test('a data file runs everything, documentation nothing, and an idle turn only what is red', async () => {
  const loop = await selecting(modules(3, 1));
  await loop.run(steps('touch data.csv', 'touch README.md', ''), '--max-cycles', '3');
  expect(loop.ran()).toEqual(['123', '123', '', '1']);
});

test("the step's own test fails before the others that it reaches are run", async () => {
  const files = modules(7);
  for (let n = 2; n <= 7; n++) files[`test/m${n}.test.js`] += "require('../src/m1.js');";
  const loop = await selecting(files, { dod: [DRAINED], cards: ['A'] });
  await loop.run(
    steps(`${sets(1, 2)}; echo >> test/m1.test.js`, `${sets(1, '2 - 1')}\n${says({ status: 'progress' })}`),
    '--max-cycles',
    '2',
  );
  expect(new Set(loop.ran()[1])).toEqual(new Set('1'));
  expect(new Set(loop.ran()[2])).toEqual(new Set('1234567'));
  expect(await loop.cycles()).toMatchObject([{ outcome: 'repair' }, { outcome: 'kept' }]);
});

test.each([
  ['is a criterion', ['node --test', DRAINED]],
  ['is none', [DRAINED]],
])('what a selection missed reopens the card of its step, where the suite %s', async (_, dod) => {
  const loop = await selecting({ ...modules(3), ...HIDDEN }, { dod, cards: ['A', 'B', 'C'] });
  const script = steps('echo >> src/m3.js', NOTE, 'echo >> src/m3.js', sets(1, '2 - 1'));
  expect((await loop.run(script, '--max-cycles', '3')).code).toBe(4);
  expect((await loop.json('review')).map(({ id }) => id)).toEqual([1, 3]);
  expect((await loop.run(script, '--max-cycles', '1')).code).toBe(0);
  expect(loop.brief(4)).toMatch(/Your task: card 2[\s\S]*broke a test[\s\S]*m1 has no note/);
  expect((await loop.cards()).map(({ status }) => status)).toEqual(['review', 'review', 'review', 'review']);
});

test("a later step that meets the missed failure is kept, and the earlier step's card is reopened", async () => {
  const loop = await selecting({ ...modules(3), ...HIDDEN }, { dod: [DRAINED], cards: ['A', 'B'] });
  expect((await loop.run(steps(NOTE, 'echo >> src/m2.js', sets(1, '2 - 1')), '--max-cycles', '3')).code).toBe(0);
  expect((await loop.cycles()).map(({ card, outcome }) => `${card} ${outcome}`)).toEqual([
    '1 kept',
    '2 kept',
    '1 kept',
  ]);
});

test('a suite that fails every selection is run whole from then on', async () => {
  const loop = await selecting(modules(3), { dod: [DRAINED], cards: ['A', 'B'] });
  const threshold = 'rm -f ../n; RAN=../n node --test && cat ../n >> $RAN && test $(wc -w < ../n) = 3';
  loop.write({
    '.goal-loop/x/LOOP.md': loop.read('.goal-loop/x/LOOP.md').replace('run: node --test', () => `run: '${threshold}'`),
  });
  expect((await loop.run('echo >> src/m1.js')).code).toBe(0);
  expect(loop.ran()).toEqual(['123', '1123', '123']);
});

test('a command of your own is given the changed paths', async () => {
  const pick = 'for path; do node --test test/$(basename $path .js).test.js || exit; done';
  const loop = await selecting({ ...modules(3, 2), 'pick.sh': pick }, { settings: 'affected: sh pick.sh' });
  expect((await loop.run(sets('$CALL', 1))).code).toBe(0);
  // Such a command tells no imports, so the suite also runs once on broken code.
  expect(loop.ran()).toEqual(['112233', '1', '1223']);
});

test("a card's proof and the replay run only the files in question", async () => {
  const loop = await selecting(modules(3), { dod: [DRAINED], cards: ['A', 'B'] });
  await loop.run(`echo >> test/m2.test.js; ${adds('b')}`, '--max-cycles', '1');
  expect(new Set(loop.ran()[1])).toEqual(new Set('2'));
  expect(await loop.json('review')).toMatchObject([{ proven: true }]);
});

test('in a chat, the suite runs once before the first coding brief', async () => {
  const loop = await makeLoop(modules(2), []);
  loop.env.RAN = `${loop.outside}/ran`;
  await loop.cli('next');
  await loop.cli('done', '--criterion', 'test -f done', '--card', 'A');
  expect((await loop.cli('next', '--yes')).stdout).toContain('Your task: card');
  expect(loop.read('../ran')).toHaveLength(4);
  loop.write({ other: '' });
  expect((await loop.json('done', '--status', 'progress')).verdict.outcome).toBe('kept');
  expect(loop.read('../ran')).toHaveLength(8);
});

test('so it does across the run that proposes and the run that accepts', async () => {
  const loop = await makeLoop(modules(2), []);
  loop.env.RAN = `${loop.outside}/ran`;
  const script = steps(says({ criteria: ['test -f done'] }), 'cp $RAN $OUT/before; touch done');
  expect([(await loop.run(script)).code, (await loop.run(script, '--yes')).code]).toEqual([2, 0]);
  expect(loop.read('../before')).toHaveLength(4);
});

test('in the checkout, a check that has turned red by itself is found out, and not held against every step', async () => {
  const loop = await makeLoop({}, ['--dod', 'test -f done', '--verify', 'test ! -f ../broken']);
  loop.set('repairs: 0');
  expect((await loop.run('touch ../broken done', '--no-worktree', '--max-cycles', '4')).code).toBe(0);
});
