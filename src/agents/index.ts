import type { AgentChoice, AgentName } from '../anchor/settings.ts';
import type { Agent } from './agent.ts';
import { claude } from './claude.ts';
import { type Client, clientAgent } from './client.ts';
import { codex } from './codex.ts';
import { commandAgent } from './command.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';

const CLIENTS: Record<AgentName, Client> = { claude, codex, gemini, opencode };

export function createAgent(choice: AgentChoice): Agent {
  return choice.name === 'command' ? commandAgent(choice) : clientAgent(CLIENTS[choice.name], choice);
}
