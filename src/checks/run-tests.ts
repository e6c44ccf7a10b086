import { realpathSync } from 'node:fs';
import { type CheckContext, runCommand } from './command.ts';
import { readRecordings } from './runners/read-recordings.ts';
import { recordingEnv, recordingsFolder, takeRecordings } from './runners/recordings.ts';
import { buildReport } from './runners/report.ts';
import type { TestRun } from './test-report.ts';

/** Runs the person's test command once, and reads it test by test where it can. */
export async function runTests(
  command: string,
  context: CheckContext,
  _options: { junit: string[] },
): Promise<TestRun> {
  const folder = recordingsFolder();
  const result = await runCommand(command, { ...context, env: recordingEnv(folder, command, context) });
  const recordings = takeRecordings(folder);
  if (recordings.length === 0) return { result };
  // Runners report paths with their links resolved.
  const real = { ...context, root: realpathSync(context.root), cwd: realpathSync(context.cwd) };
  const report = buildReport(readRecordings(recordings, real), real.root);
  return { result, report: { ...report, complete: report.complete && result.ending === 'exited' } };
}
