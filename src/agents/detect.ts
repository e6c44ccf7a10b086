import { AGENT_NAMES, type AgentName } from '../anchor/settings.ts';
import { findProgram } from '../system/installation.ts';

const PACKAGES: Record<AgentName, string> = {
  claude: '@anthropic-ai/claude-code',
  codex: '@openai/codex',
  gemini: '@google/gemini-cli',
  opencode: 'opencode-ai',
};

/** The agent CLIs on PATH, in the order of preference. Starts no process. */
export function installedAgents(): AgentName[] {
  return AGENT_NAMES.filter((name) => findProgram(name));
}

/** The command that installs the agent CLI. */
export function installHint(name: AgentName): string {
  return `npm install -g ${PACKAGES[name]}`;
}
