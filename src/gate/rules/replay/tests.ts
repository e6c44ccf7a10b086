import type { TestCase, TestReport, TestRun } from '../../../checks/test-report.ts';
import { phrase } from '../../../system/templates.ts';
import { doubt, type GateFinding, has, objection } from '../../findings.ts';
import type { Submission } from '../../submission.ts';
import { asOverlay, isFirm, listPaths, type OldForm } from '../../test-files/old-forms.ts';
import { unitOf } from '../../test-files/roles.ts';
import { byId, describeFailures, describeTests, failures, hasRun, namedTests } from '../../test-results.ts';
import { replayCommand } from './commands.ts';
import { judgeMendedFiles } from './mended-files.ts';

/** Runs the suite with the old forms, and again if a wanted test does not pass, since it may be flaky. */
export async function notPassingWith(
  submission: Submission,
  forms: OldForm[],
  wanted: (old: TestReport | undefined) => TestCase[],
): Promise<{ run: TestRun | undefined; red: TestCase[] }> {
  const lacking = (run: TestRun | undefined, tests: TestCase[]): TestCase[] => {
    const results = byId(run?.report?.tests ?? []);
    const passes = ({ id, wholeFile }: TestCase): boolean =>
      (results.get(id)?.status ?? (wholeFile && 'passed')) === 'passed';
    return tests.filter((test) => !passes(test)).map((test) => results.get(test.id) ?? test);
  };
  const results = submission.after.afresh(asOverlay(forms));
  const first = await results.tests();
  const sure = wanted(first?.report).filter(({ id }) => !submission.flaky.includes(id));
  const red = lacking(first, sure);
  if (red.length === 0 || first?.result.ending === 'timeout') return { run: first, red };
  const second = await results.afresh().tests();
  return { run: second, red: lacking(second, red) };
}

/** The tests that pass with the step, and that were there to be run without its edits. */
function owedTests({ before }: Submission, now: TestCase[], forms: OldForm[], old: TestReport | undefined): TestCase[] {
  const passing = now.filter(({ status }) => status === 'passed');
  const ran = new Set([before.report, old].flatMap(namedTests).flatMap((test) => (hasRun(test) ? test.id : [])));
  const unloaded = new Set(failures(old).flatMap(({ wholeFile, file }) => (wholeFile && file ? file : [])));
  const edited = new Set(
    forms.flatMap(({ role, path }) => (role === 'test' || role === 'inline' ? [unitOf(path)] : [])),
  );
  const [ids, names] = [byId(now), new Set(passing.map(({ name }) => name))];
  return [
    ...passing.filter(({ id, file }) => ran.has(id) || (file && unloaded.has(file) && !edited.has(unitOf(file)))),
    // A test that moved to another file answers for its old form too.
    ...namedTests(before.report).filter(
      ({ id, name, status }) => status === 'passed' && !ids.has(id) && names.has(name),
    ),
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
  return doubt('replay.fixture', { tests: describeTests(turned), files: listPaths(soft) });
}

/** Runs the step's code against the tests, snapshots, fixtures and settings as they were, test by test. */
export async function replayTests(
  submission: Submission,
  { result, report }: TestRun,
  forms: OldForm[],
  doubted: boolean,
): Promise<GateFinding[]> {
  const { before } = submission;
  const nothingWasRed = before.passed[result.command] && failures(before.report).length === 0;
  if (forms.every((form) => nothingWasRed && form.kind === 'added' && !isFirm(form))) return [];
  const [was, now] = [byId(namedTests(before.report)), namedTests(report)];
  const old = await notPassingWith(submission, forms, (seen) => owedTests(submission, now, forms, seen));
  const files = listPaths(forms);

  // The ratchet answers for the tests that ran before the step. These were hidden from it.
  const accounted = byId([...was.values(), ...now].filter(hasRun));
  const hidden = failures(old.run?.report).filter(({ id, wholeFile }) => !wholeFile && !accounted.has(id));
  if (hidden.length > 0)
    return [
      objection(phrase('replay.hidden', { files, tests: describeTests(hidden) }), { fix: phrase('replay.hidden.fix') }),
    ];

  const passedBefore = ({ id }: TestCase): boolean => was.get(id)?.status === 'passed';
  const [outdated, turned] = [old.red.filter(passedBefore), old.red.filter((test) => !passedBefore(test))];
  const findings = [
    ...(outdated.length > 0 ? [doubt('replay.old-form', { tests: describeTests(outdated), files })] : []),
    ...(turned.length > 0 ? [await judgeTurned(submission, turned, forms)] : []),
  ];
  if (!has(findings, 'objection')) findings.push(...(await judgeMendedFiles(submission, old.run?.report, forms)));
  if (findings.length > 0) return findings;
  // No test tells the two forms apart, and yet the command may: a threshold, `|| true`, a second command in the script.
  return replayCommand(submission, result.command, forms, { doubted, known: old.run });
}
