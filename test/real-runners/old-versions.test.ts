import { mkdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../checks/project.ts';
import { makeLoop } from '../support/loop.ts';
import { npmRunner, pathWithOldest } from './installed.ts';

const TESTS = "it('green', () => {}); it('red', () => { throw new Error('no'); });";

async function expectToBeRead(app, command) {
  const { report, test, result } = await app.run(command);
  const seen = [test('green')?.status, test('red')?.status, report?.complete];
  expect(seen, result.output).toEqual(['passed', 'failed', true]);
  expect(await app.ranBy(test('red'))).toContain(test('red').name);
}

test.each([
  ['vitest', '0.30.1', 'vitest run --globals', TESTS],
  ['jest', '24.9.0', 'jest --env=node', TESTS],
  ['mocha', '5.2.0', 'mocha a.test.js', TESTS],
  ['ava', '3.15.0', 'ava a.test.js', `const it = require('ava'); ${TESTS.replace('() => {}', '(t) => t.pass()')}`],
  [
    'tape',
    '4.17.0',
    'tape a.test.js',
    "const it = require('tape'); it('green', (t) => t.end()); it('red', (t) => t.end(1));",
  ],
  ['@playwright/test', '1.40.1', 'playwright test', `const it = require('@playwright/test').test; ${TESTS}`],
  ['bun', '1.2.0', 'bun test', `import { it } from 'bun:test'; ${TESTS}`],
])('%s %s is read test by test', (name, version, command, source) => {
  const app = project({ 'package.json': '{}', 'a.test.js': source }, { modules: npmRunner(name, version) });
  return expectToBeRead(app, `npx ${command}`);
});

test('vitest 3.2 is read on vite 6.4, which serves no file from outside the project', () => {
  const app = project({ 'a.test.js': TESTS }, { modules: npmRunner('vitest', '3.2.7', 'vite@6.4.6') });
  return expectToBeRead(app, 'npx vitest run --globals');
});

test.each([
  ['pytest', 'pytest --version', '5.4', { 'test_a.py': 'def test_green(): pass\ndef test_red(): assert 0' }],
  [
    'go test ./...',
    'go version',
    '1.19',
    {
      'go.mod': 'module app\ngo 1.19\n',
      'a_test.go':
        'package app\nimport "testing"\nfunc Test_green(t *testing.T) {}\nfunc Test_red(t *testing.T) { t.Fail() }',
    },
  ],
])('%s is read in its oldest release', async (command, askVersion, version, files) => {
  const app = project(files, { env: { PATH: pathWithOldest(), GOROOT: undefined, CGO_ENABLED: '0' } });
  expect((await app.shell(askVersion)).output).toContain(version);
  await expectToBeRead(app, command);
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
