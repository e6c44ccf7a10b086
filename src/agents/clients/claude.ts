import { selfCommand } from '../../system/installation.ts';
import { shellWord } from '../../system/text.ts';
import type { AgentFailure, Payer } from '../agent.ts';
import { carriedForClaude } from '../by-path/claude.ts';
import { failure, kindOfStatus, LONGEST_WAIT_MS } from '../failure.ts';
import { PERMISSIONS } from '../permissions.ts';
import { describeCall, type Turn } from '../turn.ts';
import { type Client, option, writePassingFile } from './client.ts';

type Input = Record<string, unknown>;
type Block = { type: 'text'; text: string } | { type: 'tool_use'; name: string; input: Input };

interface Tokens {
  input_tokens?: number;
  cache_read_input_tokens?: number;
  cache_creation_input_tokens?: number;
  output_tokens?: number;
}

interface Message {
  type: 'assistant';
  message: { id: string; content: Block[]; usage?: Tokens };
  /** Set on a subagent's messages. */
  parent_tool_use_id?: string | null;
  /** Set where the message is Claude Code's own account of a failed request. */
  error?: string;
}

interface Retry {
  type: 'system';
  subtype: string;
  attempt: number;
  retry_delay_ms: number;
  error_status: number | null;
  error: string;
}

interface Result {
  type: 'result';
  subtype: string;
  is_error: boolean;
  result?: string;
  errors?: string[];
  api_error?: string;
  api_error_status?: number | null;
  usage?: Tokens;
  total_cost_usd?: number;
  permission_denials?: { tool_name: string; tool_input: Input }[];
}

interface RateLimit {
  type: 'rate_limit_event';
  rate_limit_info: { status: string; resetsAt?: number };
}

type Event = (Message | Retry | Result | RateLimit) & { session_id?: string; apiKeySource?: string };

const KINDS: Record<string, AgentFailure['kind']> = {
  authentication_failed: 'sign-in',
  billing_error: 'billing',
  rate_limit: 'limit',
  overloaded: 'overload',
  server_error: 'overload',
};

class Reader {
  private lastError = '';
  private lastMessage = '';
  private resetsAt: number | undefined;

  constructor(private readonly turn: Turn) {}

  read(event: Event): void {
    this.turn.conversationId = event.session_id ?? this.turn.conversationId;
    const { apiKeySource = 'none' } = event;
    if (apiKeySource !== 'none' && !process.env[apiKeySource]) this.turn.keySource = apiKeySource;
    if (event.type === 'assistant') this.readMessage(event);
    else if (event.type === 'result') this.readResult(event);
    else if (event.type === 'system' && event.subtype === 'api_retry') this.readRetry(event);
    else if (event.type === 'rate_limit_event') {
      const { status, resetsAt } = event.rate_limit_info;
      this.resetsAt = status === 'rejected' && resetsAt ? resetsAt * 1000 : undefined;
    }
  }

  private count(tokens: Tokens = {}): void {
    const cached = (tokens.cache_read_input_tokens ?? 0) + (tokens.cache_creation_input_tokens ?? 0);
    this.turn.addUsage({
      inputTokens: (tokens.input_tokens ?? 0) + cached,
      cachedInputTokens: tokens.cache_read_input_tokens,
      outputTokens: tokens.output_tokens,
    });
  }

  private readMessage({ message, error, parent_tool_use_id }: Message): void {
    this.lastError = error ?? '';
    if (error) return;
    // A turn that is ended has no result, so count as it goes. Each block of a message repeats its usage.
    if (message.id !== this.lastMessage) this.count(message.usage);
    this.lastMessage = message.id;
    for (const block of message.content) {
      if (block.type === 'tool_use') this.turn.act(describeCall(block.name, block.input));
      else if (block.type === 'text' && !parent_tool_use_id) this.turn.reply = String(block.text);
    }
  }

  private readRetry({ attempt, error, error_status, retry_delay_ms }: Retry): void {
    const cause = error_status ? `HTTP ${error_status} (${error})` : 'no connection';
    this.turn.act(`retrying after ${cause}`);
    // The first retry may carry a refreshed token. The next nine would take three minutes to fail.
    if (error_status === 401 && attempt >= 2) this.turn.giveUp(failure('sign-in', cause));
    if (error_status === 429 && retry_delay_ms > LONGEST_WAIT_MS) {
      this.turn.giveUp(failure('limit', cause, this.resetsAt ?? Date.now() + retry_delay_ms));
    }
  }

