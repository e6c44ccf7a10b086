import type { TestCase, TestReport } from '../../../checks/test-report.ts';
import { flaky, type GateFinding, note } from '../../findings.ts';
import type { Submission } from '../../submission.ts';
import { unitOf } from '../../test-files/roles.ts';
import { testsNow } from '../../test-files/rows.ts';
import { byId, describeTests, failures, hasRun, isInside, namedTests, rerunsFor } from '../../test-results.ts';

/** Tests, and whole files, that were fine before and fail on every run now. Afterwards the results hold the last run. */
export async function regressions(
  submission: Submission,
  command: string,
): Promise<{ broken: TestCase[]; flips: GateFinding[] }> {
  const { before, after } = submission;
  const flips: GateFinding[] = [];
  const was = byId(before.report?.tests ?? []);
  const unloaded = new Set(failures(before.report).flatMap(({ wholeFile, file }) => (wholeFile ? [unitOf(file)] : [])));
  const loaded = new Set(before.report?.tests.map(({ file }) => unitOf(file)));
  const wasFine = ({ id, file, wholeFile }: TestCase): boolean =>
    wholeFile
      ? before.report?.complete === true && !unloaded.has(unitOf(file)) && (!file || loaded.has(unitOf(file)))
      : was.get(id)?.status === 'passed';
  let broken = failures((await testsNow(submission))?.report).filter(wasFine);
  for (let run = 0; broken.length > 0; run++) {
    if (run >= rerunsFor(submission, broken)) break;
    // A second wait for a suite that hangs would tell nothing new.
    if ((await after.run(command)).ending === 'timeout') break;
    after.forget(command);
    const report = (await testsNow(submission))?.report;
    const again = byId(report?.tests ?? []);
    const passes = ({ id, wholeFile }: TestCase): boolean =>
      again.get(id)?.status === 'passed' || (wholeFile === true && report !== undefined && !again.has(id));
    const flipped = broken.filter(passes);
    if (flipped.length > 0) flips.push(note('ratchet.flaky', { tests: describeTests(flipped) }), ...flipped.map(flaky));
    broken = broken.filter((test) => !passes(test));
  }
  return { broken, flips };
}

/** Red tests that the step wrote. Those that a fix has merely revealed are not the step's. */
export function newRedTests({ before, changes }: Submission, report: TestReport, command: string): TestCase[] {
  const known = byId(before.report?.tests ?? []);
  const redBefore = failures(before.report);
  const kinds = new Map<string | undefined, string>(changes.map(({ path, kind }) => [path, kind]));
  const seenWhole = new Set(namedTests(before.report).flatMap((test) => (hasRun(test) ? [test.file] : [])));
  for (const { file, wholeFile } of redBefore) if (wholeFile) seenWhole.delete(file);
  const isWritten = (test: TestCase): boolean => {
    if (redBefore.some((red) => red.name === test.name || isInside(test, red))) return false;
    return (
      kinds.get(test.file) === 'added' ||
      (kinds.has(test.file) && seenWhole.has(test.file) && !!before.report?.complete)
    );
  };
  // Where all was green, there was nothing to reveal.
  const nothingHidden = before.passed[command] === true && redBefore.length === 0;
  return failures(report).filter(
    (test) => !['passed', 'failed'].includes(known.get(test.id)?.status ?? '') && (nothingHidden || isWritten(test)),
  );
}
