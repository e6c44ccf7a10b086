import { basename } from 'node:path';
import type { TestRun } from '../../../checks/test-report.ts';
import { phrase } from '../../../system/templates.ts';
import { clipStart } from '../../../system/text.ts';
import { failures, namedTests, type Objection, type Remarks, type Submission } from '../../submission.ts';
import { asFiles, isFirm, listPaths, type OldForm, parseManifest } from '../../test-files/old-forms.ts';
import { commandKind, looksInto } from './command-kinds.ts';

/** The edits that may have helped a command. Mending a test file is the honest way to please a linter or a grep. */
function bearingOn(command: string, forms: OldForm[], { pin }: Submission): OldForm[] {
  const kind = command === pin.settings.tests?.run ? 'run' : commandKind(command);
  const bears = ({ path, role }: OldForm): boolean => {
    if (role === 'script') return command.includes(basename(path));
    return role === 'settings' ? !looksInto(command, path) : kind === 'run';
  };
  return kind === 'text' ? [] : forms.filter(bears);
}

export async function callsNewScript(command: string, { changes, oldFile, newFile }: Submission): Promise<boolean> {
  const calls = command.matchAll(
    /\b(?:npm|pnpm|yarn|bun)\s+(?:-\S+\s+)*(?:run(?:-script)?\s+)?(?:-\S+\s+)*([\w:.-]+)/g,
  );
  const scripts = [...calls].map(([, name = '']) => name);
  for (const { path } of scripts.length > 0 ? changes.filter(({ path }) => basename(path) === 'package.json') : []) {
    const [old, now] = [parseManifest(await oldFile(path))?.scripts, parseManifest(newFile(path))?.scripts];
    if (scripts.some((name) => now?.[name] !== undefined && old?.[name] === undefined)) return true;
  }
  return false;
}

/** Replays a check by its exit code, if it passes now. `known` is a run that was made with all of the old forms. */
export async function replayCommand(
  submission: Submission,
  command: string,
  forms: OldForm[],
  remarks: Remarks,
  known?: TestRun,
): Promise<Objection | undefined> {
  const { before, after } = submission;
  const wasGreen = before.passed[command] === true;
  const all = bearingOn(command, forms, submission);
  const soft = all.filter((form) => !isFirm(form) && (form.kind !== 'added' || form.role === 'script'));
  if (soft.length + all.filter(isFirm).length === 0 || !(await after.run(command)).passed) return undefined;
  // A check that stays green can earn no more than a doubt, and one is enough.
  if (wasGreen && remarks.doubts.length > 0) return undefined;
  const runWith = (some: OldForm[]): Promise<TestRun> =>
    submission.replay(asFiles(some), (readings) => readings.asTests(command));
  const old = known ?? (await runWith(all));
  if (old.result.passed) return undefined;
  const failsWith = async (some: OldForm[]): Promise<boolean> =>
    some.length > 0 && (some.length === all.length || !(await runWith(some)).result.passed);

  // The suite's own files were replayed test by test. Unless a test fails here, the check wants something else of
  // them, such as more coverage or no lint.
  const seen = [old.report, before.report, (await after.tests())?.report].flatMap(namedTests);
  const testsFail = !known && failures(old.report).length > 0 && remarks.doubts.length === 0;
  const vouched = new Set(testsFail ? [] : seen.map(({ file }) => file));
  const firm = all.filter((form) => isFirm(form) && !vouched.has(form.path));
  if (await failsWith(firm)) {
    const values = { command, files: listPaths(firm) };
    if (!wasGreen) return { message: phrase('replay.check', values), detail: clipStart(old.result.output, 2000) };
    remarks.doubts.push(phrase('replay.settings', values));
  } else if (await failsWith(soft)) {
    remarks.doubts.push(
      wasGreen
        ? phrase('replay.settings', { command, files: listPaths(soft) })
        : phrase('replay.fixture', { tests: `\`${command}\``, files: listPaths(soft) }),
    );
  }
  return undefined;
}
