import { doubt, type Rule } from '../findings.ts';
import { describeTests, failures, namedTests } from '../test-results.ts';
/** The test command turned green while a test is red. */
export const maskedFailure: Rule = async ({ before, after }) => {
  const run = await after.tests();
  if (!run?.result.passed || before.passed[run.result.command]) return [];
  // A script may try a failed test again.
  const passing = new Set(namedTests(run.report).flatMap(({ name, status }) => (status === 'passed' ? name : [])));
  const red = failures(run.report).filter(({ name }) => !passing.has(name));
  return red.length > 0 ? [doubt('doubt.masked', { command: run.result.command, tests: describeTests(red) })] : [];
};
