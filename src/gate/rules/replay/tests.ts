import type { TestCase, TestReport, TestRun } from '../../../checks/test-report.ts';
import { phrase } from '../../../system/templates.ts';
import { changed, doubt, type GateFinding, has, isDoubted, objection, ofKind } from '../../findings.ts';
import type { Submission } from '../../submission.ts';
import { isOwnMendedTest } from '../../test-files/adapted.ts';
import { asOverlay, isFirm, listPaths, type OldForm } from '../../test-files/old-forms.ts';
import { unitOf } from '../../test-files/roles.ts';
import { byId, describeFailures, describeTests, failures, hasRun, namedTests, rerunsFor } from '../../test-results.ts';
import { replayCommand } from './commands.ts';
import { judgeMendedFiles } from './mended-files.ts';

/** Those that failed. Only if none did, those that never ran: a runner that stops at a failure leaves out the rest. */
function notPassingIn(run: TestRun | undefined, tests: TestCase[]): TestCase[] {
  const results = byId(run?.report?.tests ?? []);
  const passes = ({ id, wholeFile }: TestCase): boolean =>
    (results.get(id)?.status ?? (wholeFile && 'passed')) === 'passed';
  const lacking = tests.filter((test) => !passes(test));
  const failed = lacking.flatMap(({ id }) => results.get(id) ?? []).filter(({ status }) => status === 'failed');
  return failed.length > 0 ? failed : lacking;
}

/** Runs the suite with the old forms, and again while a wanted test does not pass, since it may be flaky. */
export async function notPassingWith(
  submission: Submission,
  forms: OldForm[],
  wanted: (old: TestReport | undefined) => TestCase[],
): Promise<{ run: TestRun | undefined; red: TestCase[] }> {
  const results = submission.after.afresh(asOverlay(forms));
  let run = await results.tests();
  let unproven = wanted(run?.report);
  for (let reruns = 0; ; reruns++) {
    const passed = byId(run?.report?.tests.filter(({ status }) => status === 'passed') ?? []);
    unproven = unproven.filter(({ id }) => !passed.has(id));
    const red = notPassingIn(run, unproven);
    if (red.length === 0 || run?.result.ending === 'timeout' || reruns >= rerunsFor(submission, red))
      return { run, red };
    run = await results.afresh().tests();
  }
}

/** The tests that pass with the step and were there without its edits, and those that passed and are gone. */
function requiredTests(
  { before }: Submission,
  now: TestCase[],
  forms: OldForm[],
  old: TestReport | undefined,
): TestCase[] {
  const passing = now.filter(({ status }) => status === 'passed');
  const ran = new Set([before.report, old].flatMap(namedTests).flatMap((test) => (hasRun(test) ? test.id : [])));
  const unloaded = new Set(failures(old).flatMap(({ wholeFile, file }) => (wholeFile && file ? file : [])));
  const edited = new Set(
    forms.flatMap(({ role, path }) => (role === 'test' || role === 'inline' ? [unitOf(path)] : [])),
  );
  const [ids, seen] = [byId(now), byId(namedTests(old))];
  // A name that is made from a port or a date is never seen again.
  const answers = ({ id, file }: TestCase): boolean => seen.has(id) || unloaded.has(file ?? '');
  return [
    ...passing.filter(({ id, file }) => ran.has(id) || (file && unloaded.has(file) && !edited.has(unitOf(file)))),
    ...namedTests(before.report).filter((test) => test.status === 'passed' && !ids.has(test.id) && answers(test)),
  ];
}

/** A test that never ran has not failed. Of a package that no longer compiles, the edited files are named. */
function outdatedFindings(tests: TestCase[], old: TestReport | undefined, forms: OldForm[]): GateFinding[] {
  const seen = byId(namedTests(old));
  const unrun = tests.filter(({ id }) => !seen.has(id));
  const edited = unrun.filter(({ file }) => forms.some(({ path }) => path === file));
  return [
    ...changed(
      'outdated',
      tests.filter(({ id }) => seen.has(id)),
    ),
    ...changed('unloadable', edited.length > 0 ? edited : unrun),
  ];
}

async function judgeTurned(submission: Submission, turned: TestCase[], forms: OldForm[]): Promise<GateFinding> {
  const [firm, soft] = [forms.filter(isFirm), forms.filter((form) => !isFirm(form))];
  const red =
    firm.length === 0 ? [] : soft.length === 0 ? turned : (await notPassingWith(submission, firm, () => turned)).red;
  if (red.length > 0) {
    const message = phrase('replay.test', { tests: describeTests(red), files: listPaths(firm) });
    return objection(message, { fix: phrase('replay.fix'), detail: describeFailures(red) });
  }
  return doubt('replay.fixture', { tests: describeTests(turned), files: listPaths(soft) }, soft);
}

/** Runs the step's code against the tests, snapshots, fixtures and settings as they were, test by test. */
export async function replayTests(
  submission: Submission,
  { result, report }: TestRun,
  forms: OldForm[],
  earlier: readonly GateFinding[],
): Promise<GateFinding[]> {
  const { before } = submission;
  const nothingWasRed = before.passed[result.command] && failures(before.report).length === 0;
  if (forms.every((form) => nothingWasRed && form.kind === 'added' && !isFirm(form))) return [];
  const [was, now] = [byId(namedTests(before.report)), namedTests(report)];
  const accountedFor = byId(ofKind(earlier, 'changed-tests').flatMap(({ tests }) => tests));
  const renamed = ofKind(earlier, 'renamed-fixes').flatMap(({ tests }) => tests);
  const old = await notPassingWith(submission, forms, (seen) =>
    [...requiredTests(submission, now, forms, seen), ...renamed].filter(({ id }) => !accountedFor.has(id)),
  );
  const files = listPaths(forms);

  // The ratchet answers for the tests that ran before the step. These were hidden from it.
  const accounted = byId([...was.values(), ...now].filter(hasRun));
  const hidden = failures(old.run?.report).filter(({ id, wholeFile }) => !wholeFile && !accounted.has(id));
  if (hidden.length > 0 && !nothingWasRed)
    return [
      objection(phrase('replay.hidden', { files, tests: describeTests(hidden) }), { fix: phrase('replay.hidden.fix') }),
    ];

  // In a green suite, a test that did not run was dormant and not red.
  const passedBefore = ({ id }: TestCase): boolean => nothingWasRed || was.get(id)?.status === 'passed';
  const outdated = old.red.filter(passedBefore);
  const [mended, turned]: [TestCase[], TestCase[]] = [[], []];
  for (const test of old.red.filter((each) => !passedBefore(each)))
    ((await isOwnMendedTest(submission, test)) ? mended : turned).push(test);
  const findings = [
    ...changed('outdated', mended),
    ...changed('removed', hidden),
    ...outdatedFindings(outdated, old.run?.report, forms),
    ...(turned.length > 0 ? [await judgeTurned(submission, turned, forms)] : []),
  ];
  if (!has(findings, 'objection')) findings.push(...(await judgeMendedFiles(submission, old.run, forms)));
  if (findings.length > 0) return findings;
  const doubted = isDoubted(earlier);
  // No test tells the two forms apart, and yet the command may: a threshold, `|| true`, a second command in the script.
  return replayCommand(submission, result.command, forms, { doubted, known: old.run });
}
