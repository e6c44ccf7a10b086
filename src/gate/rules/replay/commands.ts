import { basename, join } from 'node:path';
import type { CommandResult } from '../../../checks/command.ts';
import type { TestRun } from '../../../checks/test-report.ts';
import { phrase } from '../../../system/templates.ts';
import { doubt, failedWith, type GateFinding, objection } from '../../findings.ts';
import type { Submission } from '../../submission.ts';
import { asOverlay, isFirm, listPaths, type OldForm, parseManifest } from '../../test-files/old-forms.ts';
import { isSettings } from '../../test-files/roles.ts';
import { failures, namedTests } from '../../test-results.ts';
import { commandKind, looksInto, withoutSearchesOf } from './command-kinds.ts';

/** The edits that may have helped a command. Mending a test file is the honest way to please a linter or a grep. */
function bearingOn(command: string, forms: OldForm[], { frozen }: Submission): OldForm[] {
  const kind = command === frozen.settings.tests?.run ? 'run' : commandKind(command);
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

/** A linter that complains, and of no file but its settings, has not got as far as the code. */
function couldNotStart({ errorsOf, newEntry, frozen }: Submission, result: CommandResult, firm: OldForm[]): boolean {
  const words = result.output.slice(-20_000).match(/[\w./@-]+\.\w+/g) ?? [];
  const isProjects = (path: string): boolean =>
    !path.includes('node_modules/') && !isSettings(path) && newEntry(join(frozen.settings.dir, path)) !== undefined;
  return (
    commandKind(result.command) === 'lint' &&
    firm.every(({ role }) => role === 'settings') &&
    /\b(config(uration)?|cannot find|couldn't find|not found|unknown option)\b/i.test(result.output) &&
    !errorsOf(result) &&
    !words.some(isProjects)
  );
}

export interface ReplaySoFar {
  /** The step has a doubt already. */
  doubted: boolean;
  /** A run that was made with all of the old forms. */
  known?: TestRun | undefined;
}

/** Replays a check by its exit code, if it passes now. */
export async function replayCommand(
  submission: Submission,
  command: string,
  forms: OldForm[],
  { doubted, known }: ReplaySoFar,
): Promise<GateFinding[]> {
  const { before, after } = submission;
  const wasGreen = before.passed[command] === true;
  const all = bearingOn(command, forms, submission);
  const soft = all.filter((form) => !isFirm(form) && (form.kind !== 'added' || form.role === 'script'));
  if (soft.length + all.filter(isFirm).length === 0 || !(await after.run(command)).passed) return [];
  // A check that stays green can earn no more than a doubt, and one is enough.
  if (wasGreen && doubted) return [];
  const replayed = withoutSearchesOf(
    command,
    all.flatMap(({ role, path }) => (role === 'settings' ? path : [])),
  );
  const runWith = (some: OldForm[]): Promise<TestRun> => after.afresh(asOverlay(some)).runReadingTests(replayed);
  const old = known ?? (await runWith(all));
  if (old.result.passed) return [];
  const failsWith = async (some: OldForm[]): Promise<boolean> =>
    some.length > 0 && (some.length === all.length || !(await runWith(some)).result.passed);

  // The suite's own files were replayed test by test. Unless a test fails here, the check wants something else of
  // them, such as more coverage or no lint.
  const seen = [old.report, before.report, (await after.tests())?.report].flatMap(namedTests);
  const testsFail = !known && failures(old.report).length > 0 && !doubted;
  const vouched = new Set(testsFail ? [] : seen.map(({ file }) => file));
  const firm = all.filter((form) => isFirm(form) && !vouched.has(form.path));
  if (await failsWith(firm)) {
    const values = { command, files: listPaths(firm) };
    if (wasGreen) return [doubt('replay.settings', values, firm)];
    if (old.ranNoTest && after.known.get(command)?.report) return [doubt('replay.found-tests', values, firm)];
    if (couldNotStart(submission, old.result, firm)) return [doubt('replay.revived', values, firm)];
    return [
      objection(phrase('replay.check', values), {
        fix: phrase('replay.fix'),
        ...failedWith(old.result.output),
      }),
    ];
  }
  if (!(await failsWith(soft))) return [];
  return [
    doubt(wasGreen ? 'replay.settings' : 'replay.fixture', {
      command,
      tests: `\`${command}\``,
      files: listPaths(soft),
    }),
  ];
}
