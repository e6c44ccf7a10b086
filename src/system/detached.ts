import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { execa } from 'execa';
import { InfraError } from './errors.ts';
import { selfCommand } from './installation.ts';
import { type ProcessId, statProcess } from './process-id.ts';

export interface DetachedOptions {
  cwd: string;
  /** Gets all that it prints. It is started anew. */
  logFile: string;
  env?: NodeJS.ProcessEnv;
}

/** Starts another goal-loop that outlives this one and its terminal. */
export function startDetached(
  args: string[],
  { cwd, logFile, env }: DetachedOptions,
): ProcessId & { exitCode(): number | null } {
  const [node, bin] = selfCommand();
  mkdirSync(dirname(logFile), { recursive: true });
  const log = openSync(logFile, 'w', 0o600);
  // execa passes any file descriptor on, though its types name only the first few.
  const child = execa(node, [bin, ...args], {
    cwd,
    env,
    detached: true,
    stdio: ['ignore', log as 3, log as 3],
    reject: false,
  });
  closeSync(log);
  child.unref();
  if (child.pid === undefined)
    throw new InfraError(`goal-loop could not be started in ${cwd}. Check that the folder is there.`);
  return { pid: child.pid, start: statProcess(child.pid)?.start ?? '', exitCode: () => child.exitCode };
}
