import { resolve } from 'node:path';
import { CATALOGUE } from '../../agents/catalogue.ts';
import { agentWords, installHint, isInstalled } from '../../agents/detect.ts';
import { createAgent } from '../../agents/index.ts';
import { missingProgram } from '../../checks/programs.ts';
import type { AgentChoice } from '../../config/settings.ts';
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
  if ('command' in choice) {
    if (!choice.command.trim())
      return fault('agent', 'The agent command is empty.', 'Give a shell command that reads the brief on stdin.');
    const command = codeSpan(oneLine(choice.command, 120));
    // Unlike a criterion's script, an agent's cannot be what the goal is to write.
    const script = choice.command.match(/^\s*([\w.-]*\/[\w./-]+)(?:\s|$)/)?.[1];
    const absent = script && !statIfPresent(resolve(cwd, script)) ? script : undefined;
    const program = absent ?? missingProgram(choice.command, cwd, process.env.PATH ?? '');
    return program
      ? fault('agent', `${command} needs ${program}, which is not installed.`, 'Install it, or fix the command.')
      : ok('agent', `${command} is installed.`);
  }
  const { name } = choice;
  if (!isInstalled(choice)) return fault('agent', `${name} is not on PATH.`, installHint(name));
  const { exitCode, stdout, output } = await runProcess(CATALOGUE[name].program, ['--version'], {
    timeoutMs: VERSION_TIMEOUT_MS,
    signal,
  });
  return exitCode === 0
    ? ok('agent', `${name} starts: ${oneLine(stdout, 80)}`)
    : fault('agent', `${name} --version fails: ${oneLine(output) || `exit ${exitCode}`}`, installHint(name));
}

export function examinePayer(choice: AgentChoice): Diagnosis[] {
  const { payer } = createAgent(choice);
  if (!payer) return [];
  const message = `Who pays for ${agentWords(choice.name)}: ${payer.who}.`;
  return [
    payer.overriding
      ? warning('agent', message, `If you meant to use a subscription: unset ${payer.overriding}`)
      : ok('agent', message),
  ];
}

/** A loop runs without its fallback, or its stronger agent. `role` is what to call it. */
export async function examineReserve(
  role: string,
  choice: AgentChoice,
  cwd: string,
  signal: AbortSignal,
): Promise<Diagnosis> {
  const { message, fix } = await examineAgent(choice, cwd, signal);
  return fix === null ? ok('agent', `${role}: ${message}`) : warning('agent', `${role}: ${message}`, fix);
}
