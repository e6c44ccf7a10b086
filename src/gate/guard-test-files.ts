import { phrase } from '../system/templates.ts';
import { listSome } from '../system/text.ts';
import { changesToChecks, linesMissing, linesOf } from './file-roles.ts';
import { mayEditTests, type Rule } from './submission.ts';

const SILENCES =
  /\.(skip|todo|only)\b|\b(skip|todo|xfail)\b|\bx(it|describe|test)\(|#\[ignore|@(Disabled|Ignore)|\bexit[ (]0/i;

/** The ratchet's stand-in where no report can be read: tests may be added, and none taken away. */
export const guardTestFiles: Rule = async (submission, remarks) => {
  const command = submission.pin.settings.tests?.run ?? '';
  const changed = changesToChecks(submission).filter(({ role, kind }) => role === 'test' && kind !== 'added');
  if (changed.length === 0 || mayEditTests(submission)) return undefined;
  remarks.notes.push(phrase('ratchet.guarding', { command }));
  const deleted = changed.filter(({ kind }) => kind === 'deleted').map(({ path }) => path);
  if (deleted.length > 0)
    return { message: phrase('ratchet.guarded', { command, deleted: true, files: listSome(deleted) }) };
  // Once the suite is green, the replay can tell a harmless edit from one that made it so.
  const green = (await submission.after.run(command)).passed;
  const weakened: string[] = [];
  for (const { path } of changed) {
    const [old, now] = [linesOf(await submission.oldFile(path)), linesOf(submission.newFile(path))];
    const silenced = linesMissing(now, old).some((line) => SILENCES.test(line));
    if (silenced || (!green && linesMissing(old, now).length > 0)) weakened.push(path);
  }
  return weakened.length > 0
    ? { message: phrase('ratchet.guarded', { command, files: listSome(weakened) }) }
    : undefined;
};
