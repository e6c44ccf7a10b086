import type { ProcessResult } from '../system/process.ts';
import { maskValues } from '../system/secrets.ts';
import { plain } from '../system/text.ts';
import type { Sandbox } from '../workspace/sandbox/rules.ts';
import { runInside } from '../workspace/sandbox/run.ts';

/** Where and how the checks of one working tree run. */
export interface CheckContext {
  /** The top of the working tree. Paths in results are relative to it. */
  root: string;
  /** The folder that commands run in. */
  cwd: string;
  /** Laid over the environment: the loop's variables, and a PATH that has this goal-loop. */
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  signal?: AbortSignal | undefined;
  /** Asked at each command, since the settings may change during a run. */
  sandbox?: (() => Sandbox | undefined) | undefined;
}

export interface CommandResult {
  command: string;
  passed: boolean;
  exitCode: number;
  ending: ProcessResult['ending'];
  /** Without colour codes and the values of secrets, like `output`. */
  stdout: string;
  /** Both streams. */
  output: string;
  durationMs: number;
}

/** What checks and services have in their environment, with `own` laid over it. */
export function checkEnv(own: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return {
    CI: '1',
    // Python trusts its cache for a file of the same size and second, which a replay or an undo can produce.
    PYTHONDONTWRITEBYTECODE: process.env.PYTHONDONTWRITEBYTECODE ?? '1',
    ...own,
    // Inherited where goal-loop itself runs under node:test; `node --test` would then run nothing.
    NODE_TEST_CONTEXT: undefined,
  };
}

/** Runs a person's shell command the way that every check is run. */
export async function runCommand(command: string, context: CheckContext): Promise<CommandResult> {
  const { cwd, timeoutMs, signal } = context;
  const env = checkEnv(context.env);
  const { exitCode, ending, stdout, output, durationMs } = await runInside(
    context.sandbox?.(),
    '/bin/sh',
    ['-c', command],
    {
      cwd,
      env,
      timeoutMs,
      signal,
    },
  );
  const passed = exitCode === 0 && ending === 'exited';
  return {
    command,
    passed,
    exitCode,
    ending,
    stdout: maskValues(plain(stdout)),
    output: maskValues(plain(output)),
    durationMs,
  };
}
