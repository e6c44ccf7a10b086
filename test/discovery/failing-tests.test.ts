import { describe, expect, test } from 'vitest';
import { findFailingTests, testFingerprint } from '../../src/checks/findings/failing-tests.ts';

const one = (name, status, more = {}) => ({ id: `a.test.js::${name}`, name, file: 'a.test.js', status, ...more });
const failing = (name, failure = 'AssertionError: 1 == 2') => one(name, 'failed', { failure, command: `run ${name}` });
const many = (length, failure) => Array.from({ length }, (_, index) => failing(`t${index}`, failure(index)));
const broken = (file, failure = 'SyntaxError: oops') => ({
  id: file,
  name: file,
  file,
  status: 'failed',
  wholeFile: true,
  failure,
});

function find(tests, { known = [], complete = true } = {}) {
  return findFailingTests(
    { result: { command: 'npm test' }, report: { runners: [], tests, complete } },
    new Set(known),
  );
}

test('a failing test becomes a finding with its name, file, failure and command', () => {
  const { findings } = find([one('ok', 'passed'), one('later', 'todo'), failing('adds', 'no ``` way')]);
  expect(findings).toMatchObject([
    {
      fingerprint: testFingerprint('a.test.js::adds'),
      title: 'Fix the failing test: adds',
      files: ['a.test.js'],
      tests: ['a.test.js::adds'],
      check: 'run adds',
    },
  ]);
  expect(findings[0].fingerprint).toMatch(/^[0-9a-f]{12}$/);
  expect(findings[0].body).toMatch(/`a\.test\.js`[\s\S]*````\nno ``` way\n````[\s\S]*```sh\nrun adds\n```/);
});

test('output that could not be read finds nothing and ends nothing', () => {
  const result = findFailingTests({ result: { command: 'make test' } }, new Set());
  expect(result).toMatchObject({ findings: [], problem: expect.stringContaining('make test') });
  expect(result.isGone(testFingerprint('a'))).toBe(false);
});

test.each([
  ['passes', true, [one('a', 'passed')], true],
  ['passed before a crash', true, [one('a', 'passed')], false],
  ['is absent from a complete report', true, [one('b', 'passed')], true],
  ['still fails', false, [failing('a')], true],
  ['is skipped', false, [one('a', 'skipped')], true],
  ['is marked todo', false, [one('a', 'todo')], true],
  ['is absent after a crash', false, [one('b', 'passed')], false],
  ['is absent while a file does not load', false, [broken('b.test.js')], true],
])('a test that %s is gone: %s', (_, gone, tests, complete) => {
  expect(find(tests, { complete }).isGone(testFingerprint('a.test.js::a'))).toBe(gone);
});

test('a file that failed to load is gone only when its named tests run', () => {
  const [{ fingerprint }] = find([broken('a.test.js')]).findings;
  expect(find([failing('a')]).isGone(fingerprint)).toBe(true);
  expect(find([]).isGone(fingerprint)).toBe(false);
  expect(find([{ ...broken('a.test.js'), status: 'passed' }]).isGone(fingerprint)).toBe(false);
  expect(find([one('a', 'skipped')]).isGone(fingerprint)).toBe(false);
  expect(find([one('a', 'passed'), broken('a.test.js')]).isGone(fingerprint)).toBe(false);
  expect(find([one('a', 'passed', { file: 'b.test.js' })]).isGone(fingerprint)).toBe(false);
});

test('a suite without a file is gone when its named tests run', () => {
  const [{ fingerprint }] = find([{ ...broken('the parser'), file: undefined }]).findings;
  expect(find([one('the parser > reads', 'passed', { file: undefined })]).isGone(fingerprint)).toBe(true);
  expect(find([one('the printer > prints', 'passed', { file: undefined })]).isGone(fingerprint)).toBe(false);
});

test.each([broken('src/util.rs'), { ...broken('example.test/m/util'), file: undefined }])(
  '$name, which has no tests of its own, is gone when all compiles and tests run',
  (entry) => {
    const [{ fingerprint }] = find([entry]).findings;
    expect(find([failing('a')]).isGone(fingerprint)).toBe(true);
    expect(find([]).isGone(fingerprint)).toBe(false);
    expect(find([broken('src/other.rs')], { complete: false }).isGone(fingerprint)).toBe(false);
  },
);

describe('failures with one cause', () => {
  const refused = (index) => `Error: connect ECONNREFUSED 127.0.0.1:${4000 + index}\n    at t${index} (a.js:1:1)`;

  test.each([
    refused,
    (index) => `TypeError: db.open is not a function\n    at t${index}`,
    (index) => `Cannot find module './db' from 'test/t${index}.test.js'`,
    (index) => `Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'pg' imported from test/t${index}.js`,
    (index) => `FileNotFoundError: [Errno 2] No such file: '/tmp/pytest-${index}/t${index}/db.ini'`,
    (index) => `def test_${index}():\n>   assert f()\nE   ModuleNotFoundError: No module named 'db'`,
    (index) => `panic: runtime error: nil pointer dereference at 0xc${index}f [recovered]`,
    () => "TypeError: Cannot read properties of undefined (reading 'assertions')",
    () => "SyntaxError: Unexpected token, expected ';' but found '}'",
  ])('become one finding: %s', (failure) => {
    const { findings } = find([...many(300, failure), failing('other')]);
    expect(findings.map(({ tests }) => tests.length)).toEqual([300, 1]);
    expect(findings[0].body).toContain('290 more');
  });

  test.each([
    () => 'AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:',
    () => 'Error: expect(received).toBe(expected)',
    () => 'assert 1 == 2\nE   ValueError: shown by the way',
    () => 'a_test.go:12: got 1, want 2',
    () => 'should be equal',
    () => 'Error: should be strictly equal',
    () => 'Error: Test timed out in 5000ms.',
    (index) => `TypeError: f${index} is not a function`,
  ])('are not seen in failures that only look alike: %s', (failure) => {
    expect(find(many(6, failure)).findings).toHaveLength(6);
  });

  test('need to be five', () => {
    expect(find(many(4, refused)).findings).toHaveLength(4);
    expect(find(many(5, refused)).findings).toHaveLength(1);
  });

  test('stay one finding once they have a card, until the last is mended', () => {
    const known = find(many(5, refused)).findings.map(({ fingerprint }) => fingerprint);
    const last = find(many(1, refused), { known });
    expect(last.findings.map(({ fingerprint }) => fingerprint)).toEqual(known);
    expect(last.isGone(known[0])).toBe(false);
    expect(find([one('t0', 'passed')], { known }).isGone(known[0])).toBe(true);
    expect(find([], { known, complete: false }).isGone(known[0])).toBe(false);
    expect(find([broken('a.test.js')], { known }).isGone(known[0])).toBe(false);
  });

  test('leave out a test that has a card of its own', () => {
    const { findings } = find(many(6, refused), { known: [testFingerprint('a.test.js::t0')] });
    expect(findings.map(({ tests }) => tests.length)).toEqual([5, 1]);
  });

  test.each(['SyntaxError: oops', 'db/db.go:3:9: undefined: open'])('may be files that fail to load: %s', (failure) => {
    expect(find([...'abcde'].map((name) => broken(name, failure))).findings).toHaveLength(1);
  });
});
