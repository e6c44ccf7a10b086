import { expect, test } from 'vitest';
import { relevantChanges, selectionFor } from '../../src/checks/affected/place.ts';
import { selects } from '../../src/checks/affected/run.ts';
import { isOverdue } from '../../src/checks/time-limit.ts';

const tests = ['a.test.js', 'b.test.js'].map((file) => ({ id: file, name: 'x', file, status: 'passed' }));
const loads = {
  'a.test.js': ['a.js'],
  'b.test.js': ['b.js'],
  'a.js': ['a.json', 'both.js'],
  'b.js': ['both.js', 'db.js'],
  'setup.js': ['db.js'],
};
const MOCHA = { runners: ['mocha'], complete: true, tests, loads };
const VITEST = { runners: ['vitest'], complete: true, tests };
const ALL = undefined;

test.each([
  [MOCHA, 'a.js', 'modified', ['b.test.js']],
  [MOCHA, 'a.json', 'modified', ['b.test.js']],
  [MOCHA, 'b.js', 'deleted', ['a.test.js']],
  [MOCHA, 'both.js', 'modified', []],
  [MOCHA, 'c.test.js', 'added', ['a.test.js', 'b.test.js']],
  [MOCHA, '__snapshots__/a.test.js.snap', 'modified', ['b.test.js']],
  [MOCHA, 'db.js', 'modified', ALL],
  [MOCHA, 'never-loaded.js', 'modified', ALL],
  [MOCHA, 'data.csv', 'modified', ALL],
  [MOCHA, 'package-lock.json', 'modified', ALL],
  [MOCHA, 'test/fixtures/a.md', 'modified', ALL],
  [VITEST, 'any.ts', 'modified', []],
  [VITEST, 'any.ts', 'deleted', ALL],
  [VITEST, 'vitest.config.ts', 'modified', ALL],
  [{ ...VITEST, complete: false }, 'any.ts', 'modified', ALL],
  [{ ...VITEST, tests: [{ id: 'x', name: 'x', status: 'passed' }] }, 'any.ts', 'modified', ALL],
])('%# %s is placed', (report, path, kind, skip) => {
  expect(selectionFor(report, relevantChanges([{ path, kind }]))?.skip).toEqual(skip);
});

test.each([
  [undefined, { result: { durationMs: 19_000 } }, false],
  [undefined, { result: { durationMs: 21_000 } }, true],
  [undefined, { result: { durationMs: 1000 }, wholeMs: 21_000 }, true],
  [false, { result: { durationMs: 21_000 } }, false],
  [true, { result: { durationMs: 1 } }, true],
  [true, { result: { durationMs: 1 }, needsWhole: true }, false],
])('affected: %s after %j selects: %s', (affected, run, wanted) =>
  expect(selects({ tests: { affected } }, run)).toBe(wanted),
);

test.each([
  ['a first run whose tests keep finishing', 50, undefined, 1, false],
  ['a first run that hangs', 11, undefined, 11, true],
  ['a quick suite that hangs', 3, 0.1, 3, true],
  ['a slow suite within its usual time', 30, 20, 10, false],
  ['a cold build', 9, 0.1, undefined, false],
  ['a build that hangs', 11, 0.1, undefined, true],
])('with no timeout set, %s', (_, elapsed, last, quiet, wanted) => {
  const ms = (minutes) => minutes && minutes * 60_000;
  expect(isOverdue({ elapsedMs: ms(elapsed), lastMs: ms(last), quietMs: ms(quiet) })).toBe(wanted);
});
