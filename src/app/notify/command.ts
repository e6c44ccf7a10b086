import { type ProcessOptions, runProcess } from '../../system/process.ts';
import { fullText, type Milestone } from './milestone.ts';

const TIMEOUT_SECONDS = 10;

/** Runs a program that delivers a notification, and throws where it fails. */
export async function deliver(file: string, args: string[], options: ProcessOptions = {}): Promise<void> {
  const limits = { timeoutMs: TIMEOUT_SECONDS * 1000, keepBytes: 1 << 16 };
  const { ending, exitCode, output } = await runProcess(file, args, { ...options, ...limits });
  if (ending === 'timeout') throw new Error(`it took more than ${TIMEOUT_SECONDS} seconds.`);
  if (exitCode !== 0) throw new Error(`exit code ${exitCode}. ${output}`);
}

export function notifyCommand(command: string, milestone: Milestone, cwd: string): Promise<void> {
  const { kind, project, message } = milestone;
  const env = { GOAL_LOOP_EVENT: kind, GOAL_LOOP_PROJECT: project, GOAL_LOOP_MESSAGE: message };
  return deliver('/bin/sh', ['-c', command], { cwd, env, input: `${fullText(milestone)}\n` });
}
