import { readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import { packageCaches } from '../../workspace/sandbox/places.ts';
import type { AgentFailure } from '../agent.ts';
import { trustForCodex } from '../by-path/codex.ts';
import { failure, hintedReset, kindOfStatus, kindOfWords } from '../failure.ts';
import { agentsPath } from '../needs.ts';
import type { Turn } from '../turn.ts';
import { type Client, option } from './client.ts';

type Item = { status?: string } & (
  | { type: 'agent_message'; text: string }
  | { type: 'command_execution'; command: string }
  | { type: 'file_change'; changes: { path: string }[] }
  | { type: 'mcp_tool_call'; server: string; tool: string }
  | { type: 'web_search'; query: string }
);

type Event =
  | { type: 'thread.started'; thread_id: string }
  | { type: 'item.started' | 'item.completed'; item: Item }
  | { type: 'error'; message: string }
  | { type: 'turn.failed'; error: { message: string } }
  | { type: 'turn.completed'; usage?: { input_tokens: number; cached_input_tokens?: number; output_tokens: number } };

const CLOCK = /try again at (?:(\w{3}) (\d+)\w\w, (\d{4}) )?(\d+):(\d\d)\s([AP])M/i;

/** Codex names the local time to the minute, and the date unless it is today's. That minute's end is safe. */
export function clockReset(message: string, now = Date.now()): number | undefined {
  const [found, month, day, year, hour, minute, half] = CLOCK.exec(message) ?? [];
  if (!found) return undefined;
  const date = month ? new Date(`${month} ${day}, ${year}`) : new Date(now);
  const reset = date.setHours((Number(hour) % 12) + (half?.toUpperCase() === 'P' ? 12 : 0), Number(minute) + 1, 0, 0);
  return reset > now ? reset : undefined;
}

function failureOf(message: string): AgentFailure {
  const status = Number(/(?:unexpected|last) status:? (\d{3})/.exec(message)?.[1]);
  const kind = kindOfStatus(status) ?? kindOfWords(message) ?? 'crash';
  return failure(kind, message, clockReset(message) ?? hintedReset(message));
}

function describeItem(item: Item): string | undefined {
  if (item.type === 'command_execution') return `shell: ${item.command.replace(/^\S+ -l?c (['"]?)(.*)\1$/s, '$2')}`;
  if (item.type === 'file_change') return `edit: ${item.changes.map(({ path }) => path).join(', ')}`;
  if (item.type === 'mcp_tool_call') return `${item.server}: ${item.tool}`;
  return item.type === 'web_search' ? `search: ${item.query}` : undefined;
}

class Reader {
  private retries = 0;
  private action: string | undefined;

  constructor(private readonly turn: Turn) {}

  read(event: Event): void {
    const { turn } = this;
    this.retries = event.type === 'error' ? this.retries + 1 : 0;
    if (event.type === 'thread.started') turn.conversationId = event.thread_id;
    else if (event.type === 'item.started' || event.type === 'item.completed') this.readItem(event.item);
    else if (event.type === 'error') this.readRetry(event.message);
    else if (event.type === 'turn.failed') turn.ending = failureOf(event.error.message);
    else if (event.type === 'turn.completed') {
      turn.ending = 'finished';
      turn.setTotals({
        inputTokens: event.usage?.input_tokens,
        cachedInputTokens: event.usage?.cached_input_tokens,
        outputTokens: event.usage?.output_tokens,
      });
    }
  }

  private readItem(item: Item): void {
    if (item.type === 'agent_message') this.turn.reply = String(item.text);
    const action = describeItem(item);
    if (!action) return;
    if (item.status === 'declined') this.turn.deny(action);
    if (action !== this.action) this.turn.act(action);
    this.action = action;
  }

  private readRetry(message: string): void {
    if (!message.startsWith('Reconnecting')) return;
    this.turn.act(message);
    const cause = failureOf(/\((.*)\)$/s.exec(message)?.[1] ?? message);
    if (cause.kind === 'sign-in' && this.retries >= 2) this.turn.giveUp(cause);
    // Codex would wait for ever. Two waits let it ride out a short gap.
    if (message.includes('waiting for network') && this.retries >= 3) this.turn.giveUp({ ...cause, kind: 'network' });
  }
}

function personsConfig(env: NodeJS.ProcessEnv): Record<string, unknown> {
  try {
    return parse(readFileSync(agentsPath('.codex/config.toml', env), 'utf8'));
  } catch {
    // There is none, or Codex will say what is wrong with it.
    return {};
  }
}

function personsSandbox(env: NodeJS.ProcessEnv): { isOpen: boolean; hasNetwork: boolean } {
  const config = personsConfig(env);
  return {
    isOpen: config.sandbox_mode === 'danger-full-access',
    hasNetwork: Object(config.sandbox_workspace_write).network_access === true,
  };
}

export const codex: Client = {
  name: 'codex',
  title: 'Codex',
  reportsCost: false,
  signInFix: 'Sign in with `codex login`, or set a valid API key.',
  billingFix: 'Add credit to the OpenAI account, or sign in to another with `codex login`.',
  permissions({ network }) {
    const { isOpen, hasNetwork } = personsSandbox(process.env);
    if (isOpen) return 'runs with no sandbox of its own, as your config.toml says';
    return `may edit files and run commands in its own sandbox: writes only to the working folder, temporary folders and package caches, not .git; ${
      (network ?? hasNetwork) ? 'network on' : 'no network (`network: true` under `agent` allows it)'
    }`;
  },
  payer: (env) =>
    env.CODEX_API_KEY
      ? { who: 'the OpenAI account of CODEX_API_KEY, by the token', overriding: 'CODEX_API_KEY' }
      : { who: "Codex's own sign-in or provider (`codex login status` shows it)" },
  call({ model, network, args = [] }, turn) {
    const reader = new Reader(turn);
    const env = { ...process.env, ...turn.request.env };
    // Sandboxes do not nest, and goal-loop's is the stricter.
    const isOpen = turn.request.sandbox !== undefined || personsSandbox(env).isOpen;
    const confined = (): string[] => [
      ...['--sandbox', 'workspace-write', ...packageCaches(env).flatMap((path) => ['--add-dir', path])],
      ...option('-c', network === undefined ? undefined : `sandbox_workspace_write.network_access=${network}`),
    ];
    return {
      args: [
        ...['exec', '--json', '--skip-git-repo-check', '-c', 'approval_policy="never"'],
        ...(isOpen ? ['--sandbox', 'danger-full-access'] : confined()),
        ...trustForCodex(turn.request.copyOf, turn.request.cwd, personsConfig(env)),
        ...option('--model', model),
        ...args,
        ...option('resume', turn.resumed?.id),
        '-',
      ],
      onEvent: (event: Event) => reader.read(event),
    };
  },
};
