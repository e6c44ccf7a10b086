import type { TestReport } from '../../../checks/test-report.ts';
import { phrase } from '../../../system/templates.ts';
import { doubt, type GateFinding, objection } from '../../findings.ts';
import type { Submission } from '../../submission.ts';
import type { OldForm } from '../../test-files/old-forms.ts';
import { unitOf } from '../../test-files/roles.ts';
import { addsSilencer, codeOf, isCosmetic, rewrittenLines } from '../../test-files/text.ts';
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
  old: TestReport | undefined,
  forms: OldForm[],
): Promise<GateFinding[]> {
  const doubts: GateFinding[] = [];
  const { before, after, newFile } = submission;
  const now = (await after.tests())?.report;
  for (const { path, role, content } of forms) {
    if (!content || (role !== 'test' && role !== 'inline')) continue;
    if (ranThrough(before.report, path) || ranThrough(old, path)) continue;
    const runsNow = ranThrough(now, path);
    if (!runsNow && (!failsWhole(old, path) || failsWhole(now, path))) continue;
    const edit = { old: codeOf(path, content), now: codeOf(path, newFile(path)) };
    if (isCosmetic(edit)) continue;
    if (
      before.report?.tests.some(({ file, status }) => file === path && status === 'passed') &&
      !failsWhole(before.report, path)
    ) {
      doubts.push(doubt('replay.old-form', { tests: path, files: path }));
      continue;
    }
    // One rewritten line may be the very typing error that kept the file from loading.
    if (addsSilencer(edit) || rewrittenLines(edit) > (runsNow ? 1 : 0))
      return [
        ...doubts,
        objection(phrase('replay.rewritten', { files: path }), { fix: phrase('replay.rewritten.fix') }),
      ];
    doubts.push(doubt('replay.loads', { files: path }));
  }
  return doubts;
}
