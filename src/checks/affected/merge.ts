import { dirname } from 'node:path';
import type { Selection, TestCase, TestRun } from '../test-report.ts';
import { testFilesOf } from './place.ts';

/** Go builds and runs a package as one. */
const unitOf = (file = ''): string => (file.endsWith('.go') ? dirname(file) : file);

const failedIn = (tests: TestCase[] = []): TestCase[] => tests.filter(({ status }) => status === 'failed');

/** A run of some tests, with the earlier results of those that it left out. */
export function withEarlierResults(run: TestRun, earlier: TestRun, { changed, skip }: Selection): TestRun {
  const { report, result } = run;
  const [old, marks] = [earlier.report, { isPartial: true, wholeMs: earlier.wholeMs ?? earlier.result.durationMs }];
  if (!report || !old) return { ...run, ...marks };
  const anew = new Set([...testFilesOf(report), ...changed].map(unitOf));
  const skipped = new Set(skip);
  const wasLeftOut = (file = ''): boolean =>
    !anew.has(unitOf(file)) && (report.selected === 'packages' || skipped.has(file) || !old.loads?.[file]);
  const stand = old.tests.filter(({ file }) => wasLeftOut(file));
  const red = failedIn(stand).map(
    ({ name, failure = '' }) => `Still failing, and not run again: ${name}: ${failure.split('\n')[0]}`,
  );
  // An import inside a function shows only in the runs that call it.
  const loads = { ...old.loads };
  for (const [file, paths] of Object.entries(report.loads ?? {}))
    loads[file] = [...new Set([...(loads[file] ?? []), ...paths])];
  const runners = [...new Set([...old.runners, ...report.runners])];
  return {
    ...marks,
    result:
      red.length > 0
        ? { ...result, passed: false, exitCode: result.exitCode || 1, output: [result.output, ...red].join('\n') }
        : result,
    report: { runners, tests: [...report.tests, ...stand], complete: report.complete, loads },
  };
}

/** Whether a selected run says what the whole would: it ran something, and a test explains its failure. */
export function isTelling({ result, report }: TestRun, earlier: TestRun, { changed }: Selection): boolean {
  if (result.ending === 'timeout') return true;
  if (!report || !earlier.report) return !report && !earlier.report && earlier.result.passed;
  if (!report.complete || result.passed !== (failedIn(report.tests).length === 0)) return false;
  const known = new Set([...testFilesOf(earlier.report), ...changed].map(unitOf));
  // In `a && b`, a red test of `a` that is left out lets `b` run, which the whole never gets to.
  const gotFurther = !earlier.result.passed && report.tests.some(({ file }) => !known.has(unitOf(file)));
  // So does a red suite whose failure is no test's.
  const hidesFailure = !earlier.result.passed && failedIn(earlier.report.tests).length === 0;
  return report.tests.length > 0 && !gotFurther && !hidesFailure;
}
