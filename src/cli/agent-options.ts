import { type Command, InvalidArgumentError, Option } from 'commander';
import { AGENT_NAMES } from '../config/settings.ts';

function acpCommand(text: string): string {
  if (!text.trim()) throw new InvalidArgumentError('Give the command that starts the agent, such as "opencode acp".');
  return text;
}

/** Adds the options that say who works, and whether in a sandbox. */
export function withAgentOptions(command: Command): Command {
  return command
    .addOption(new Option('--agent <name>', 'the agent').choices(AGENT_NAMES).conflicts(['agentCmd', 'acp']))
    .option('--agent-cmd <command>', 'any shell command: it gets the brief on stdin, and its stdout is its reply')
    .addOption(
      new Option('--acp <command>', 'any agent that speaks the Agent Client Protocol')
        .argParser(acpCommand)
        .conflicts('agentCmd'),
    )
    .option('--sandbox', 'run the agent and the checks in a sandbox');
}
