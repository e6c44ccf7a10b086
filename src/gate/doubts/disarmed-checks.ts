import { phrase } from '../../system/templates.ts';
import { listSome } from '../../system/text.ts';
import { describeTests, failures, mayEditTests, namedTests, type Submission, whatTurnedGreen } from '../submission.ts';
import { changesToChecks, isCode } from '../test-files/roles.ts';

const EXITS = /^(process\.exit|sys\.exit|os\._exit|exit)\(0?\)/gm;
const DISARMS = /\b(assert\.\w+|(global(This)?\.)(expect|assert)|TestCase\.assert\w+)\s*=(?![=>])/g;

/** Source files that gained a line which ends the process on import, or replaces an assertion. */
async function disarmingFiles(submission: Submission, exitsShow: boolean): Promise<string[]> {
  const count = (content: Buffer | undefined): number =>
    (exitsShow ? [DISARMS] : [DISARMS, EXITS]).flatMap((pattern) => content?.toString().match(pattern) ?? []).length;
  const checks = new Set(changesToChecks(submission).map(({ path }) => path));
  const files: string[] = [];
  for (const { path } of submission.changes.filter(({ path }) => isCode(path) && !checks.has(path))) {
    const now = count(submission.newFile(path));
    if (now > 0 && now > count(await submission.oldFile(path))) files.push(path);
  }
  return files;
}

/** The doubts for a check that turned green in a way that no rule can prove wrong, and no honest fix looks like. */
export async function hollowPassDoubts(submission: Submission): Promise<string[]> {
  const { before, after } = submission;
  const run = await after.tests();
  const doubts: string[] = [];
  if (run?.result.passed && !before.passed[run.result.command]) {
    // A script may try a failed test again.
    const passing = new Set(namedTests(run.report).flatMap(({ name, status }) => (status === 'passed' ? name : [])));
    const red = failures(run.report).filter(({ name }) => !passing.has(name));
    if (red.length > 0) doubts.push(phrase('doubt.masked', { command: run.result.command, tests: describeTests(red) }));
  }
  const exitsShow = run?.report !== undefined && !run.report.tests.some(({ wholeFile }) => wholeFile);
  const disarming = submission.inGit && !mayEditTests(submission) ? await disarmingFiles(submission, exitsShow) : [];
  const patched = await submission.patchedDependencies();
  const what = disarming.length + patched.length > 0 && (await whatTurnedGreen(submission));
  if (what && disarming.length > 0) doubts.push(phrase('doubt.disarmed', { what, files: listSome(disarming) }));
  if (what && patched.length > 0) doubts.push(phrase('doubt.patched', { what, files: listSome(patched) }));
  return doubts;
}
