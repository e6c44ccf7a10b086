import type { AgentFailure } from './agent.ts';
import { type Client, option } from './client.ts';
import { failure, hintedReset, kindOfStatus } from './failure.ts';
import type { Turn } from './turn.ts';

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
  | { type: 'turn.completed'; usage?: { input_tokens: number; output_tokens: number } };

/** Codex's error events carry only prose, which is its own and never the model's. The first match counts. */
const WORDINGS: [RegExp, AgentFailure['kind']][] = [
  [/hit your usage limit|rate limit (?:reached|exceeded)/i, 'limit'],
  [/quota exceeded|out of credits|spend cap|upgrade to plus/i, 'billing'],
  [/access token could not be refreshed|(?:log|sign) in again|missing environment variable/i, 'sign-in'],
  [/high demand|at capacity|overloaded/i, 'overload'],
  [/connection failed|error sending request|waiting for network|stream disconnected|timed out/i, 'network'],
];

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
  const kind = kindOfStatus(status) ?? WORDINGS.find(([wording]) => wording.test(message))?.[1] ?? 'crash';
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
      turn.setTotals({ inputTokens: event.usage?.input_tokens, outputTokens: event.usage?.output_tokens });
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

export const codex: Client = {
  name: 'codex',
  title: 'Codex',
  reportsCost: false,
  signInFix: 'Sign in with `codex login`, or set a valid API key.',
  billingFix: 'Add credit to the OpenAI account, or sign in to another with `codex login`.',
  permissions: ({ network }) =>
    `may edit files and run commands in its sandbox: writes only to the working and temporary folders, not .git; ${
      network ? 'network on' : 'no network (`network: true` under `agent` allows it)'
    }`,
  call({ model, network = false, args = [] }, turn) {
    const reader = new Reader(turn);
    return {
      args: [
        ...['exec', '--json', '--skip-git-repo-check', '--sandbox', 'workspace-write'],
        ...['-c', 'approval_policy="never"', '-c', `sandbox_workspace_write.network_access=${network}`],
        ...option('--model', model),
        ...args,
        ...option('resume', turn.resumed?.id),
        '-',
      ],
      onEvent: (event: Event) => reader.read(event),
    };
  },
};
