import * as z from 'zod/mini';
import { AGENT_NAMES, type AgentChoice, type SandboxSettings, type Settings } from './settings.ts';
import { command, expanded, flag, keys, list, oneOf, type RefuseKey, readBoolean, scalar, text } from './values.ts';

/* The keys of LOOP.md that say who works, and in what confinement. */

const { optional } = z;

const agentOptions = {
  model: optional(text("Give the model's name.")),
  args: optional(list(scalar((written) => written, 'Give a list of words.'))),
  network: optional(flag),
};
const agentKeys = {
  name: optional(oneOf(AGENT_NAMES)),
  command: optional(command),
  acp: optional(command),
  ...agentOptions,
};
export const anAgent = optional(expanded((name) => ({ name }), keys(agentKeys)));

const isAgentName = (written: string): boolean => AGENT_NAMES.some((name) => name === written.toLowerCase());

/** A URL stands for its host. A wildcard must have a domain of its own under it. */
function readHost(written: string): string | undefined {
  const host = written.toLowerCase().replace(/^\w+:\/\/([^/]*).*/, '$1');
  return /^(\*\.[\w-]+\.)?[\w-]+(\.[\w-]+)*(:\d{1,5})?$/.test(host) ? host : undefined;
}

const paths = optional(
  list(scalar((path) => (/^$|[*?]/.test(path) ? undefined : path), 'Give a file or a folder, with no wildcard.')),
);
const sandboxKeys = keys({
  write: paths,
  read: paths,
  network: optional(list(scalar(readHost, 'Give a host such as registry.npmjs.org, *.github.com or localhost:5432.'))),
  sockets: optional(flag),
});

export const AGENT_KEYS = {
  agent: optional(expanded((name) => ({ name }), keys({ ...agentKeys, fallback: anAgent }))),
  ...agentOptions,
  fallback: anAgent,
  escalate: optional(expanded((word) => (isAgentName(word) ? { name: word } : { model: word }), keys(agentKeys))),
  sandbox: optional(
    expanded<SandboxSettings | undefined>(
      (word) => ({ true: {}, false: undefined, undefined: word })[`${readBoolean(word)}`],
      optional(sandboxKeys),
    ),
  ),
};

type Written = z.infer<z.ZodMiniObject<typeof AGENT_KEYS>>;

export function toAgent(written: Written['fallback'], path: string[], refuse: RefuseKey): AgentChoice | undefined {
  if (!written) return undefined;
  const { name, command, acp, model, args, network } = written;
  const [first, second] = [name && 'a name', command && 'a command', acp && 'acp'].filter(Boolean);
  if (second) refuse(path, `has both ${first} and ${second}. Keep one.`);
  if (command) return { name: 'command', command, model, args, network };
  if (acp) return { name: 'acp', command: acp, model, args, network };
  if (name) return { name, model, args, network };
  return refuse(path, `names no agent. Give it a name (${AGENT_NAMES.join(', ')}), a command or acp.`);
}

function toEscalation({ escalate }: Written, refuse: RefuseKey): Settings['escalate'] {
  const { name, command, acp, model, args } = escalate ?? {};
  return !(name ?? command ?? acp) && (model ?? args) ? { model, args } : toAgent(escalate, ['escalate'], refuse);
}

export function toAgents(
  written: Written,
  refuse: RefuseKey,
): Pick<Settings, 'agent' | 'fallback' | 'escalate' | 'sandbox'> {
  const { agent, model, args, network } = written;
  for (const key of ['model', 'args', 'network', 'fallback'] as const) {
    if (written[key] === undefined) continue;
    if (agent?.[key] !== undefined) refuse([key], 'is also set under agent. Remove one of them.');
    if (!agent && key !== 'fallback') refuse([key], 'belongs to an agent. Add a line such as agent: claude.');
  }
  return {
    agent: toAgent(agent && { model, args, network, ...agent }, ['agent'], refuse),
    fallback:
      toAgent(written.fallback, ['fallback'], refuse) ?? toAgent(agent?.fallback, ['agent', 'fallback'], refuse),
    escalate: toEscalation(written, refuse),
    sandbox: written.sandbox,
  };
}
