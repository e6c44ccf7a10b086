import { parse } from 'jsonc-parser';
import type { AgentFailure } from '../agent.ts';
import { failure, hintedReset, kindOfStatus, LONGEST_WAIT_MS } from '../failure.ts';
import { PERMISSIONS } from '../permissions.ts';
import { describeCall, type Turn } from '../turn.ts';
import { type Client, option } from './client.ts';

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
  | { type: 'step_finish'; part: { reason: string; tokens: Tokens; cost: number } }
  | { type: 'error'; error: Fault }
);

const DENIAL = /^The user (?:rejected permission|has specified a rule)/;

const FAILED_REQUEST =
  /^timestamp=\S+ level=ERROR .*message="stream error".* small=false .*error\.error="(?:\w+: )?(.*)"/;
const USAGE_LIMIT_GRACE_MS = 10_000;

function environment({ OPENCODE_PERMISSION, OPENCODE_CONFIG_CONTENT }: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  // Under the key `bash` the rule would replace the person's own; under a pattern it comes on top.
  const noPush = { 'bash*': { 'git push *': 'deny' } };
  // Without this, the first call that would need asking ends the turn.
  const carryOn = { experimental: { continue_loop_on_deny: true } };
  return {
    OPENCODE_PERMISSION: JSON.stringify({ ...parse(OPENCODE_PERMISSION ?? '{}'), ...noPush }),
    OPENCODE_CONFIG_CONTENT: OPENCODE_CONFIG_CONTENT || JSON.stringify(carryOn),
  };
}

/** OpenCode sits out a limit in silence, however long. Its log names the failed request, but not the wait. */
class SilentWait {
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly turn: Turn) {}

  readLog(line: string): void {
    const message = FAILED_REQUEST.exec(line)?.[1];
    if (!message) return;
    this.end();
    this.turn.act(`a request failed: ${message}`);
    const isUsageLimit = /usage (?:limit|exceeded)/i.test(message);
    // A subagent prints no events, so after its error silence proves nothing.
    const isRateLimit = / mode=primary /.test(line) && /limit|quota|too many|exhausted/i.test(message);
    if (!isUsageLimit && !isRateLimit) return;
    const limit = failure('limit', message, hintedReset(message));
    this.timer = setTimeout(() => this.turn.giveUp(limit), isUsageLimit ? USAGE_LIMIT_GRACE_MS : LONGEST_WAIT_MS);
  }

  end(): void {
    clearTimeout(this.timer);
  }
}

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
    turn.addUsage({
      inputTokens,
      cachedInputTokens: cache.read,
      outputTokens: output + reasoning,
      costUsd: event.part.cost,
    });
    // An error that it got past, such as a full context, is no failure.
    turn.ending = event.part.reason === 'stop' ? 'finished' : undefined;
  }
}

export const opencode: Client = {
  name: 'opencode',
  title: 'OpenCode',
  reportsCost: true,
  signInFix: "Sign in with `opencode auth login`, or set a valid key for the model's provider.",
  billingFix: "Add credit with the model's provider, or choose another model with --model.",
  permissions: () => PERMISSIONS,
  payer: () => ({ who: "the account with the model's provider (`opencode auth list` shows them)" }),
  call({ model, args = [] }, turn) {
    const wait = new SilentWait(turn);
    return {
      args: [
        ...['run', '--format', 'json', '--print-logs', '--log-level', 'ERROR'],
        ...option('--model', model),
        ...option('--session', turn.resumed?.id),
        ...args,
      ],
      env: environment({ ...process.env, ...turn.request.env }),
      onEvent(event: Event) {
        wait.end();
        read(turn, event);
      },
      onStderr: (line) => wait.readLog(line),
      onExit({ exitCode }) {
        wait.end();
        // OpenCode has no final event.
        if (exitCode === 0 && turn.conversationId) turn.ending ??= 'finished';
      },
    };
  },
};
