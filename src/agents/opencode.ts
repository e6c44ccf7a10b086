import type { AgentFailure } from './agent.ts';
import { type Client, option } from './client.ts';
import { failure, hintedReset, kindOfStatus } from './failure.ts';
import { describeCall, type Turn } from './turn.ts';

interface Fault {
  name: string;
  data?: {
    message?: string;
    statusCode?: number;
    isRetryable?: boolean;
    responseHeaders?: Record<string, string>;
    responseBody?: string;
  };
}

interface Tokens {
  input: number;
  output: number;
  reasoning: number;
  cache: { read: number; write: number };
}

type Event = { sessionID?: string } & (
  | { type: 'text'; part: { text: string } }
  | { type: 'tool_use'; part: { tool: string; state: { input: Record<string, unknown>; error?: string } } }
  | { type: 'step_finish'; part: { tokens: Tokens; cost: number } }
  | { type: 'error'; error: Fault }
);

/** Under the key `bash` this would replace the person's own rule; under a pattern it comes on top. */
const OPENCODE_PERMISSION = JSON.stringify({ 'bash*': { 'git push *': 'deny' } });
/** Without it, the first call that would need asking ends the turn. */
const CARRY_ON = JSON.stringify({ experimental: { continue_loop_on_deny: true } });
const DENIAL = /^The user (?:rejected permission|has specified a rule)/;

function resetOf(headers: Record<string, string> = {}): number | undefined {
  const after = headers['retry-after'] ?? '';
  const waitMs = Number(headers['retry-after-ms']) || Number(after) * 1000;
  return waitMs ? Date.now() + waitMs : Date.parse(after) || undefined;
}

function failureOf({ name, data = {} }: Fault): AgentFailure {
  const message = data.message ?? name;
  if (name === 'ProviderAuthError') return failure('sign-in', message);
  if (/insufficient_quota|credit balance is too low|CreditsError/.test(data.responseBody ?? '')) {
    return failure('billing', message);
  }
  const unanswered = name === 'APIError' && data.isRetryable && !data.statusCode;
  const kind = unanswered ? 'network' : (kindOfStatus(data.statusCode) ?? 'crash');
  return failure(kind, message, resetOf(data.responseHeaders) ?? hintedReset(message));
}

function read(turn: Turn, event: Event): void {
  turn.conversationId ??= event.sessionID;
  if (event.type === 'text') turn.reply = String(event.part.text);
  else if (event.type === 'error') turn.ending = failureOf(event.error);
  else if (event.type === 'tool_use') {
    const call = describeCall(event.part.tool, event.part.state.input);
    turn.act(call);
    if (DENIAL.test(event.part.state.error ?? '')) turn.deny(call);
  } else if (event.type === 'step_finish') {
    const { input, output, reasoning, cache } = event.part.tokens;
    const inputTokens = input + cache.read + cache.write;
    turn.addUsage({ inputTokens, outputTokens: output + reasoning, costUsd: event.part.cost });
  }
}

export const opencode: Client = {
  name: 'opencode',
  title: 'OpenCode',
  reportsCost: true,
  signInFix: "Sign in with `opencode auth login`, or set a valid key for the model's provider.",
  billingFix: "Add credit with the model's provider, or choose another model with --model.",
  permissions: () => 'may edit files in the working folder and run any command but `git push`, with no sandbox',
  call({ model, args = [] }, turn) {
    return {
      args: [
        'run',
        '--format',
        'json',
        '--print-logs',
        '--log-level',
        'WARN',
        ...option('--model', model),
        ...option('--session', turn.resumed?.id),
        ...args,
      ],
      env: { OPENCODE_PERMISSION, OPENCODE_CONFIG_CONTENT: CARRY_ON },
      onEvent: (event: Event) => read(turn, event),
      onExit({ exitCode }) {
        // OpenCode has no final event.
        if (exitCode === 0 && turn.conversationId) turn.ending ??= 'finished';
      },
    };
  },
};
