import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { NASTY, packageJson, project } from './project.ts';

const HEAD = "import { test, describe, it, before } from 'node:test'; import assert from 'node:assert';\n";
const ONE = { 'a.test.mjs': `${HEAD}test('one', () => {});` };

test('tells passed, failed, skipped and todo apart, and counts neither suites nor printed lines', async () => {
  const { run, root } = project({
    'test/a.test.mjs': `${HEAD}describe('sum', () => {
      it('adds', () => console.log('ok 5 - fake'));
      it('adds', () => assert.equal(1, 2, '\\x1b[31mone is not two\\x1b[0m'));
      it.skip('later'); it.todo('some day'); it('leaves', (t) => t.skip());
    });
    test('parent', async (t) => { await t.test('child', () => {}); });`,
  });
  const { statuses, report, result, test } = await run('node --test');
  expect(statuses).toEqual({
    'test/a.test.mjs::sum > adds': 'passed',
    'test/a.test.mjs::sum > adds #2': 'failed',
    'test/a.test.mjs::sum > later': 'skipped',
    'test/a.test.mjs::sum > some day': 'todo',
    'test/a.test.mjs::sum > leaves': 'skipped',
    'test/a.test.mjs::parent > child': 'passed',
    'test/a.test.mjs::parent': 'passed',
  });
  expect(report).toMatchObject({ runners: ['node:test'], complete: true });
  expect(result).toMatchObject({ command: 'node --test', exitCode: 1, output: expect.stringContaining('not two') });
  expect(test('#2').failure).toMatch(/^one is not two\n.*\(test\/a\.test\.mjs:4:/s);
  expect(readdirSync(root).sort()).toEqual(['.keep', 'test']);
});

test('ids are the same at another path and after lines have moved', async () => {
  const source = "test(import.meta.filename, () => {}); test('x', () => {}); test('x', () => {});";
  const first = await project({ 'a.test.mjs': HEAD + source }).run('node --test');
  const second = await project({ 'a.test.mjs': `${HEAD}\n\n${source}` }, { name: 'other' }).run('node --test');
  expect(Object.keys(first.statuses)).toHaveLength(3);
  expect(second.report).toEqual(first.report);
});

test('a file that does not load, has no tests or exits is a whole file and never a test', async () => {
  const { statuses, report, test } = await project({
    'broken.test.mjs': "import './missing.mjs';",
    'empty.test.mjs': '',
    'exits.test.mjs': `${HEAD}process.exit(0); test('never', () => {});`,
    'midway.test.mjs': `${HEAD}test('first', () => {});
      test('exits', () => new Promise(() => setTimeout(() => process.exit(0), 300))); test('never', () => {});`,
  }).run('node --test');
  expect(statuses).toEqual({
    'broken.test.mjs': 'failed file',
    'empty.test.mjs': 'passed file',
    'exits.test.mjs': 'passed file',
    'midway.test.mjs::first': 'passed',
    'midway.test.mjs': 'failed file',
  });
  expect(test('broken').failure).toMatch(/^Error .*Cannot find module 'missing.mjs'/);
  expect(report.complete).toBe(false);
});

test('a test under a failed hook fails with the error of the hook', async () => {
  const source = `${HEAD}describe('db', () => { before(() => { throw new Error('no db'); }); it('reads', () => {}); });`;
  const { test } = await project({ 'a.test.mjs': source }).run('node --test');
  expect(test('reads')).toMatchObject({ status: 'failed', failure: expect.stringMatching(/^no db/) });
});

test('a run that reaches the timeout is incomplete, and its test has not passed', async () => {
  const { run } = project({
    'a.test.mjs': `${HEAD}test('hangs', () => new Promise(() => setInterval(() => {}, 99)));`,
  });
  const { report, result, statuses } = await run('node --test', { timeoutMs: 4000 });
  expect(result.ending).toBe('timeout');
  expect(report.complete).toBe(false);
  expect(Object.values(statuses)).not.toContain('passed');
});

test('no test files give a report with no tests', async () => {
  const { report } = await project({}).run('node --test');
  expect(report).toEqual({ runners: ['node:test'], tests: [], complete: true });
});

test.each([
  [
    'a nested npm script',
    'npm test',
    { 'package.json': packageJson('npm run unit', { scripts: { unit: 'node --test' } }) },
  ],
  [
    'a script that sets NODE_OPTIONS',
    'npm test',
    { 'package.json': packageJson('NODE_OPTIONS=--no-warnings node --test') },
  ],
  ['a shell script that hides the output', 'sh check.sh', { 'check.sh': 'node --test >/dev/null 2>&1' }],
  ['a reporter of its own', 'node --test --test-reporter=dot', {}],
  ['a JUnit reporter', 'node --test --test-reporter=junit --test-reporter-destination=junit.xml', {}],
  ['a file run directly', 'node a.test.mjs', {}],
])('reads the tests behind %s', async (_what, command, files) => {
  const { statuses, result } = await project({ ...ONE, ...files }).run(command);
  expect(statuses).toEqual({ 'a.test.mjs::one': 'passed' });
  expect(result.passed).toBe(true);
});

test('reads both halves of a chain, and runs each once', async () => {
  const counting = `${HEAD}import fs from 'node:fs'; test('two', () => fs.appendFileSync('../runs', 'x'));`;
  const { run, root } = project({ ...ONE, 'sub/b.test.mjs': counting });
  const { statuses } = await run('node --test a.test.mjs && cd sub && node --test');
  expect(statuses).toEqual({ 'a.test.mjs::one': 'passed', 'sub/b.test.mjs::two': 'passed' });
  expect(readFileSync(join(root, 'runs'), 'utf8')).toBe('x');
});

test("tests see the person's NODE_OPTIONS, and a run that they spawn is not read", async () => {
  const { statuses } = await project({
    'inner.mjs': `${HEAD}test('inner', () => assert.fail());`,
    'a.test.mjs': `${HEAD}import { spawnSync } from 'node:child_process';
      test('outer', () => {
        assert.equal(process.env.NODE_OPTIONS, '--no-warnings');
        const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
        assert.equal(spawnSync('node', ['--test', 'inner.mjs'], { env }).status, 1);
      });`,
  }).run('node --test', { env: { NODE_OPTIONS: '--no-warnings' } });
  expect(statuses).toEqual({ 'a.test.mjs::outer': 'passed' });
});

test('a test made by a helper belongs to the file that was run', async () => {
  const { statuses } = await project({
    'helper.mjs': `${HEAD}export const check = (name) => test(name, () => {});`,
    'a.test.mjs': "import { check } from './helper.mjs'; check('made');",
  }).run('node --test');
  expect(statuses).toEqual({ 'a.test.mjs::made': 'passed' });
});

test("a failure's command runs it alone, in its folder and with its flags and variables", async () => {
  const { run, ranBy } = project({
    'sub dir/setup.mjs': 'globalThis.ready = true;',
    'sub dir/a.test.mjs': `${HEAD}assert(ready && process.env.MODE === 'a b');
      describe('s', () => { it(${JSON.stringify(NASTY)}, () => assert.fail('x'.repeat(9000))); it('other', () => {}); });`,
  });
  const { test } = await run("cd 'sub dir' && MODE='a b' node --import ./setup.mjs --test --test-reporter spec");
  expect(Buffer.byteLength(test(NASTY).failure)).toBeLessThanOrEqual(4096);
  expect(await ranBy(test(NASTY))).toEqual([`s > ${NASTY}`]);
});

test("a failure's command never holds the value of a variable that the test command only refers to", async () => {
  const { run } = project({ 'a.test.mjs': `${HEAD}test('one', () => assert.fail());` });
  const { test } = await run('TOKEN=$VAULT node --test', { env: { VAULT: 'hunter2' } });
  expect(test('one').command).toBe("node --test '--test-name-pattern=^one$' a.test.mjs");
});

test('a file whose process is killed fails, and the run is incomplete', async () => {
  const { run } = project({ 'a.test.mjs': "process.kill(process.pid, 'SIGKILL');" });
  const { statuses, report } = await run('node --test');
  expect(statuses).toEqual({ 'a.test.mjs': 'failed file' });
  expect(report.complete).toBe(false);
});

test("a program under Node's permission model still runs", async () => {
  const flag = process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission';
  const { result } = await project({}).run(`node ${flag} -p 6*7`);
  expect(result).toMatchObject({ passed: true, stdout: '42\n' });
});
