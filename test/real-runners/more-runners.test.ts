import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageJson, project } from '../checks/project.ts';
import { npmRunner, pythonManagers, requireProgram } from './installed.ts';

test('bun test is read behind a script, with a file that does not load', async () => {
  const head = "import { describe, expect, test } from 'bun:test';\n";
  const app = project({
    'package.json': packageJson('bun test'),
    'a.test.ts': `${head}describe('sum', () => { describe('of two', () => { test('adds', () => expect(1).toBe(2)); test('is there', () => {}); }); }); test.skip('later', () => {});`,
    'b.test.ts': "import './none';",
  });
  const env = { PATH: `${join(npmRunner('bun'), '.bin')}:${process.env.PATH}` };
  const run = await app.run('bun run test', { env });
  expect(run.statuses).toEqual({
    'a.test.ts::sum > of two > adds': 'failed',
    'a.test.ts::sum > of two > is there': 'passed',
    'a.test.ts::later': 'skipped',
    'b.test.ts': 'failed file',
  });
  expect(run.test('adds').failure).toContain('Expected: 2');
  expect((await app.run(run.test('adds').command, { env })).statuses).toMatchObject({
    'a.test.ts::sum > of two > adds': 'failed',
  });
});

test.each(['npm test', 'npx bun test', 'pnpm test', 'yarn test'])(
  "the project's own bun is read behind %s",
  async (command) => {
    const tests =
      "import { expect, test } from 'bun:test'; test('adds', () => expect(1).toBe(2)); test('is there', () => {});";
    const app = project({ 'package.json': packageJson('bun test'), 'a.test.ts': tests }, { modules: npmRunner('bun') });
    const env = {
      PATH: [...['pnpm', 'yarn'].map((name) => join(npmRunner(name), '.bin')), process.env.PATH].join(':'),
    };
    const run = await app.run(command, { env });
    expect(run.statuses).toEqual({ 'a.test.ts::adds': 'failed', 'a.test.ts::is there': 'passed' });
    expect(await app.ranBy(run.test('adds'))).toEqual(['adds']);
  },
);

test('ava is read, with a file that does not load', async () => {
  const app = project(
    {
      'package.json': packageJson('ava', { type: 'module' }),
      'test/a.js':
        "import test from 'ava'; test('adds', (t) => t.is(1, 2)); test('is there', (t) => t.pass()); test.skip('later', () => {});",
      'test/b.js': "import './none.js';",
    },
    { modules: npmRunner('ava') },
  );
  const run = await app.run('npm test');
  expect(run.statuses).toEqual({
    'a > adds': 'failed',
    'a > is there': 'passed',
    'a > later': 'skipped',
    'test/b.js': 'failed file',
  });
  expect(await app.ranBy(run.test('adds'))).not.toContain('a > is there');
});

test("Playwright is read, and the settings' reporter still prints", async () => {
  const app = project(
    {
      'package.json': packageJson('playwright test'),
      'playwright.config.js': "module.exports = { reporter: 'list' };",
      'a.spec.js':
        "const { test, expect } = require('@playwright/test'); test.describe('sum', () => { test('adds', () => expect(1).toBe(2)); test('is there', () => {}); }); test.skip('later', () => {});",
    },
    { modules: npmRunner('@playwright/test') },
  );
  const run = await app.run('npm test');
  expect(run.statuses).toEqual({
    'a.spec.js::sum > adds': 'failed',
    'a.spec.js::sum > is there': 'passed',
    'a.spec.js::later': 'skipped',
  });
  expect([run.report.complete, run.result.output]).toEqual([true, expect.stringContaining('1 passed')]);
  expect(await app.ranBy(run.test('adds'))).toEqual(['sum > adds']);
});

