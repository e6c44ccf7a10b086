import { join } from 'node:path';
import { AGENT_NAMES, type AgentChoice, type SandboxSettings } from '../config/settings.ts';
import { readIfPresent, statIfPresent } from '../system/files.ts';
import { homeOf, KEYCHAINS } from '../workspace/sandbox/places.ts';
import { CATALOGUE, type KnownAgent } from './catalogue.ts';

const MODEL_VARIABLE =
  /^(ANTHROPIC|OPENAI|AZURE_OPENAI|GOOGLE_GEMINI|GOOGLE_VERTEX|OLLAMA|COPILOT_PROVIDER)\w*_(BASE_URL|API_BASE|HOST|ENDPOINT)$/;
const MODEL_SETTING = /base_?url["']?\s*[:=]\s*["']([^"']+)/gi;
/** Each moves the first of its agent's folders. */
const HOME_VARIABLES: Record<string, string> = { '.claude': 'CLAUDE_CONFIG_DIR', '.codex': 'CODEX_HOME' };

/** One of an agent's own files, given as it lies in the home folder by default. */
export function agentsPath(path: string, env: NodeJS.ProcessEnv): string {
  const [top = '', ...rest] = path.split('/');
  return join(env[HOME_VARIABLES[top] ?? ''] || join(homeOf(env), top), ...rest);
}

/** For a command of the person's, the agent that it names. */
export function knownAgentOf(choice: AgentChoice): KnownAgent | undefined {
  const words = 'command' in choice ? choice.command : choice.name;
  const name = AGENT_NAMES.find((each) => new RegExp(`(^|[\\s/])${each}(-[\\w-]+)?(@\\S*)?(\\s|$)`).test(words));
  return name && CATALOGUE[name];
}

/** What a sandbox must open for this agent. */
export function needsOf(choice: AgentChoice, env: NodeJS.ProcessEnv): SandboxSettings {
  const { state = [], settings = [], hosts = [], tokens = [], keychainUnless } = knownAgentOf(choice) ?? {};
  const written = settings.map((path) => readIfPresent(agentsPath(path, env)) ?? '').join('\n');
  const addresses = [
    ...Object.entries(env).flatMap(([variable, value]) => (MODEL_VARIABLE.test(variable) && value) || []),
    ...[...written.matchAll(MODEL_SETTING)].map(([, url = '']) => url),
  ];
  const usesKeychain = keychainUnless?.every((variable) => !env[variable]) && statIfPresent(agentsPath(KEYCHAINS, env));
  const own = [...state, ...(usesKeychain ? [KEYCHAINS] : [])].map((path) => agentsPath(path, env));
  return {
    write: own,
    read: [...own, ...tokens.map((token) => `$${token}`)],
    network: [
      ...hosts,
      ...addresses.flatMap((url) => url.match(/^(?:\w+:\/\/)?(?:[^@/]*@)?([\w.-]+(?::\d+)?)/)?.[1] ?? []),
    ],
  };
}
