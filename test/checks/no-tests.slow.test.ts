import { expect, test } from 'vitest';
import { BROKEN_SUM, drive, FIX_SUM, makeLoop, steps } from '../support/loop.ts';
import { makeRepo } from '../support/repo.ts';
import { packageJson, project } from './project.ts';

const HEAD = "import { describe, test } from 'node:test';\n";
const ONE = `${HEAD}test('one', () => {});`;
const UNFOUND = {
  'package.json': BROKEN_SUM['package.json'],
  'sum.js': BROKEN_SUM['sum.js'],
  'sum.check.js': BROKEN_SUM['sum.test.js'],
};

test.each([
  ['no test file', 'node --test', {}],
  ['an empty file', 'node --test', { 'a.test.mjs': '' }],
  ['a file that declares none', 'node --test', { 'a.test.mjs': HEAD }],
  ['only skips and todos', 'node --test', { 'a.test.mjs': `${HEAD}test.skip('a'); test.todo('b');` }],
  ['a skipped suite', 'node --test', { 'a.test.mjs': `${HEAD}describe.skip('s', () => test('a'));` }],
  ['a filter that matches none', 'node --test --test-name-pattern=other', { 'a.test.mjs': ONE }],
  ['an empty TAP plan', 'echo 1..0', {}],
  ['an empty JUnit report', `echo '<testsuite tests="0"/>' > junit.xml`, {}],
])('%s is no pass', (_, command, files) => project(files).expectNoTestRan(command));

test.each([
  ['a script of bare assertions', 'node --test', { 'a.test.mjs': "import assert from 'node:assert'; assert(1);" }],
  ['tests in one package of two', 'cd a && node --test && cd ../b && node --test', { 'a/x': '', 'b/a.test.mjs': ONE }],
  ['a suite that cannot be read', 'true', {}],
])('%s passes', async (_, command, files) => {
  expect((await project(files).check(command)).result.passed).toBe(true);
});

test('the person and the agent are told, and a step that finds the tests is kept', async () => {
  const loop = await makeLoop(UNFOUND, ['--dod', 'npm test']);
  expect(await loop.cli('check')).toMatchObject({ code: 1, stdout: expect.stringContaining('No test ran') });
  expect((await loop.cli('status')).stdout).toContain('npm test (it ran no test)');
  const script = packageJson('node --test sum.check.js', { type: 'module' });
  const run = await loop.run(`${FIX_SUM}; echo '${script}' > package.json`, '--max-cycles', '2');
  expect(loop.brief(1)).toContain('No test ran');
  expect([run.code, loop.calls()], run.output).toEqual([6, 1]);
});

test('a criterion that filters out every test is red until its test is written', async () => {
  const flags = ['--tests', 'node --test', '--dod', 'node --test --test-name-pattern=two'];
  const loop = await makeLoop({ 'a.test.mjs': ONE }, flags);
  const run = await loop.run(
    `echo "${HEAD}import assert from 'node:assert'; test('two', () => assert.equal(Math.max(1, 2), 2));" > b.test.mjs`,
    '--max-cycles',
    '2',
  );
  expect([run.code, loop.calls()], run.output).toEqual([0, 1]);
});

test('a guessed test command that finds no test does not become the goal', async () => {
  const loop = drive(makeRepo(UNFOUND));
  const run = await loop.run(`echo "${ONE}" > a.test.js`, '--goal', 'Add a dark theme', '--max-cycles', '1');
  expect(run.code, run.output).not.toBe(0);
  expect(loop.brief(1)).toContain('"criteria"');
});

test('a command with no test still guards what else it does, and cannot be swapped for one that does nothing', async () => {
  const files = { 'package.json': packageJson('node --check a.js && node --test'), 'a.js': '' };
  const loop = await makeLoop(files, ['--dod', 'npm test']);
  loop.set('repairs: 0');
  const agent = steps('echo "(" > a.js', `echo '${packageJson('true')}' > package.json`, 'echo 1 > a.js');
  await loop.run(agent, '--max-cycles', '3');
  expect((await loop.cycles()).map(({ outcome }) => outcome)).toEqual(['rejected', 'rejected', 'kept']);
});
