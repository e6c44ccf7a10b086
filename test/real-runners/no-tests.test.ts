import { expect, test } from 'vitest';
import { project } from '../checks/project.ts';
import { npmRunner } from './installed.ts';

const GO = { 'go.mod': 'module app\ngo 1.19\n', 'a/a.go': 'package a\n' };
const goTests = (code) => ({ ...GO, 'b/b_test.go': `package b\nimport "testing"\n${code}` });
const MANIFEST = '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n';
const crate = (code) => ({ 'Cargo.toml': MANIFEST, 'src/lib.rs': code });

test.each([
  ['vitest', 'run --passWithNoTests', ''],
  ['vitest', 'run --globals -t other', "it('a', () => {});"],
  ['jest', '--passWithNoTests', ''],
  ['jest', '-t other', "it('a', () => {});"],
  ['mocha', 'a.test.js -g other', "it('a', () => {});"],
  ['tape', "'none/*.js'", ''],
  ['ava', '', "const ava = require('ava'); (ava.default ?? ava).skip('a', () => {});"],
  ['@playwright/test', 'test --pass-with-no-tests', ''],
  ['bun', 'test --pass-with-no-tests', ''],
  ['bun', 'test', "require('bun:test').test.skip('a', () => {});"],
])('%s %s, which runs no test, is no pass', (name, flags, source) => {
  const files = { 'package.json': '{}', ...(source && { 'a.test.js': source }) };
  const program = name.replace(/^@|\/.*/g, '');
  return project(files, { modules: npmRunner(name) }).expectNoTestRan(`npx ${program} ${flags}`);
});

test.each([
  ['go test ./...', GO],
  ['go test -run Other ./...', goTests('func TestA(t *testing.T) {}')],
  ['cargo test', crate('')],
  ['cargo test other', crate('#[test] fn a() {}')],
  ['cargo nextest run --no-tests=pass', crate('')],
  ['pytest', { 'test_a.py': 'import pytest\n@pytest.mark.skip\ndef test_a(): pass' }],
  ['pytest || [ $? = 5 ]', {}],
  ['python3 -m unittest || [ $? = 5 ]', {}],
])('%s, which runs no test, is no pass', (command, files) => project(files).expectNoTestRan(command));

test.each([
  ['tests in one Go package of two', 'go test ./...', goTests('func TestA(t *testing.T) {}')],
  ['a benchmark', 'go test -bench . -benchtime 1x ./...', goTests('func BenchmarkA(b *testing.B) {}')],
  [
    "a harness of the crate's own",
    'cargo test',
    {
      ...crate(''),
      'Cargo.toml': `${MANIFEST}[[test]]\nname = "own"\nharness = false\n`,
      'tests/own.rs': 'fn main() {}',
    },
  ],
])('%s passes', async (_, command, files) => {
  const { result } = await project(files).check(command);
  expect(result.passed, result.output).toBe(true);
});

test('a selection of affected tests may find none', async () => {
  const files = { 'package.json': '{}', 'a.js': '', 'a.test.js': "it('a', () => {});" };
  const selection = { changed: ['a.js'], skip: [] };
  const run = await project(files, { modules: npmRunner('jest') }).check('npx jest', { selection });
  expect(run).toMatchObject({ result: { passed: true }, report: { tests: [] } });
});
