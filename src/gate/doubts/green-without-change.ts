import type { TestCase } from '../../checks/test-report.ts';
import { doubt, flaky, has, ofKind, type Rule } from '../findings.ts';
import { ratchet } from '../rules/ratchet.ts';
import type { Submission } from '../submission.ts';
import { byId, commandsTurnedGreen, describeTests, failures, namedTests, turnedGreen } from '../test-results.ts';
import { maskedFailure } from './masked-failure.ts';
import { patchedPackages } from './patched-packages.ts';

/** The tests that turned green, and those of them that turn out to be flaky. */
async function greenAndFlaky(submission: Submission): Promise<[green: TestCase[], flipped: TestCase[]]> {
  const { after, mostPassing } = submission;
  const green = await turnedGreen(submission);
  if (green.length === 0) return [[], []];
  // No kept step makes a test fail. So where as many have passed before, these went red by themselves too.
  const passing = namedTests((await after.tests())?.report).filter(({ status }) => status === 'passed');
  const again = passing.length === mostPassing ? undefined : byId(namedTests((await after.afresh().tests())?.report));
  const flipped = green.filter(({ id }) => !again || again.get(id)?.status === 'failed');
  return [green.filter((test) => !flipped.includes(test)), flipped];
}

/** Tests that turned green or went quiet, with no change to tracked files to explain it. */
export const greenWithoutChange: Rule = async (submission) => {
  const { before, frozen } = submission;
  const [green, flipped] = await greenAndFlaky(submission);
  const findings = flipped.map(flaky);
  if (green.length > 0) findings.push(doubt('replay.no-change', { tests: describeTests(green) }));
  const commands = await commandsTurnedGreen(submission);
  const suite = frozen.settings.tests?.run;
  // Tests can also go quiet from outside the tree, as when an installed runner is patched.
  const ratcheted = before.report ? await ratchet(submission, []) : [];
  const [lost] = ofKind(ratcheted, 'objection');
  const quiet = ofKind(ratcheted, 'changed-tests').flatMap(({ tests }) => tests);
  if (quiet.length > 0) findings.push(doubt('doubt.quiet', { tests: describeTests(quiet) }));
  if (lost && !lost.repairable) findings.push(doubt('doubt.no-change', { objection: lost.message }));
  // A suite can turn green with no test to show for it: it cannot be read, or it has only whole files.
  const showsTests = failures(before.report).some(({ wholeFile }) => !wholeFile);
  if (suite && commands.includes(suite) && !showsTests && findings.length === 0)
    findings.push(doubt('replay.no-change', { tests: `\`${suite}\`` }));
  if (has(findings, 'doubt')) return findings;
  return [...findings, ...(await maskedFailure(submission, [])), ...(await patchedPackages(submission, []))];
};