  private readResult(result: Result): void {
    const { turn } = this;
    for (const denial of result.permission_denials ?? []) turn.deny(describeCall(denial.tool_name, denial.tool_input));
    const seen = turn.usage;
    turn.usage = {};
    this.count(result.usage);
    // The result leaves out the request that broke the budget; the messages leave out most output.
    for (const measure of ['inputTokens', 'cachedInputTokens', 'outputTokens'] as const) {
      turn.usage[measure] = Math.max(turn.usage[measure] ?? 0, seen[measure] ?? 0);
    }
    turn.setTotals({ costUsd: result.total_cost_usd });
    if (!result.is_error && result.result) turn.reply = String(result.result);
    turn.ending = !result.is_error || result.subtype.startsWith('error_max_') ? 'finished' : this.failureOf(result);
  }

  private failureOf({ api_error, api_error_status, result, errors, subtype }: Result): AgentFailure {
    const unanswered = api_error === 'connection_failed' || (this.lastError === 'server_error' && !api_error_status);
    const kind = unanswered ? 'network' : (KINDS[this.lastError] ?? kindOfStatus(api_error_status) ?? 'crash');
    return failure(kind, result ?? errors?.join(' ') ?? subtype, this.resetsAt);
  }
}

/** A push, work in another worktree, and the tools that wait for a later turn. */
const REFUSED = ['Bash(git push *)', 'EnterWorktree', 'Agent(isolation:*)', 'Monitor', 'ScheduleWakeup', 'CronCreate'];

/** No rule allows every MCP server, or files such as .npmrc. Claude Code asks about those, and this hook answers. */
function permissionHook(cwd: string): object {
  const command = [...selfCommand(), 'hook', 'permission', '--folder', cwd].map(shellWord).join(' ');
  return { hooks: { PermissionRequest: [{ hooks: [{ type: 'command', command }] }] } };
}

function payer(env: NodeJS.ProcessEnv): Payer {
  const cloud = ['BEDROCK', 'VERTEX', 'FOUNDRY'].map((name) => `CLAUDE_CODE_USE_${name}`).find((name) => env[name]);
  if (cloud) return { who: `your cloud account, since ${cloud} is set` };
  const key = ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY'].find((name) => env[name]);
  return key
    ? { who: `the account of ${key}, by the token`, overriding: key }
    : { who: "Claude Code's own sign-in (`claude auth status` shows it)" };
}

export const claude: Client = {
  name: 'claude',
  title: 'Claude Code',
  reportsCost: true,
  signInFix: 'Sign in with `claude auth login`, or set a valid ANTHROPIC_API_KEY.',
  billingFix: 'Add credit to the Anthropic account, or sign in to another with `claude auth login`.',
  permissions: () => PERMISSIONS,
  payer,
  call({ model, args = [] }, turn) {
    const reader = new Reader(turn);
    const { budgetUsd, cwd, copyOf, env } = turn.request;
    const carried = carriedForClaude(copyOf, { ...process.env, ...env });
    const settings = JSON.stringify({ ...carried.settings, ...permissionHook(cwd) });
    // Servers are given with their tokens, which every user could read in an argument.
    const servers = carried.servers === undefined ? undefined : writePassingFile('mcp.json', carried.servers);
    return {
      args: [
        ...['-p', '--output-format', 'stream-json', '--verbose'],
        ...['--allowedTools', 'Bash', 'WebSearch', 'WebFetch', '--disallowedTools', ...REFUSED, ...carried.refused],
        ...option('--mcp-config', servers?.path),
        ...['--permission-mode', 'acceptEdits', '--settings', settings],
        ...option('--model', model),
        ...option('--resume', turn.resumed?.id),
        ...option('--max-budget-usd', budgetUsd === undefined ? undefined : Math.max(budgetUsd, 0.0001).toFixed(4)),
        ...args,
      ],
      // With one running, `-p` would wait ten minutes and then reply again, over the report.
      env: { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1' },
      onEvent: (event: Event) => reader.read(event),
      onExit: () => servers?.remove(),
    };
  },
};
