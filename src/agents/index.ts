import type { AgentChoice, AgentName } from '../config/settings.ts';
import { maskValues } from '../system/secrets.ts';
import { acpAgent } from './acp/agent.ts';
import type { Agent } from './agent.ts';
import { CATALOGUE } from './catalogue.ts';
import { claude } from './clients/claude.ts';
import { type Client, clientAgent } from './clients/client.ts';
import { codex } from './clients/codex.ts';
import { gemini } from './clients/gemini.ts';
import { opencode } from './clients/opencode.ts';
import { commandAgent } from './command.ts';

const CLIENTS: Partial<Record<AgentName, Client>> = { claude, codex, gemini, opencode };

function agentFor(choice: AgentChoice): Agent {
  if ('command' in choice) return choice.name === 'acp' ? acpAgent(choice, choice.command) : commandAgent(choice);
  const client = CLIENTS[choice.name];
  const { program, acp } = CATALOGUE[choice.name];
  return client ? clientAgent(client, choice) : acpAgent(choice, `${program} ${acp}`);
}

/** No brief, whoever wrote it, takes the value of a secret to a model. */
export function createAgent(choice: AgentChoice): Agent {
  const agent = agentFor(choice);
  return { ...agent, run: (request) => agent.run({ ...request, brief: maskValues(request.brief) }) };
}
