import type { TestReport, TestRun } from './test-report.ts';

/** A report that is incomplete, or of a selection, does not tell. */
function showsNoTestRan({ complete, selected, ranUnnamed, tests }: TestReport): boolean {
  const someRan = tests.some(({ status, wholeFile }) => status === 'failed' || (status === 'passed' && !wholeFile));
  return complete && !selected && !ranUnnamed && !someRan;
}

/** A test command that exits 0 and has run no test has shown nothing, so it fails, and its output says why. */
export function failingWithoutTests(run: TestRun): TestRun {
  const { result, report } = run;
  if (!result.passed || !report || !showsNoTestRan(report)) return run;
  const runners = report.runners.join(' and ');
  const reason = report.tests.some(({ status }) => status !== 'passed')
    ? `${runners} skipped or filtered out every test, or has it as a todo. Let at least one run.`
    : `${runners} found none. Write a test, or make the command find those that exist.`;
  const output = `${result.output.trimEnd()}\n\nNo test ran, so goal-loop counts this command as failed: ${reason}\n`;
  return { ...run, ranNoTest: true, result: { ...result, passed: false, output: output.trimStart() } };
}
