import type { TestReport, TestRun } from '../../../checks/test-report.ts';
import type { TestFile } from '../../../syntax/tests.ts';
import { readTests } from '../../../syntax/tests.ts';
import { phrase } from '../../../system/templates.ts';
import { changed, doubt, type GateFinding, objection } from '../../findings.ts';
import type { Submission } from '../../submission.ts';
import { isOwnFile } from '../../test-files/adapted.ts';
import type { OldForm } from '../../test-files/old-forms.ts';
import { unitOf } from '../../test-files/roles.ts';
import { addsSilencer, isCosmetic, rewrittenChecks, testEdit } from '../../test-files/text.ts';
import { failures, hasRun, namedTests } from '../../test-results.ts';

function failsWhole(report: TestReport | undefined, path: string | undefined): boolean {
  return failures(report).some(({ wholeFile, file }) => wholeFile && unitOf(file) === unitOf(path));
}

/** The run got through this file's tests. */
export function ranThrough(report: TestReport | undefined, path: string): boolean {
  return namedTests(report).some((test) => test.file === path && hasRun(test)) && !failsWhole(report, path);
}

/** Test files whose old form cannot be run, before the step or with it. Only their text can tell what the edit did. */
export async function judgeMendedFiles(
  submission: Submission,
  run: TestRun | undefined,
  forms: OldForm[],
): Promise<GateFinding[]> {
  const doubts: GateFinding[] = [];
  const old = run?.report;
  const { before, after, newFile } = submission;
  const now = (await after.tests())?.report;
  const running = (): Promise<TestFile[]> =>
    Promise.all(forms.filter(({ path }) => ranThrough(now, path)).map(({ path }) => readTests(path, newFile(path))));
  for (const { path, role, content } of forms) {
    if (!content || (role !== 'test' && role !== 'inline')) continue;
    if (ranThrough(before.report, path) || ranThrough(old, path)) continue;
    const isReached = run?.result.passed || old?.tests.some(({ file }) => unitOf(file) === unitOf(path));
    // Its old form loads, and simply has no test that runs.
    if (isReached && old?.complete && !failsWhole(old, path)) continue;
    const runsNow = ranThrough(now, path);
    if (!runsNow && (!failsWhole(old, path) || failsWhole(now, path))) continue;
    const edit = testEdit(path, content, newFile(path));
    if (isCosmetic(edit)) continue;
    const passed = before.report?.tests.filter(({ file, status }) => file === path && status === 'passed') ?? [];
    if (passed.length > 0 && !failsWhole(before.report, path)) {
      doubts.push(...changed('unloadable', passed));
      continue;
    }
    // A file without tests, in a package that loaded before, hid nothing.
    if (before.passed[run?.result.command ?? ''] && !failsWhole(before.report, path)) continue;
    // A test may have moved to another file. One rewritten line may be the very typing error that kept the file from loading.
    if ((await addsSilencer(edit)) || (await rewrittenChecks(edit, await running())) > (runsNow ? 1 : 0))
      return [
        ...doubts,
        objection(phrase('replay.rewritten', { files: path }), { fix: phrase('replay.rewritten.fix') }),
      ];
    if (await isOwnFile(submission, path, content)) continue;
    doubts.push(doubt('replay.loads', { files: path }, [{ path }]));
  }
  return doubts;
}
