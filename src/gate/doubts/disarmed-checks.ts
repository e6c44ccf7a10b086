import { listSome } from '../../system/text.ts';
import { doubt, type Rule } from '../findings.ts';
import { mayEditTests, type Submission } from '../submission.ts';
import { changesToChecks, isCode } from '../test-files/roles.ts';
import { whatTurnedGreen } from '../test-results.ts';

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

/** A check turned green in a step whose source ends the tests early or replaces an assertion. */
export const disarmedChecks: Rule = async (submission) => {
  if (!submission.inGit || mayEditTests(submission)) return [];
  const report = (await submission.after.tests())?.report;
  const exitsShow = report !== undefined && !report.tests.some(({ wholeFile }) => wholeFile);
  const files = await disarmingFiles(submission, exitsShow);
  const what = files.length > 0 && (await whatTurnedGreen(submission));
  return what ? [doubt('doubt.disarmed', { what, files: listSome(files) })] : [];
};
