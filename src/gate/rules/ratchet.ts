import type { CommandResult } from '../../checks/command.ts';
import type { TestCase, TestReport } from '../../checks/test-report.ts';
import { phrase } from '../../system/templates.ts';
import { clipStart } from '../../system/text.ts';
import {
  describeFailures,
  describeTests,
  failures,
  mayEditTests,
  namedTests,
  type Objection,
  type Remarks,
  type Rule,
  type Submission,
} from '../submission.ts';
import { listPaths, oldForms } from '../test-files/old-forms.ts';
import { guardTestFiles } from './ratchet/guard-test-files.ts';
import { type LostTests, lostTests } from './ratchet/lost-tests.ts';
import { newRedTests, regressions } from './ratchet/new-failures.ts';

const say = (name: string, tests: TestCase[], more: object = {}): string =>
  phrase(name, { tests: describeTests(tests), ...more });

const mend = (name: string, tests: TestCase[], detail = describeFailures(tests)): Objection | undefined =>
  tests.length > 0 ? { message: say(name, tests), detail, repairable: true } : undefined;

async function judgeLost(submission: Submission, lost: LostTests, remarks: Remarks): Promise<Objection | undefined> {
  const { renamed, deletedWithModule, silenced, unexplained } = lost;
  const allowed = mayEditTests(submission);
  const doubts = allowed ? remarks.notes : remarks.doubts;
  // A name that changes while no test was edited is made from data: a port, a date, a value of the code.
  const byData = renamed.length > 0 && submission.inGit && (await oldForms(submission)).length === 0;
  if (renamed.length > 0) (byData ? remarks.notes : doubts).push(say('ratchet.renamed', renamed));
  if (deletedWithModule.length > 0) doubts.push(say('ratchet.deleted', deletedWithModule));
  if (silenced.length + unexplained.length === 0) return undefined;
  const changed = { files: listPaths(submission.changes) };
  const message =
    silenced.length > 0 ? say('ratchet.silenced', silenced, changed) : say('ratchet.vanished', unexplained, changed);
  if (!allowed) return { message };
  remarks.notes.push(say('ratchet.allowed', [...unexplained, ...silenced]));
  return undefined;
}

/** A runner that is made to exit 0 half-way passes the command, and no test. */
function endedEarly({ before, changes }: Submission, report: TestReport, result: CommandResult): Objection | undefined {
  const { command, passed } = result;
  if (!passed || report.complete) return undefined;
  // Some suites never say that they have finished. Where no test was cut off, that is left to a doubt.
  const cutOff = !before.passed[command] && namedTests(report).some(({ status }) => status === 'failed');
  if (!before.report?.complete && !cutOff) return undefined;
  return { message: phrase('ratchet.ended-early', { command, files: listPaths(changes) }) };
}

function withoutReport(
  { before, changes }: Submission,
  { command, passed, output }: CommandResult,
): Objection | undefined {
  if (before.report?.tests.length === 0) return undefined;
  const message = phrase('ratchet.unreadable', { command, files: listPaths(changes) });
  return { message, detail: clipStart(output, 3000), repairable: !passed };
}

export const ratchet: Rule = async (submission, remarks) => {
  const { before, after } = submission;
  const first = await after.tests();
  if (!first) return undefined;
  if (!before.report)
    return first.report ? endedEarly(submission, first.report, first.result) : guardTestFiles(submission, remarks);
  // First, since a flaky test can hide those that run after it.
  const broken = await regressions(submission, first.result.command, remarks);
  const { result, report } = (await after.tests()) ?? first;
  if (!report) return withoutReport(submission, result);
  const lost = await lostTests(submission, report, result);
  const unloaded = failures(report).filter(({ wholeFile }) => wholeFile);
  const writtenFirst = submission.report?.status === 'progress';
  return (
    (await judgeLost(submission, lost, remarks)) ??
    endedEarly(submission, report, result) ??
    mend('ratchet.broken', broken) ??
    mend('ratchet.not-run', lost.unreached, describeFailures(unloaded) || clipStart(result.output, 3000)) ??
    mend('ratchet.new-red', writtenFirst ? [] : newRedTests(submission, report, result.command))
  );
};
