import { phrase } from '../system/templates.ts';
import { listSome } from '../system/text.ts';
import { changesToChecks } from './file-roles.ts';
import { oldForms } from './old-forms.ts';
import { replayCommands } from './replay-commands.ts';
import { type Edits, only, replayTests } from './replay-tests.ts';
import {
  commandsTurnedGreen,
  mayEditTests,
  type Objection,
  type OldFiles,
  type Remarks,
  type Rule,
  type Submission,
  turnedGreen,
} from './submission.ts';

async function replayAll(
  submission: Submission,
  edits: Edits,
  files: OldFiles,
  remarks: Remarks,
): Promise<Objection | undefined> {
  const run = await submission.after.tests();
  const suite = run?.report && run.result.command;
  const objection = suite ? await replayTests(submission, edits, files, remarks) : undefined;
  const others = Object.keys(submission.before.passed).filter((command) => command !== suite);
  // A suite that gave no report before may have been red for a reason that no test shows.
  const unread = suite && !submission.before.report ? [suite] : [];
  const settings = edits.filter(({ role }) => role === 'settings');
  return (
    objection ??
    (await replayCommands(submission, unread, settings, only(files, settings), remarks)) ??
    replayCommands(submission, others, edits, files, remarks)
  );
}

export const replay: Rule = async (submission, remarks) => {
  const edits = changesToChecks(submission);
  if (edits.length === 0) return undefined;
  const allowed = mayEditTests(submission);
  if (!submission.inGit) {
    const changed = edits.filter(({ kind, role }) => kind !== 'added' && role !== 'inline').map(({ path }) => path);
    const gained = (await turnedGreen(submission)).length + (await commandsTurnedGreen(submission)).length > 0;
    if (gained && changed.length > 0)
      (allowed ? remarks.notes : remarks.doubts).push(phrase('replay.no-git', { files: listSome(changed) }));
    return undefined;
  }
  const files = await oldForms(submission, edits);
  const lasting = edits.filter(({ kind, role }) => kind === 'modified' || (kind === 'added' && role === 'settings'));
  remarks.edited = [...only(files, lasting).keys()];
  if (!allowed) return replayAll(submission, edits, files, remarks);
  const objection = await replayAll(submission, edits, files, { ...remarks, doubts: remarks.notes });
  if (objection) remarks.notes.push(`Allowed: ${objection.message.replace(/\. (It must|Keep) .*/, '.')}`);
  return undefined;
};
