import { type CheckContext, runCommand } from './command.ts';
import { findJunitFiles } from './runners/junit-files.ts';
import { readRun } from './runners/read-run.ts';
import { keepingPlugin, recordingEnv, recordingsFolder, takeRecordings } from './runners/recordings.ts';
import type { TestRun } from './test-report.ts';

/** Runs the person's test command once, and reads it test by test where it can. `junit` holds globs from `cwd`. */
export async function runTests(command: string, context: CheckContext, options: { junit: string[] }): Promise<TestRun> {
  const folder = recordingsFolder();
  const before = await findJunitFiles(command, context.cwd, options.junit);
  const env = recordingEnv(folder, command, context);
  const result = { ...(await runCommand(keepingPlugin(command), { ...context, env })), command };
  const recordings = takeRecordings(folder);
  const after = await findJunitFiles(command, context.cwd, options.junit);
  const junitFiles = [...after].filter(([path, stamp]) => before.get(path) !== stamp).map(([path]) => path);
  const report = await readRun({ result, recordings, junitFiles }, context);
  return report ? { result, report } : { result };
}
