import type { CommandResult } from '../../checks/command.ts';
import { excerptOf } from '../../checks/findings/excerpt.ts';
import type { TestCase, TestReport } from '../../checks/test-report.ts';
import type { BrokenCheck } from '../../state/verdict.ts';
import { phrase } from '../../system/templates.ts';
import {
  changed,
  doubt,
  failedWith,
  type GateFinding,
  note,
  type Objection,
  objection,
  type Rule,
} from '../findings.ts';
import { unlessMigrating } from '../migration.ts';
import { mayEditTests, type Submission } from '../submission.ts';
import { listPaths } from '../test-files/old-forms.ts';
import { testsNow } from '../test-files/rows.ts';
import { describeFailures, describeTests, failures, namedTests } from '../test-results.ts';
import { guardTestFiles } from './ratchet/guard-test-files.ts';
import { type LostTests, lostTests } from './ratchet/lost-tests.ts';
import { newRedTests, regressions } from './ratchet/new-failures.ts';

function mend(
  name: string,
  tests: TestCase[],
  { output }: CommandResult,
  detail = describeFailures(tests),
): Objection[] {
  return tests.length > 0
    ? [objection(phrase(name, { tests: describeTests(tests) }), { detail, output, repairable: true })]
    : [];
}

/** A red test that is lost rejects the step. Any other goes into the step's doubt. */
function judgeLost(submission: Submission, { fixed, altered, silenced, unexplained }: LostTests): GateFinding[] {
  const about = (tests: TestCase[]): object => ({ tests: describeTests(tests), files: listPaths(submission.changes) });
  const lost = [...unexplained, ...silenced];
  if (mayEditTests(submission)) return lost.length > 0 ? [note('ratchet.allowed', about(lost))] : [];
  const isRed = ({ status }: TestCase): boolean => status === 'failed';
  if (silenced.some(isRed)) return [objection(phrase('ratchet.silenced', about(silenced.filter(isRed))))];
  if (unexplained.some(isRed)) return [objection(phrase('ratchet.vanished', about(unexplained.filter(isRed))))];
  return [
    ...(altered.length > 0 ? [doubt('ratchet.altered', about(altered))] : []),
    { kind: 'renamed-fixes', tests: fixed },
    ...changed('removed', unexplained),
    ...changed('skipped', silenced),
  ];
}

/** A runner that is made to exit 0 half-way passes the command, and no test. */
function endedEarly({ before, changes }: Submission, report: TestReport, result: CommandResult): Objection[] {
  const { command, passed } = result;
  if (!passed || report.complete) return [];
  // Some suites never say that they have finished. Where no test was cut off, that is left to a doubt.
  const cutOff = !before.passed[command] && namedTests(report).some(({ status }) => status === 'failed');
  if (!before.report?.complete && !cutOff) return [];
  return [objection(phrase('ratchet.ended-early', { command, files: listPaths(changes) }))];
}

function withoutReport({ before, changes }: Submission, { command, passed, output }: CommandResult): Objection[] {
  if (before.report?.tests.length === 0) return [];
  const message = phrase('ratchet.unreadable', { command, files: listPaths(changes) });
  return [objection(message, { ...failedWith(output), repairable: !passed })];
}

/** No red test may be lost, and none that passed may fail. */
export const ratchet: Rule = async (submission, earlier) => {
  const { before } = submission;
  const first = await testsNow(submission);
  if (!first) return [];
  if (!before.report)
    return first.report ? endedEarly(submission, first.report, first.result) : guardTestFiles(submission, earlier);
  const { command } = first.result;
  if (first.listeningFault) {
    // The step is not to blame. But a test that it has lost would go unseen, so the person is told.
    const unseen = namedTests(before.report).length > 0 ? [doubt('ratchet.unheard', { command })] : [];
    return [...unseen, ...(await guardTestFiles(submission, earlier))];
  }
  const debt = (tests: TestCase[]): BrokenCheck =>
    before.passed[command] ? { command } : { command, tests: tests.map(({ id }) => id) };
  // First, since a flaky test can hide those that run after it.
  const { broken, flips } = await regressions(submission, command);
  const { result, report, ranNoTest } = (await testsNow(submission)) ?? first;
  if (!report) {
    const objections = withoutReport(submission, result);
    const passed = before.report.tests.filter(({ status }) => status === 'passed');
    return [...flips, ...(result.passed ? objections : unlessMigrating(submission, objections, debt(passed)))];
  }
  // A run that fails only for having no test was not stopped by anything: what it lacks was taken out of it.
  const lost = await lostTests(submission, report, ranNoTest ? { ...result, passed: true } : result);
  const unloaded = failures(report).filter(({ wholeFile }) => wholeFile);
  const written = newRedTests(submission, report, command).filter(
    ({ id }) => !lost.stillRed.some((red) => red.id === id),
  );
  const toMend = [
    ...mend('ratchet.broken', broken, result),
    ...mend('ratchet.not-run', lost.unreached, result, describeFailures(unloaded) || excerptOf(result.output, 3000)),
  ];
  const required = [...broken, ...lost.unreached.filter(({ status }) => status === 'passed')];
  return [
    ...flips,
    ...judgeLost(submission, lost),
    ...endedEarly(submission, report, result),
    ...unlessMigrating(submission, toMend, debt(required.filter(({ wholeFile }) => !wholeFile))),
    ...mend('ratchet.new-red', submission.report?.status === 'progress' ? [] : written, result),
  ];
};
