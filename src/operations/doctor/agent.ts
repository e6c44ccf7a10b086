import { resolve } from 'node:path';
import { installedAgents, installHint } from '../../agents/detect.ts';
import type { AgentChoice } from '../../anchor/settings.ts';
import { missingProgram } from '../../checks/programs.ts';
import { statIfPresent } from '../../system/files.ts';
import { runProcess } from '../../system/process.ts';
import { codeSpan, oneLine } from '../../system/text.ts';
import { type Diagnosis, fault, ok, warning } from './diagnosis.ts';

const VERSION_TIMEOUT_MS = 30_000;

/** Starts the agent only to ask for its version. `cwd` is where it would work. */
export async function examineAgent(
  choice: AgentChoice | undefined,
  cwd: string,
  signal: AbortSignal,
): Promise<Diagnosis> {
  if (!choice)
    return fault(
      'agent',
      'No agent CLI is installed, and goal-loop run needs one.',
      `${installHint('claude')}, or give any command with --agent-cmd.`,
    );
  if (choice.name === 'command') {
    if (!choice.command.trim())
      return fault('agent', 'The agent command is empty.', 'Give a shell command that reads the brief on stdin.');
    const command = codeSpan(oneLine(choice.command, 120));
    // Unlike a criterion's script, an agent's cannot be what the goal is to write.
    const script = choice.command.match(/^\s*([\w.-]*\/[\w./-]+)(?:\s|$)/)?.[1];
    const absent = script && !statIfPresent(resolve(cwd, script)) ? script : undefined;
    const program = absent ?? missingProgram(choice.command, cwd, process.env.PATH ?? '');
    return program
      ? fault('agent', `${command} needs ${program}, which is not installed.`, 'Install it, or mend the command.')
      : ok('agent', `${command} is installed.`);
  }
  const { name } = choice;
  if (!installedAgents().includes(name)) return fault('agent', `${name} is not on PATH.`, installHint(name));
  const { exitCode, stdout, output } = await runProcess(name, ['--version'], { timeoutMs: VERSION_TIMEOUT_MS, signal });
  return exitCode === 0
    ? ok('agent', `${name} starts: ${oneLine(stdout, 80)}`)
    : fault('agent', `${name} --version fails: ${oneLine(output) || `exit ${exitCode}`}`, installHint(name));
}

/** A loop runs without its fallback, and waits out a limit instead. */
export async function examineFallback(choice: AgentChoice, cwd: string, signal: AbortSignal): Promise<Diagnosis> {
  const { message, fix } = await examineAgent(choice, cwd, signal);
  return fix === null ? ok('agent', `The fallback: ${message}`) : warning('agent', `The fallback: ${message}`, fix);
}
