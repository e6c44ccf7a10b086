import { join } from 'node:path';
import type { Overlay } from '../workspace/swap.ts';
import { type CheckContext, runCommand } from './command.ts';
import { runTests } from './run-tests.ts';
import type { TestRun } from './test-report.ts';

/** Plain JSON, like the answer. */
export interface CheckRequest {
  /** The files to check. Absent for whatever the working tree holds. */
  tree?: string | undefined;
  overlay?: Overlay | undefined;
  commands: { command: string; readTests: boolean }[];
  dir: string;
  timeoutMs: number;
  junit: string[];
}

export type RunChecks = (request: CheckRequest) => Promise<TestRun[]>;

export interface CheckPlace extends Pick<CheckContext, 'root' | 'env' | 'signal'> {
  onCheck?: ((command: string) => void) | undefined;
}

/** Runs checks in a working tree, which must hold the request's tree and overlay already. */
export function checksIn({ root, env, signal, onCheck }: CheckPlace): RunChecks {
  return async ({ commands, dir, timeoutMs, junit }) => {
    const context = { root, cwd: join(root, dir), env, timeoutMs, signal };
    const runs: TestRun[] = [];
    for (const { command, readTests } of commands) {
      onCheck?.(command);
      runs.push(
        readTests ? await runTests(command, context, { junit }) : { result: await runCommand(command, context) },
      );
    }
    return runs;
  };
}
