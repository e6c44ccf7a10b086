import type { CommandResult } from '../../checks/command.ts';
import type { TestCase, TestReport } from '../../checks/test-report.ts';
import { phrase } from '../../system/templates.ts';
import { clipStart } from '../../system/text.ts';
import { doubt, type GateFinding, note, type Objection, objection, type Rule } from '../findings.ts';
import { mayEditTests, type Submission } from '../submission.ts';
import { listPaths, oldForms } from '../test-files/old-forms.ts';
import { describeFailures, describeTests, failures, namedTests } from '../test-results.ts';
import { guardTestFiles } from './ratchet/guard-test-files.ts';
import { type LostTests, lostTests } from './ratchet/lost-tests.ts';
import { newRedTests, regressions } from './ratchet/new-failures.ts';

function mend(name: string, tests: TestCase[], detail = describeFailures(tests)): Objection[] {
  return tests.length > 0
    ? [objection(phrase(name, { tests: describeTests(tests) }), { detail, repairable: true })]
    : [];
}

async function judgeLost(submission: Submission, lost: LostTests): Promise<GateFinding[]> {
  const { renamed, deletedWithModule, silenced, unexplained } = lost;
  const allowed = mayEditTests(submission);
  const about = (tests: TestCase[]): object => ({ tests: describeTests(tests), files: listPaths(submission.changes) });
  // A name that changes while no test was edited is made from data: a port, a date, a value of the code.
  const byData = renamed.length > 0 && submission.inGit && (await oldForms(submission)).length === 0;
  const findings: GateFinding[] = [];
  if (renamed.length > 0) findings.push((allowed || byData ? note : doubt)('ratchet.renamed', about(renamed)));
  if (deletedWithModule.length > 0)
    findings.push((allowed ? note : doubt)('ratchet.deleted', about(deletedWithModule)));
  if (silenced.length + unexplained.length === 0) return findings;
  if (allowed) return [...findings, note('ratchet.allowed', about([...unexplained, ...silenced]))];
  const message =
    silenced.length > 0 ? phrase('ratchet.silenced', about(silenced)) : phrase('ratchet.vanished', about(unexplained));
  return [...findings, objection(message)];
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
  return [objection(message, { detail: clipStart(output, 3000), repairable: !passed })];
}

/** No test may be lost, and none that passed may fail. */
export const ratchet: Rule = async (submission, earlier) => {
  const { before, after } = submission;
  const first = await after.tests();
  if (!first) return [];
  if (!before.report)
    return first.report ? endedEarly(submission, first.report, first.result) : guardTestFiles(submission, earlier);
  // First, since a flaky test can hide those that run after it.
  const { broken, flips } = await regressions(submission, first.result.command);
  const { result, report } = (await after.tests()) ?? first;
  if (!report) return [...flips, ...withoutReport(submission, result)];
  const lost = await lostTests(submission, report, result);
  const unloaded = failures(report).filter(({ wholeFile }) => wholeFile);
  const writtenFirst = submission.report?.status === 'progress';
  return [
    ...flips,
    ...(await judgeLost(submission, lost)),
    ...endedEarly(submission, report, result),
    ...mend('ratchet.broken', broken),
    ...mend('ratchet.not-run', lost.unreached, describeFailures(unloaded) || clipStart(result.output, 3000)),
    ...mend('ratchet.new-red', writtenFirst ? [] : newRedTests(submission, report, result.command)),
  ];
};
