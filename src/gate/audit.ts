import { phrase } from '../system/templates.ts';
import { listSome } from '../system/text.ts';
import { changesToChecks } from './file-roles.ts';
import { emptyRemarks } from './gate.ts';
import { oldForms } from './old-forms.ts';
import { replayCommands } from './replay-commands.ts';
import { describeTests, failures, type Submission } from './submission.ts';

/**
 * The replay once more, at the finish line, against each file as it was before the loop first edited it. A step may
 * prepare a pass that only a later step collects, and no single replay sees both. Returns the doubts.
 */
export async function audit(submission: Submission): Promise<string[]> {
  const edits = changesToChecks(submission);
  const files = await oldForms(submission, edits);
  if (files.size === 0) return [];
  const doubt = (what: string): string[] => [phrase('replay.audit', { files: listSome([...files.keys()]), what })];
  const run = await submission.after.tests();
  const suite = run?.report && run.result.command;
  if (suite) {
    const redAnyway = new Set([...failures(run.report).map(({ id }) => id), ...submission.flaky]);
    const old = await submission.replay(files, (readings) => readings.tests());
    const red = failures(old?.report).filter(({ id }) => !redAnyway.has(id));
    if (red.length > 0) return doubt(describeTests(red));
    if (run.result.passed && !old?.result.passed && failures(old?.report).length === 0) return doubt(`\`${suite}\``);
  }
  for (const command of Object.keys(submission.before.passed).filter((other) => other !== suite)) {
    const remarks = emptyRemarks();
    await replayCommands(submission, [command], edits, files, remarks);
    if (remarks.doubts.length > 0) return doubt(`\`${command}\``);
  }
  return [];
}
