import type { TestCase, TestReport } from '../checks/test-report.ts';
import { phrase } from '../system/templates.ts';
import { listSome } from '../system/text.ts';
import type { Change } from '../workspace/workspace.ts';
import { linesMissing, linesOf, type Role } from './file-roles.ts';
import {
  byId,
  describeFailures,
  describeTests,
  failures,
  namedTests,
  type Objection,
  type OldFiles,
  type Remarks,
  type Submission,
} from './submission.ts';

export type Edits = (Change & { role: Role })[];

const TEST_OR_ASSERTION =
  /\b(test|it|describe)(\.\w+)?\s*\(|\b(def|fn|func) [tT]est|assert|expect\s*\(|\bt\.[A-Za-z]+\(/;

export function only(files: OldFiles, edits: Edits): OldFiles {
  return new Map([...files].filter(([path]) => edits.some((edit) => edit.path === path)));
}

/** Of the tests that pass with the step, those that do not with the old files. A flaky one gets a second run. */
async function notPassingWith(
  submission: Submission,
  files: OldFiles,
  wanted: (old: TestReport | undefined) => TestCase[],
): Promise<{ report: TestReport | undefined; red: TestCase[]; passed: boolean }> {
  return submission.replay(files, async (readings) => {
    const first = await readings.tests();
    const lacking = (report: TestReport | undefined, tests: TestCase[]): TestCase[] => {
      const results = byId(namedTests(report));
      return tests.filter(({ id }) => results.get(id)?.status !== 'passed').map((test) => results.get(test.id) ?? test);
    };
    let red = lacking(first?.report, wanted(first?.report));
    if (red.length > 0) red = lacking((await readings.afresh().tests())?.report, red);
    return { report: first?.report, red, passed: first?.result.passed ?? false };
  });
}

/** Test files that did not load before, load with the step, and do not in their old form. */
async function judgeMendedFiles(
  submission: Submission,
  old: TestReport | undefined,
  now: TestCase[],
  files: OldFiles,
  remarks: Remarks,
): Promise<Objection | undefined> {
  const loadedBefore = new Set([...namedTests(submission.before.report), ...namedTests(old)].map(({ file }) => file));
  const mended = [...files].filter(
    ([path, content]) => content && !loadedBefore.has(path) && now.some(({ file }) => file === path),
  );
  for (const [path, content] of mended) {
    const removed = linesMissing(linesOf(content), linesOf(submission.newFile(path)));
    const rewritten = removed.filter((line) => TEST_OR_ASSERTION.test(line) && !/\b(import|require)\b/.test(line));
    // One such line may be the very typing error that kept the file from loading.
    if (rewritten.length > 1) return { message: phrase('replay.rewritten', { files: path }) };
    remarks.doubts.push(phrase('replay.loads', { files: path }));
  }
  return undefined;
}

/** Runs the step's code against the tests, snapshots, fixtures and settings as they were, test by test. */
export async function replayTests(
  submission: Submission,
  edits: Edits,
  files: OldFiles,
  remarks: Remarks,
): Promise<Objection | undefined> {
  const run = await submission.after.tests();
  const now = namedTests(run?.report);
  const was = byId(namedTests(submission.before.report));
  const passing = now.filter(({ status }) => status === 'passed');
  const fixedOne = failures(submission.before.report).length > 0;
  if (
    !run ||
    files.size === 0 ||
    (!fixedOne && edits.every(({ kind, role }) => kind === 'added' && role !== 'settings'))
  )
    return undefined;

  const names = (some: OldFiles): string => listSome([...some.keys()]);
  const old = await notPassingWith(submission, files, (report) => {
    const existed = byId(namedTests(report));
    return passing.filter(({ id }) => existed.has(id) || was.has(id));
  });
  const nowById = byId(now);
  const hidden = namedTests(old.report).filter(({ id, status }) => {
    const stillRuns = ['passed', 'failed'].includes(nowById.get(id)?.status ?? '');
    return !was.has(id) && !stillRuns && status === 'failed';
  });
  if (hidden.length > 0)
    return { message: phrase('replay.hidden', { files: names(files), tests: describeTests(hidden) }) };

  const greenBefore = old.red.filter(({ id }) => was.get(id)?.status === 'passed');
  const skippedAllAlong = ({ id, status }: TestCase): boolean =>
    was.get(id)?.status !== 'failed' && status !== 'failed' && status !== 'passed';
  const turned = old.red.filter((test) => !greenBefore.includes(test) && !skippedAllAlong(test));
  if (turned.length > 0) {
    // An added test file changes no existing test, but like a fixture it may change what that runs against.
    const firm = only(
      files,
      edits.filter(({ role, kind }) => role !== 'fixture' && !(role === 'test' && kind === 'added')),
    );
    const red =
      firm.size === files.size
        ? turned
        : firm.size > 0
          ? (await notPassingWith(submission, firm, () => turned)).red
          : [];
    if (red.length > 0)
      return {
        message: phrase('replay.test', { tests: describeTests(red), files: names(firm) }),
        detail: describeFailures(red),
      };
    const soft = new Map([...files].filter(([path]) => !firm.has(path)));
    remarks.doubts.push(phrase('replay.fixture', { tests: describeTests(turned), files: names(soft) }));
  }
  if (greenBefore.length > 0)
    remarks.doubts.push(phrase('replay.old-form', { tests: describeTests(greenBefore), files: names(files) }));

  const settings = only(
    files,
    edits.filter(({ role }) => role === 'settings'),
  );
  const { command, passed } = run.result;
  // Every test passes either way, and yet the command does not: a threshold, or a second command in the script.
  if (passed && !old.passed && settings.size > 0 && failures(old.report).length === 0 && old.red.length === 0) {
    if (!submission.before.passed[command])
      return { message: phrase('replay.check', { command, files: names(settings) }) };
    remarks.doubts.push(phrase('replay.settings', { command, files: names(settings) }));
  }
  return judgeMendedFiles(submission, old.report, now, files, remarks);
}
