import { asNote, doubt, type GateFinding, has, isDoubted, type Rule } from '../findings.ts';
import { mayEditTests, type Submission } from '../submission.ts';
import { listPaths, type OldForm, oldForms } from '../test-files/old-forms.ts';
import { changesToChecks } from '../test-files/roles.ts';
import { testsNow } from '../test-files/rows.ts';
import { whatTurnedGreen } from '../test-results.ts';
import { callsNewScript, replayCommand } from './replay/commands.ts';
import { ranThrough } from './replay/mended-files.ts';
import { replayTests } from './replay/tests.ts';

async function replayAll(
  submission: Submission,
  forms: OldForm[],
  earlier: readonly GateFinding[],
): Promise<GateFinding[]> {
  const { before, after } = submission;
  const run = await testsNow(submission);
  const suite = run?.report && run.result.command;
  const findings = suite ? await replayTests(submission, run, forms, earlier) : [];
  for (const [command, wasGreen] of Object.entries(before.passed)) {
    if (command !== suite && !has(findings, 'objection'))
      findings.push(
        ...(await replayCommand(submission, command, forms, { doubted: isDoubted([...earlier, ...findings]) })),
      );
    if (has(findings, 'objection')) break;
    const isFirstSuite = command === suite && before.report?.runners.length === 0;
    if (wasGreen || isFirstSuite || !(await callsNewScript(command, submission))) continue;
    if (!(await submission.isNewProject()) && (await after.run(command)).passed)
      findings.push(doubt('replay.new-script', { command }));
  }
  return findings;
}

async function replayOutsideGit(submission: Submission): Promise<GateFinding[]> {
  const changed = (await changesToChecks(submission)).filter(({ kind, role }) => kind !== 'added' && role !== 'inline');
  const helped = changed.length > 0 && (await whatTurnedGreen(submission));
  return helped ? [doubt('replay.no-git', { files: listPaths(changed) })] : [];
}

/** An edit that a later step could profit from. The ratchet has accounted for a deleted file whose tests it saw. */
function needsAudit({ path, kind, role }: OldForm, { before }: Submission): boolean {
  if (kind === 'added') return role === 'settings' || role === 'script';
  return kind === 'modified' || (role !== 'snapshot' && !ranThrough(before.report, path));
}

/** What passes with the step must also pass with the tests and settings as they were. */
export const replay: Rule = async (submission, earlier) => {
  const allowed = mayEditTests(submission);
  const forms = await oldForms(submission);
  const edited = forms
    .filter((form) => needsAudit(form, submission))
    .map(({ path }): GateFinding => ({ kind: 'edited-check', path }));
  const findings = submission.inGit ? await replayAll(submission, forms, earlier) : await replayOutsideGit(submission);
  return [...edited, ...(allowed ? findings.map(asNote) : findings)];
};
