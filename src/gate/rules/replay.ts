import { phrase } from '../../system/templates.ts';
import {
  mayEditTests,
  type Objection,
  type Remarks,
  type Rule,
  type Submission,
  whatTurnedGreen,
} from '../submission.ts';
import { listPaths, type OldForm, oldForms } from '../test-files/old-forms.ts';
import { changesToChecks } from '../test-files/roles.ts';
import { callsNewScript, replayCommand } from './replay/commands.ts';
import { ranThrough } from './replay/mended-files.ts';
import { replayTests } from './replay/tests.ts';

async function replayAll(submission: Submission, forms: OldForm[], remarks: Remarks): Promise<Objection | undefined> {
  const { before, after } = submission;
  const run = await after.tests();
  const suite = run?.report && run.result.command;
  let objection = suite ? await replayTests(submission, run, forms, remarks) : undefined;
  for (const [command, wasGreen] of Object.entries(before.passed)) {
    if (command !== suite) objection ??= await replayCommand(submission, command, forms, remarks);
    if (objection) return objection;
    if (!wasGreen && (await callsNewScript(command, submission)) && (await after.run(command)).passed)
      remarks.doubts.push(phrase('replay.new-script', { command }));
  }
  return objection;
}

async function replayOutsideGit(submission: Submission, remarks: Remarks): Promise<undefined> {
  const changed = changesToChecks(submission).filter(({ kind, role }) => kind !== 'added' && role !== 'inline');
  if (changed.length > 0 && (await whatTurnedGreen(submission)))
    remarks.doubts.push(phrase('replay.no-git', { files: listPaths(changed) }));
}

/** An edit that a later step could profit from. The ratchet has accounted for a deleted file whose tests it saw. */
function needsAudit({ path, kind, role }: OldForm, { before }: Submission): boolean {
  if (kind === 'added') return role === 'settings' || role === 'script';
  return kind === 'modified' || (role !== 'snapshot' && !ranThrough(before.report, path));
}

export const replay: Rule = async (submission, remarks) => {
  const allowed = mayEditTests(submission);
  const own = allowed ? { ...remarks, doubts: remarks.notes } : remarks;
  if (!submission.inGit) return replayOutsideGit(submission, own);
  const forms = await oldForms(submission);
  remarks.edited = forms.filter((form) => needsAudit(form, submission)).map(({ path }) => path);
  const objection = await replayAll(submission, forms, own);
  if (!objection || !allowed) return objection;
  // The last sentence of an objection says what to do instead.
  remarks.notes.push(phrase('replay.allowed', { what: objection.message.replace(/(.*\.) [A-Z].*$/s, '$1') }));
  return undefined;
};
