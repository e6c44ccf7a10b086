import { mkdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../checks/project.ts';
import { makeLoop } from '../support/loop.ts';
import { npmRunner } from './installed.ts';

const TESTS = "it('green', () => {}); it('red', () => { throw new Error('no'); });";

test.each([
  ['vitest', '0.30.1', 'run --globals', TESTS],
  ['jest', '24.9.0', '--env=node', TESTS],
  ['mocha', '5.2.0', 'a.test.js', TESTS],
  ['ava', '3.15.0', 'a.test.js', `const it = require('ava'); ${TESTS.replace('() => {}', '(t) => t.pass()')}`],
])('%s %s is read test by test', async (name, version, flags, source) => {
  const app = project({ 'package.json': '{}', 'a.test.js': source }, { modules: npmRunner(name, version) });
  const { report, test, result } = await app.run(`npx ${name} ${flags}`);
  expect([test('green')?.status, test('red')?.status, report?.complete], result.output).toEqual([
    'passed',
    'failed',
    true,
  ]);
});

test('a runner that is too old to be read runs as ever, and the run says how it is judged', async () => {
  const tests = 'node_modules/mocha/bin/mocha a.test.js';
  const loop = await makeLoop({ '.gitignore': 'node_modules\n', 'a.test.js': TESTS }, [
    '--tests',
    tests,
    '--dod',
    tests,
  ]);
  mkdirSync(loop.path('node_modules'));
  symlinkSync(`${npmRunner('mocha', '3.5.3')}/mocha`, loop.path('node_modules/mocha'));
  const run = await loop.run('echo "it(\'new\', () => {});" > b.js', '--max-cycles', '2');
  expect(run.code, run.output).toBe(4);
  expect(run.output.match(/judged by its exit code alone/g)).toHaveLength(1);
});
