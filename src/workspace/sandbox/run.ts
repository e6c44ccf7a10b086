import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InfraError, Refusal } from '../../system/errors.ts';
import { readIfPresent } from '../../system/files.ts';
import { findProgram, selfCommand } from '../../system/installation.ts';
import { type ProcessOptions, type ProcessResult, runProcess } from '../../system/process.ts';
import { oneLine } from '../../system/text.ts';
import { blockedMessages } from './blocked.ts';
import { type Rules, rulesOf, type Sandbox } from './rules.ts';

export interface SandboxOrder {
  rules: Rules;
  /** A folder for `NOTE_FILES`. */
  notes: string;
}

export const NOTE_FILES = { started: 'started', blocked: 'blocked' } as const;
/** The sandbox's supervisor must not load what is meant for a test runner. */
export const HELD_NODE_OPTIONS = 'GOAL_LOOP_NODE_OPTIONS';

const MOST_NAMED = 5;
const LINUX_PROGRAMS = ['bwrap', 'socat', 'rg'];

function unavailable(said: string): string {
  const missing = process.platform === 'linux' ? LINUX_PROGRAMS.filter((name) => !findProgram(name)) : [];
  if (missing.length > 0)
    return `The sandbox needs ${missing.join(', ')}. Install them: sudo apt-get install bubblewrap socat ripgrep (or the same packages with dnf or pacman).`;
  const fix =
    process.platform === 'linux'
      ? 'It needs user namespaces. On Ubuntu, allow them: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0'
      : 'Start goal-loop outside any other sandbox, on Linux or macOS.';
  return `The sandbox cannot start (${oneLine(said, 300) || 'it said nothing'}). ${fix}`;
}

/** Gives `work` the words to put before a command so that it runs inside, and afterwards names what was blocked. */
export async function withSandboxSupervisor(
  sandbox: Sandbox,
  env: NodeJS.ProcessEnv | undefined,
  work: (prefix: [string, ...string[]], hasStarted: () => boolean) => Promise<ProcessResult>,
): Promise<ProcessResult> {
  const rules = rulesOf(sandbox, { ...process.env, ...env });
  const notes = realpathSync(mkdtempSync(join(tmpdir(), 'goal-loop-sandbox-')));
  try {
    const order: SandboxOrder = { rules, notes };
    const hasStarted = (): boolean => existsSync(join(notes, NOTE_FILES.started));
    const result = await work([...selfCommand(), '--in-sandbox', JSON.stringify(order)], hasStarted);
    const blocked = blockedMessages(readIfPresent(join(notes, NOTE_FILES.blocked)) ?? '', result.output, rules);
    for (const message of blocked.slice(0, MOST_NAMED)) sandbox.onBlocked?.(message);
    return result;
  } finally {
    rmSync(notes, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** As `runProcess`, and inside the sandbox if there is one. Throws where it cannot start: nothing runs without it. */
export function runInside(
  sandbox: Sandbox | undefined,
  file: string,
  args: string[],
  options: ProcessOptions = {},
): Promise<ProcessResult> {
  if (!sandbox) return runProcess(file, args, options);
  const held = { ...process.env, ...options.env }.NODE_OPTIONS ?? '';
  const env = { ...options.env, NODE_OPTIONS: undefined, [HELD_NODE_OPTIONS]: held };
  return withSandboxSupervisor(sandbox, env, async ([node, ...prefix], hasStarted) => {
    const result = await runProcess(node, [...prefix, file, ...args], { ...options, env });
    if (result.ending === 'exited' && !hasStarted()) throw new InfraError(unavailable(result.stderr));
    return result;
  });
}

/** Refuses, with the way to get one, where the sandbox does not work here. */
export async function verifySandboxStarts(sandbox: Sandbox): Promise<void> {
  try {
    await runInside(sandbox, '/bin/sh', ['-c', ':'], { cwd: sandbox.root });
  } catch (error) {
    throw error instanceof InfraError ? new Refusal(error.message) : error;
  }
}
