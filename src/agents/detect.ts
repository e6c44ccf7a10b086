import { type AgentChoice, type AgentName, CLIENT_NAMES, type Settings } from '../config/settings.ts';
import { findProgram } from '../system/installation.ts';
import { CATALOGUE } from './catalogue.ts';

export interface AgentFlags {
  agent?: AgentName | undefined;
  agentCmd?: string | undefined;
  acp?: string | undefined;
  model?: string | undefined;
}

/** Starts no process. A command counts as installed until it is run. */
export function isInstalled(choice: AgentChoice): boolean {
  return 'command' in choice || findProgram(CATALOGUE[choice.name].program) !== undefined;
}

/** The first agent CLI on PATH, in the order of preference. */
export function defaultAgent(): AgentName | undefined {
  return CLIENT_NAMES.find((name) => isInstalled({ name }));
}

/** The command that installs the agent, or where to read how. */
export function installHint(name: AgentName): string {
  return CATALOGUE[name].install;
}

/** Flags come first, then LOOP.md, then what is installed. */
export function pickAgent({ agent, agentCmd, acp, model }: AgentFlags, settings: Settings): AgentChoice | undefined {
  const withModel = model ? { model } : {};
  if (agentCmd !== undefined) return { name: 'command', command: agentCmd, ...withModel };
  if (acp !== undefined) return { name: 'acp', command: acp, ...withModel };
  const name = agent ?? defaultAgent();
  // A model or arguments that LOOP.md gives one CLI mean nothing to another.
  const choice = settings.agent && (!agent || agent === settings.agent.name) ? settings.agent : name && { name };
  return choice && { ...choice, ...withModel };
}

/** What to call it in a sentence. */
export function agentWords(name: string | undefined): string {
  return name === 'command' ? 'your command' : name === 'acp' ? 'your ACP agent' : `${name}`;
}

export function choiceWords({ name, model }: AgentChoice): string {
  return model ? `${agentWords(name)} (${model})` : agentWords(name);
}
