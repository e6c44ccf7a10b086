import type { TestCase, TestRun } from '../../checks/test-report.ts';
import { phrase } from '../../system/templates.ts';
import { has } from '../findings.ts';
import { replayCommand } from '../rules/replay/commands.ts';
import { ranThrough } from '../rules/replay/mended-files.ts';
import { notPassingWith } from '../rules/replay/tests.ts';
import type { Submission } from '../submission.ts';
import { isOwnFile } from '../test-files/adapted.ts';
import { editedTests, keyOfTest, sourcesOf } from '../test-files/edited-tests.ts';
import { listPaths, type OldForm, oldForms } from '../test-files/old-forms.ts';
import { isCosmetic, testEdit } from '../test-files/text.ts';
import { byId, describeTests, failures } from '../test-results.ts';

async function needsEdits(
  submission: Submission,
  command: string,
  forms: OldForm[],
  known?: TestRun,
): Promise<boolean> {
  return has(await replayCommand(submission, command, forms, { doubted: false, known }), 'doubt');
}

/** What in the suite fails with the old forms, if anything. */
async function auditSuite(submission: Submission, run: TestRun, forms: OldForm[]): Promise<string | undefined> {
  const { command } = run.result;
  const redAnyway = byId(failures(run.report));
  const declared = (await editedTests(submission)).old;
  const isLoopsOwn = (test: TestCase): boolean =>
    sourcesOf(test, declared).some((source) => submission.wroteTests.includes(keyOfTest(source)));
  const old = await notPassingWith(submission, forms, (report) =>
    failures(report).filter((test) => !redAnyway.has(test.id) && !isLoopsOwn(test)),
  );
  if (old.red.length > 0) return describeTests(old.red);
  const isUnproven = ({ path, content }: OldForm): boolean =>
    ranThrough(run.report, path) &&
    !ranThrough(old.run?.report, path) &&
    !isCosmetic(testEdit(path, content, submission.newFile(path)));
  const fails =
    !old.run?.result.passed && (forms.some(isUnproven) || (await needsEdits(submission, command, forms, old.run)));
  return fails ? `\`${command}\`` : undefined;
}

async function whatFails(submission: Submission, forms: OldForm[]): Promise<string | undefined> {
  const run = await submission.after.tests();
  const suite = run?.report && run.result.command;
  let what = suite ? await auditSuite(submission, run, forms) : undefined;
  for (const command of Object.keys(submission.before.passed)) {
    if (!what && command !== suite && (await needsEdits(submission, command, forms))) what = `\`${command}\``;
  }
  return what;
}

/**
 * The replay once more, at the finish line, against each file as it was before the loop first edited it. A step may
 * prepare a pass that only a later step collects, and no single replay sees both. Returns the doubts.
 */
export async function earlierEdits(submission: Submission): Promise<string[]> {
  const forms: OldForm[] = [];
  for (const form of await oldForms(submission))
    if (!(await isOwnFile(submission, form.path, form.content))) forms.push(form);
  const edited = forms.filter(({ kind }) => kind !== 'added');
  const what = edited.length > 0 && (await whatFails(submission, edited));
  // New tests may need a helper in its new form, and a new snapshot may need its test.
  const newTests = forms.filter(({ kind, role }) => kind === 'added' && (role === 'test' || role === 'snapshot'));
  if (!what || (newTests.length > 0 && !(await whatFails(submission, [...edited, ...newTests])))) return [];
  return [phrase('replay.audit', { files: listPaths(edited), what })];
}
