import { rmSync } from 'node:fs';
import { alsoOpening } from '../workspace/sandbox/rules.ts';
import { type CheckContext, runCommand } from './command.ts';
import { TestCounter } from './progress.ts';
import { findJunitFiles } from './runners/junit-files.ts';
import { lintFailures, readRun } from './runners/read-run.ts';
import { keepingPlugin, readRecordingsIn, recordingEnv, recordingsFolder } from './runners/recordings.ts';
import type { Choice, TestRun } from './test-report.ts';

export interface TestOptions extends Choice {
  /** Globs from `cwd`. */
  junit: string[];
  onStart?: (counter: TestCounter) => void;
}

/** Runs the person's test command once, and reads it test by test where it can. */
export async function runTests(command: string, context: CheckContext, options: TestOptions): Promise<TestRun> {
  const folder = recordingsFolder();
  try {
    const before = await findJunitFiles(command, context.cwd, options.junit);
    const env = recordingEnv(folder, command, context, options);
    options.onStart?.(new TestCounter(folder));
    const sandbox: CheckContext['sandbox'] = () => alsoOpening(context.sandbox?.(), { write: [folder] });
    const ran = { ...(await runCommand(keepingPlugin(command), { ...context, env, sandbox })), command };
    const recordings = readRecordingsIn(folder);
    const isLintRed = lintFailures({ result: ran, recordings }).length > 0;
    const result = isLintRed ? { ...ran, passed: false, exitCode: ran.exitCode || 1 } : ran;
    const after = await findJunitFiles(command, context.cwd, options.junit);
    const junitFiles = [...after].filter(([path, stamp]) => before.get(path) !== stamp).map(([path]) => path);
    const report = await readRun({ result, recordings, junitFiles }, context);
    return report ? { result, report } : { result };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
