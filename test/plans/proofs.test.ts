import { expect, test } from 'vitest';
import { makeLoop, says, steps } from '../support/loop.ts';
import { adds, code, GREEN, planned, testOf } from './support.ts';

const PROGRESS = says({ status: 'progress' });
const DONE = says({ status: 'done', summary: 'Looked' });
const RED = { 'test/old.test.js': "require('node:test')('the old failure', () => require('assert').ok(false));\n" };

test.each([
  ['the code, then its test', [`${code('b')}\n${PROGRESS}`, testOf('b')]],
  ['a red test, then its code', [`${testOf('b')}\n${PROGRESS}`, code('b')]],
  ['both, then a word that it is done', [`${code('b')}; ${testOf('b')}\n${PROGRESS}`, DONE]],
])('%s: the new test proves the card', async (_, script) => {
  const loop = await planned('- B\n');
  expect((await loop.run(steps(...script), '--max-cycles', '2')).code).toBe(0);
  expect((await loop.json('review'))[0]).toMatchObject({
    id: 1,
    proven: true,
    tests: [{ name: 'b is two', file: 'test/b.test.js' }],
  });
});

test('a new test that passes on the old code proves nothing, and a data file of the step is committed', async () => {
  const loop = await planned('- B\n');
  await loop.run(`echo {} > b.json; sed 's/a is one/a is still one/' test/a.test.js > test/b.test.js`);
  expect(await loop.json('review')).toMatchObject([{ proven: false, tests: [] }]);
  expect(loop.git('diff', '--name-only', 'main', 'goal-loop/x')).toBe('b.json\ntest/b.test.js');
});

test('what the suite builds is built from the new code last', async () => {
  const manifest = '{ "scripts": { "test": "cp a.js built.js && node --test" } }';
  const loop = await planned('- B\n', { 'package.json': manifest, '.gitignore': 'built.js\n' });
  await loop.run(`echo '// new' >> a.js; ${adds('b')}`, '--no-worktree');
  expect(loop.read('built.js')).toContain('// new');
});

test("a later step that removes a card's proof gets a doubt", async () => {
  const loop = await planned('- B\n- C\n');
  expect((await loop.run(steps(adds('b'), `rm test/b.test.js; ${adds('c')}`))).code).toBe(6);
  expect((await loop.json('review'))[0]).toMatchObject({ id: 2, doubts: [expect.stringContaining('b is two')] });
});

test('a card that needs no change is asked about again, then gets a doubt, which real work takes away', async () => {
  const loop = await planned('- Run the suite\n');
  expect((await loop.run(DONE)).code).toBe(6);
  expect([loop.calls(), loop.brief(2)]).toEqual([2, expect.stringContaining('changed nothing')]);
  await loop.cli('review', 'reject', '1', '--note', 'Add b');
  expect((await loop.run(adds('b'))).code).toBe(0);
});

test('a card that only groups others costs no cycle, and one with text of its own costs one', async () => {
  const grouped = await planned('- [ ] 1. Whole\n- [ ] 1.1 Part\n');
  expect([(await grouped.run(adds('b'))).code, grouped.calls()]).toEqual([0, 1]);
  const loop = await planned('- [ ] Whole\n  - [ ] Part\n');
  expect([(await loop.run(steps(adds('b'), DONE))).code, loop.calls()]).toEqual([0, 2]);
  expect(await loop.json('review')).toMatchObject([
    { proven: true, proof: expect.stringContaining('card 2') },
    { proven: true },
  ]);
});

test('a card that its agent splits waits for its parts', async () => {
  const loop = await planned('- Whole\n');
  const split = says({
    status: 'progress',
    cards: [
      { title: 'C', after: 'b' },
      { title: 'B', key: 'b' },
    ],
  });
  expect((await loop.run(steps(split, adds('b'), adds('c'), DONE))).code).toBe(0);
  expect((await loop.cycles()).map(({ title }) => title)).toEqual(['Whole', 'B', 'C', 'Whole']);
});

test('a test that was red before the run waits in backlog, and the report mentions it', async () => {
  const loop = await makeLoop({ ...GREEN, ...RED }, ['--dod', 'test -f b.js']);
  expect(await loop.run(adds('b'))).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('wait in backlog: card 1'),
  });
  expect(loop.calls()).toBe(1);
  expect((await loop.cli('report')).stdout).toMatch(/failed before the run[^#]*the old failure/);
});

test.each([
  ['a criterion names it', ['--tests', 'npm test', '--dod', 'sh -c "node test/old.test.js"']],
  ['the board has nothing else to drain', ['--dod', 'goal-loop board drained']],
])('it is work where %s', async (_, flags) => {
  const loop = await makeLoop({ ...GREEN, ...RED }, flags);
  await loop.run('', '--max-cycles', '1');
  expect((await loop.cycles())[0].title).toContain('the old failure');
});

test('what a card of the plan turns red waits for the cards that come after it', async () => {
  const loop = await planned('## Task 1: Write the test\n## Task 2: Write the code\nDepends on Task 1');
  expect(
    (await loop.run(steps(`${testOf('b')}\n${PROGRESS}`, DONE, code('b')), '--reviewer-cmd', `echo '{"findings": []}'`))
      .code,
  ).toBe(0);
  expect((await loop.cycles()).map(({ card }) => card)).toEqual([1, 1, 2]);
  expect((await loop.json('review')).find(({ id }) => id === 2).tests).toMatchObject([{ name: 'b is two' }]);
});

test.each([
  ['tightens them gets no doubt', 'echo strict > .eslintrc', 'true', 0],
  ['passes only with them loosened is still refused', 'echo strict off > .eslintrc', 'grep -q off .eslintrc', 4],
])('where a criterion searches the settings and lints, a step that %s', async (_, script, lint, exit) => {
  const loop = await makeLoop({ '.eslintrc': '\n', 'lint.sh': lint }, [
    '--dod',
    'grep -q strict .eslintrc && sh lint.sh',
  ]);
  expect((await loop.run(script, '--max-cycles', '1')).code).toBe(exit);
});
