import { phrase } from '../../../system/templates.ts';
import { note, objection, type Rule } from '../../findings.ts';
import { mayEditTests } from '../../submission.ts';
import { listPaths } from '../../test-files/old-forms.ts';
import { changesToChecks, type Edit } from '../../test-files/roles.ts';
import { addsSilencer, rewrittenChecks, testEdit } from '../../test-files/text.ts';

/** The ratchet's stand-in where no report can be read: from a red suite, no test may be taken away. */
export const guardTestFiles: Rule = async (submission) => {
  const command = submission.frozen.settings.tests?.run ?? '';
  const changed = (await changesToChecks(submission)).filter(({ role, kind }) => role === 'test' && kind !== 'added');
  if (changed.length === 0 || mayEditTests(submission)) return [];
  const guarding = note('ratchet.guarding', { command });
  // Where all passed, the tests' own text shows what became of them.
  const wasGreen = submission.inGit && submission.before.passed[command];
  if (wasGreen) return [guarding];
  const deleted = changed.filter(({ kind }) => kind === 'deleted');
  if (deleted.length > 0)
    return [guarding, objection(phrase('ratchet.guarded', { command, deleted: true, files: listPaths(deleted) }))];
  // Once the suite is green, the replay can tell a harmless edit from one that made it so.
  const green = (await submission.after.run(command)).passed;
  const weakened: Edit[] = [];
  for (const change of submission.inGit ? changed : []) {
    const { path } = change;
    const edit = testEdit(path, await submission.oldFile(path), submission.newFile(path));
    if ((await addsSilencer(edit)) || (!green && (await rewrittenChecks(edit)) > 0)) weakened.push(change);
  }
  if (weakened.length === 0) return [guarding];
  return [guarding, objection(phrase('ratchet.guarded', { command, files: listPaths(weakened) }))];
};
