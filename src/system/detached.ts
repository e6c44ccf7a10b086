import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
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
  const child = spawn(node, [bin, ...args], {
    cwd,
    env: { ...process.env, ...env },
    detached: true,
    stdio: ['ignore', log, log],
  });
  closeSync(log);
  child.on('error', () => {}).unref();
  if (child.pid === undefined)
    throw new InfraError(`goal-loop could not be started in ${cwd}. Check that the folder is there.`);
  return { pid: child.pid, start: statProcess(child.pid)?.start ?? '', exitCode: () => child.exitCode };
}
