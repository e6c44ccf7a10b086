import type { CommandResult } from '../../../checks/command.ts';
import type { TestCase, TestReport } from '../../../checks/test-report.ts';
import { declaresTests } from '../../../syntax/tests.ts';
import type { Submission } from '../../submission.ts';
import { oldForms } from '../../test-files/old-forms.ts';
import { changesToChecks, unitOf } from '../../test-files/roles.ts';
import { addsSilencer, codeOf, testEdit } from '../../test-files/text.ts';
import { byId, failures, hasRun, isInside, namedTests } from '../../test-results.ts';
import { explainVanished, type Vanished } from './vanished-tests.ts';

export interface LostTests extends Vanished {
  silenced: TestCase[];
  /** Still there, but the run stopped before it got to them. */
  unreached: TestCase[];
}

const CONDITIONAL_TESTS = /^\s*#!?\[cfg\((all\(test|feature|target)/m;

/** Entries for test files that did not load, and that have gone without their tests appearing. */
async function droppedFiles(submission: Submission, report: TestReport): Promise<TestCase[]> {
  const { before, oldFile, newFile } = submission;
  const shown = new Set([...namedTests(report), ...failures(report)].map(({ file }) => unitOf(file)));
  const roles = new Map((await changesToChecks(submission)).map(({ path, role }) => [path, role]));
  const dropped: TestCase[] = [];
  for (const test of failures(before.report)) {
    const { file, wholeFile } = test;
    if (!wholeFile || !file || shown.has(unitOf(file))) continue;
    const old = roles.has(file) ? await oldFile(file) : newFile(file);
    const code = codeOf(file, old);
    // A compile error may name a source file with no tests, or with tests for another build. A script of bare
    // assertions has no named tests either, and the replay judges an edit to it.
    const hasTests = (await declaresTests(file, old)) && !CONDITIONAL_TESTS.test(code);
    if (hasTests || (roles.get(file) === 'test' && (!old || !newFile(file)))) dropped.push(test);
  }
  return dropped;
}

/**
 * Tells a test that the run never got to from one that was taken out of it. A red run stops early in many ways
 * (`a && b`, a compile error, a failed hook), and most runners do not say what they left out.
 */
async function unreachedTest(
  submission: Submission,
  report: TestReport,
  { command, passed }: CommandResult,
): Promise<(test: TestCase, skipped: boolean) => Promise<boolean>> {
  const { before, oldFile, newFile } = submission;
  const redBefore = byId(failures(before.report));
  const red = failures(report);
  const failsAnew = red.some(({ id }) => !redBefore.has(id));
  const edits = submission.inGit ? await oldForms(submission) : await changesToChecks(submission);
  const kinds = new Map(edits.map(({ path, kind }) => [path, kind]));
  const mayBeLeftOut = edits.some(({ role }) => role === 'settings');
  const mayHaveMoved = edits.some(({ role, kind }) => role === 'test' && kind === 'added');
  const stopped = !passed && (failsAnew || before.passed[command] === true || !mayBeLeftOut);
  const reached = new Set(report.tests.map(({ file }) => file));
  const broken = new Set(red.filter(({ wholeFile }) => wholeFile).map(({ file }) => unitOf(file)));

  return async (test, skipped) => {
    const { file } = test;
    if (!stopped) return false;
    if (!file) return failsAnew && !skipped;
    if (kinds.get(file) === 'deleted') return mayHaveMoved && failsAnew;
    if (kinds.has(file)) {
      const edit = testEdit(file, await oldFile(file), newFile(file));
      const isEmptied = (await declaresTests(file, edit.old)) && !(await declaresTests(file, edit.now));
      if (isEmptied || (await addsSilencer(edit))) return false;
    }
    if (broken.has(unitOf(file)) || !report.complete) return true;
    return (
      !skipped && (!reached.has(file) || red.some((parent) => !redBefore.has(parent.id) && isInside(test, parent)))
    );
  };
}

/** The tests that were there before the step and did not run after it, sorted by why. */
export async function lostTests(submission: Submission, report: TestReport, result: CommandResult): Promise<LostTests> {
  const [was, now] = [byId(namedTests(submission.before.report)), byId(namedTests(report))];
  const quiet = [...was.values()].filter((test) => {
    const present = now.get(test.id);
    return present && hasRun(test) && !hasRun(present);
  });
  const gone = [...was.values()].filter(({ id }) => !now.has(id));
  const fresh = [...now.values()].filter(({ id }) => !was.has(id));
  const vanished = await explainVanished(gone, fresh, [...now.values()], submission);
  const missing = [...quiet, ...vanished.unexplained, ...(await droppedFiles(submission, report))];
  const lost: LostTests = { ...vanished, unexplained: [], silenced: [], unreached: [] };
  if (missing.length === 0) return lost;
  const isUnreached = await unreachedTest(submission, report, result);
  // The answer is the same for all of a file's tests, but for those inside another test.
  const answers = new Map<string, boolean>();
  const hasParents = new Set(failures(report).map(({ file }) => file));
  for (const test of missing) {
    const skipped = now.has(test.id);
    const key = `${skipped} ${hasParents.has(test.file) ? test.id : test.file}`;
    if (!answers.has(key)) answers.set(key, await isUnreached(test, skipped));
    if (!answers.get(key)) (skipped ? lost.silenced : lost.unexplained).push(test);
    // One load error may hide another, so a file that never loaded has lost nothing yet.
    else if (!test.wholeFile) lost.unreached.push(test);
  }
  return lost;
}