test('unittest is read, with subtests and a file that does not import', async () => {
  const app = project({
    'tests/__init__.py': '',
    'tests/test_a.py': `import unittest
class Sum(unittest.TestCase):
    def test_adds(self): self.assertEqual(1, 2)
    def test_is_there(self): pass
    def test_rows(self):
        for n in (0, 1):
            with self.subTest(n): self.assertFalse(n)
    @unittest.skip("no")
    def test_later(self): pass
`,
    'tests/test_b.py': 'import none',
  });
  const run = await app.run('python3 -m unittest');
  expect(run.statuses).toEqual({
    'tests/test_a.py::Sum > test_adds': 'failed',
    'tests/test_a.py::Sum > test_is_there': 'passed',
    'tests/test_a.py::Sum > test_later': 'skipped',
    'tests/test_a.py::Sum > test_rows': 'failed',
    'tests/test_b.py': 'failed file',
  });
  expect([run.report.complete, run.test('test_adds').failure]).toEqual([
    true,
    expect.stringMatching(/^AssertionError: 1 != 2/),
  ]);
  expect(await app.ranBy(run.test('test_adds'))).toEqual(['Sum > test_adds']);
});

test.each(['', ' --parallel 2'])("Django's `manage.py test%s` is read", async (flags) => {
  const testCase = (name, body) => `from django.test import SimpleTestCase\nclass ${name}(SimpleTestCase):\n${body}`;
  const app = project({
    'manage.py':
      'from django.core.management import execute_from_command_line as run\nif __name__ == "__main__": run()\n',
    'mine.py': 'SECRET_KEY = "x"\n',
    'shop/__init__.py': '',
    'shop/tests.py': testCase('Sum', '    def test_adds(self): pass\n    def test_is_there(self): pass\n'),
    'shop/test_more.py': testCase('Sum', `    def test_adds(self): self.assertTrue(${flags ? 1 : 0})\n`),
  });
  const run = await app.run(`${pythonManagers()}/python3 manage.py test --settings mine${flags}`);
  expect(run.statuses).toEqual({
    'shop/test_more.py::Sum > test_adds': flags ? 'passed' : 'failed',
    'shop/tests.py::Sum > test_adds': 'passed',
    'shop/tests.py::Sum > test_is_there': 'passed',
  });
  if (!flags) expect(await app.ranBy(run.test('test_adds'))).toEqual(['Sum > test_adds']);
});

test("a project's own sitecustomize still runs", async () => {
  const app = project({ 'own/sitecustomize.py': 'print("own")' });
  const { result } = await app.run('PYTHONPATH=$PYTHONPATH:own python3 -c pass');
  expect(result.output).toBe('own\n');
});

test('cargo nextest is read, and so is its compile error', async () => {
  requireProgram('cargo', 'nextest', '--version');
  const app = project({
    'Cargo.toml': '[package]\nname = "sum"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': '#[test] fn adds() { assert_eq!(1, 2); }\n#[test] fn is_there() {}\n',
  });
  const run = await app.run('cargo nextest run');
  expect(run.statuses).toEqual({ 'sum > adds': 'failed', 'sum > is_there': 'passed' });
  expect(await app.ranBy(run.test('adds'))).toEqual(['sum > adds']);
  app.write({ 'src/lib.rs': 'fn a() { none() }' });
  expect((await app.run('cargo nextest run')).statuses).toEqual({ 'src/lib.rs': 'failed file' });
});

test.each([
  ['green', 'module.exports = 1;'],
  ['red', 'var unused;'],
])('jest is read behind a lint that is %s', async (colour, source) => {
  const eslint = join(npmRunner('eslint'), '.bin/eslint');
  const app = project(
    {
      'package.json': packageJson('npm run lint && jest', { scripts: { lint: `${eslint} a.js` } }),
      'eslint.config.js': "module.exports = [{ rules: { 'no-var': 'error' } }];",
      'a.js': source,
      'a.test.js': "it('adds', () => {});",
    },
    { modules: npmRunner('jest') },
  );
  const { statuses, result } = await app.run('npm test');
  expect([statuses['a.test.js::adds'], result.passed]).toEqual(['passed', colour === 'green']);
});
