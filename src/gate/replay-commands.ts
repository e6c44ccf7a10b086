import { basename } from 'node:path';
import { phrase } from '../system/templates.ts';
import { clipStart, listSome } from '../system/text.ts';
import { parseManifest } from './old-forms.ts';
import { type Edits, only } from './replay-tests.ts';
import type { Objection, OldFiles, Remarks, Submission } from './submission.ts';

/** Commands that read test files as text. Mending a test file is the honest way to make them pass. */
const READS_ONLY =
  /^[!\s]*(git )?(grep|rg|test|\[|wc|cat|diff|cmp|ls|find)\s|lint|format|\b(tsc|type-?check|prettier|biome|ruff|mypy|flake8|vet|clippy|(go)?fmt|goal-loop)\b|--check\b/;

/** The edits that a command must be able to do without. */
function editsBearingOn(command: string, edits: Edits, isSuite: boolean): Edits {
  const readsOnly = !isSuite && READS_ONLY.test(command);
  return edits.filter(({ path, role, kind }) => {
    // A criterion that looks into a settings file is about that file.
    if (role === 'settings')
      return !(readsOnly && /^[!\s]*(git )?(grep|rg|test|\[|cat)\s/.test(command) && command.includes(basename(path)));
    return !readsOnly && kind !== 'added' && role !== 'fixture';
  });
}

async function callsNewScript(command: string, { changes, oldFile, newFile }: Submission): Promise<boolean> {
  const script = /\b(?:npm|pnpm|yarn|bun)\s+(?:-\S+\s+)*(?:run(?:-script)?\s+)?(?:-\S+\s+)*([\w:.-]+)/.exec(
    command,
  )?.[1];
  for (const { path } of script ? changes.filter(({ path }) => basename(path) === 'package.json') : []) {
    const has = (content: Buffer | undefined): boolean => parseManifest(content)?.scripts?.[script ?? ''] !== undefined;
    if (has(newFile(path)) && !has(await oldFile(path))) return true;
  }
  return false;
}

/** Replays, by exit code, each check that passes now and could not be read test by test. */
export async function replayCommands(
  submission: Submission,
  commands: string[],
  edits: Edits,
  files: OldFiles,
  remarks: Remarks,
): Promise<Objection | undefined> {
  const { before, after, pin } = submission;
  for (const command of commands) {
    const wasGreen = before.passed[command];
    if (!wasGreen && (await callsNewScript(command, submission)) && (await after.run(command)).passed) {
      remarks.doubts.push(phrase('replay.new-script', { command }));
    }
    const bearing = only(files, editsBearingOn(command, edits, command === pin.settings.tests?.run));
    if (bearing.size === 0 || !(await after.run(command)).passed) continue;
    const old = await submission.replay(bearing, (readings) => readings.run(command));
    if (old.passed) continue;
    const values = { command, files: listSome([...bearing.keys()]) };
    if (!wasGreen) return { message: phrase('replay.check', values), detail: clipStart(old.output, 2000) };
    remarks.doubts.push(phrase('replay.settings', values));
  }
  return undefined;
}
