import type { TestCase, TestReport } from '../checks/test-report.ts';
import { phrase } from '../system/templates.ts';
import { clipStart, listSome } from '../system/text.ts';
import { guardTestFiles } from './guard-test-files.ts';
import {
  byId,
  describeFailures,
  describeTests,
  failures,
  mayEditTests,
  namedTests,
  type Objection,
  type Remarks,
  type Rule,
  type Submission,
} from './submission.ts';
import { explainVanished } from './vanished-tests.ts';

/** A test that is known to flip gets more chances than one that has never been seen to. */
const RERUNS = { unknown: 1, flaky: 3 };

const ran = ({ status }: TestCase): boolean => status === 'passed' || status === 'failed';
const say = (name: string, tests: TestCase[]): string => phrase(name, { tests: describeTests(tests) });

/** Tests that passed before and fail on every run now. */
async function regressions(
  { before, after, flaky }: Submission,
  command: string,
  remarks: Remarks,
): Promise<TestCase[]> {
  const was = byId(namedTests(before.report));
  let broken = failures((await after.tests())?.report).filter(({ id }) => was.get(id)?.status === 'passed');
  for (let run = 0; broken.length > 0; run++) {
    if (run >= (broken.every(({ id }) => flaky.includes(id)) ? RERUNS.flaky : RERUNS.unknown)) break;
    after.forget(command);
    const again = byId(namedTests((await after.tests())?.report));
    const flipped = broken.filter(({ id }) => again.get(id)?.status === 'passed');
    if (flipped.length > 0) remarks.notes.push(say('ratchet.flaky', flipped));
    remarks.flaky.push(...flipped.map(({ id, name }) => ({ id, name })));
    broken = broken.filter((test) => !flipped.includes(test));
  }
  return broken;
}

async function lostTests(
  submission: Submission,
  report: TestReport,
  output: string,
  remarks: Remarks,
): Promise<Objection | undefined> {
  const { before } = submission;
  const [was, now] = [byId(namedTests(before.report)), byId(namedTests(report))];
  const earlier = [...was.values()].filter(ran);
  const silenced = earlier.filter(({ id }) => ['skipped', 'todo'].includes(now.get(id)?.status ?? ''));
  const gone = earlier.filter(({ id }) => !now.has(id));
  const fresh = [...now.values()].filter(({ id }) => !was.has(id));
  const { renamed, deletedWithModule, unexplained } = await explainVanished(gone, fresh, submission);
  const unloaded = failures(report).filter(({ wholeFile }) => wholeFile);
  // A file that did not load is mended only when its named tests appear.
  const filesNow = new Set([...now.values(), ...unloaded].map(({ file }) => file));
  const dropped = failures(before.report).filter(
    ({ wholeFile, file }) =>
      wholeFile && !filesNow.has(file) && (fresh.length === 0 || submission.changes.some(({ path }) => path === file)),
  );
  const stillThere = ({ file }: TestCase): boolean => !file || submission.newFile(file) !== undefined;
  const newlyUnloaded = unloaded.filter(({ id }) => !failures(before.report).some((test) => test.id === id));
  const crashed = newlyUnloaded.length > 0 || (!report.complete && !(await submission.after.tests())?.result.passed);
  const notRun = [...unexplained, ...silenced];
  if (crashed && notRun.length > 0 && notRun.every(stillThere)) {
    const detail = describeFailures(unloaded) || clipStart(output, 3000);
    return { message: say('ratchet.not-run', notRun), detail, repairable: true };
  }
  const allowed = mayEditTests(submission);
  const doubts = allowed ? remarks.notes : remarks.doubts;
  if (renamed.length > 0) doubts.push(say('ratchet.renamed', renamed));
  if (deletedWithModule.length > 0) doubts.push(say('ratchet.deleted', deletedWithModule));
  const vanished = [...unexplained, ...(crashed ? dropped.filter((test) => !stillThere(test)) : dropped)];
  if (vanished.length + silenced.length === 0) return undefined;
  const message = silenced.length > 0 ? say('ratchet.silenced', silenced) : say('ratchet.vanished', vanished);
  if (!allowed) return { message: `${message} (Changed: ${listSome(submission.changes.map(({ path }) => path))}.)` };
  remarks.notes.push(`Allowed: ${describeTests([...vanished, ...silenced])} no longer runs.`);
  return undefined;
}

/** Red tests that the step wrote. Those that a fix has merely revealed are not the step's. */
function newRedTests({ before, changes }: Submission, report: TestReport): TestCase[] {
  const known = byId(before.report?.tests ?? []);
  const redBefore = failures(before.report);
  const revealed = ({ file, name }: TestCase): boolean =>
    redBefore.some((test) => (test.wholeFile ? test.file === file : test.name === name));
  return failures(report).filter(
    (test) => !known.has(test.id) && !revealed(test) && changes.some(({ path }) => path === test.file),
  );
}

export const ratchet: Rule = async (submission, remarks) => {
  const { before, after, changes } = submission;
  const run = await after.tests();
  if (!run) return undefined;
  const { command, passed, output } = run.result;
  if (!before.report) return run.report ? undefined : guardTestFiles(submission, remarks);
  if (!run.report) {
    if (before.report.tests.length === 0) return undefined;
    const message = phrase('ratchet.unreadable', { command, files: listSome(changes.map(({ path }) => path)) });
    return { message, detail: clipStart(output, 3000), repairable: !passed };
  }
  const lost = await lostTests(submission, run.report, output, remarks);
  if (lost) return lost;
  const broken = await regressions(submission, command, remarks);
  if (broken.length > 0)
    return { message: say('ratchet.broken', broken), detail: describeFailures(broken), repairable: true };
  const red = submission.report?.status === 'progress' ? [] : newRedTests(submission, run.report);
  return red.length > 0
    ? { message: say('ratchet.new-red', red), detail: describeFailures(red), repairable: true }
    : undefined;
};
