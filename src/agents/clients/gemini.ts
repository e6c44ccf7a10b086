import type { AgentFailure } from '../agent.ts';
import { failure, hintedReset, kindOfStatus } from '../failure.ts';
import { PERMISSIONS } from '../permissions.ts';
import { describeCall, type Turn } from '../turn.ts';
import { type Client, option } from './client.ts';
import { writePolicy } from './gemini-policy.ts';

interface Fault {
  type: string;
  message: string;
}

type Event =
  | { type: 'init'; session_id: string }
  | { type: 'message'; role: string; content: string }
  | { type: 'tool_use'; tool_id: string; tool_name: string; parameters: Record<string, unknown> }
  | { type: 'tool_result'; tool_id: string; error?: Fault }
  | {
      type: 'result';
      status: string;
      error?: Fault;
      stats?: { input_tokens: number; cached?: number; output_tokens: number };
    };

const EXIT_SIGN_IN = 41;
const EXIT_TURN_LIMIT = 53;
const DENIALS = ['policy_violation', 'tool_not_registered', 'path_not_in_workspace'];

/** After a failed request, the exit code is the HTTP status modulo 256. */
function kindOf(exitCode: number, message: string): AgentFailure['kind'] {
  // Google answers a bad key with 400.
  if (/API key (?:not valid|expired)|API_KEY_INVALID/.test(message)) return 'sign-in';
  if (/credits are depleted|billing (?:account|to be enabled)|BILLING_DISABLED/i.test(message)) return 'billing';
  const kind = kindOfStatus(exitCode + 256);
  return kind ?? (/fetch failed|ECONN|ENOTFOUND|ETIMEDOUT|EAI_AGAIN/.test(message) ? 'network' : 'crash');
}

class Reader {
  private readonly openCalls = new Map<string, string>();
  private fault: string | undefined;
  private replyIsOver = false;

  constructor(private readonly turn: Turn) {}

  read(event: Event): void {
    const { turn } = this;
    if (event.type === 'init') turn.conversationId = event.session_id;
    else if (event.type === 'message' && event.role === 'assistant') {
      if (this.replyIsOver) turn.reply = '';
      this.replyIsOver = false;
      turn.say(event.content);
    } else if (event.type === 'tool_use') {
      const call = describeCall(event.tool_name, event.parameters);
      this.replyIsOver = true;
      this.openCalls.set(event.tool_id, call);
      turn.act(call);
    } else if (event.type === 'tool_result') {
      if (DENIALS.includes(event.error?.type ?? '')) turn.deny(this.openCalls.get(event.tool_id) ?? event.tool_id);
      this.openCalls.delete(event.tool_id);
    } else if (event.type === 'result') {
      turn.addUsage({
        inputTokens: event.stats?.input_tokens,
        cachedInputTokens: event.stats?.cached,
        outputTokens: event.stats?.output_tokens,
      });
      if (event.status === 'success') turn.ending = 'finished';
      else this.fault = event.error?.message ?? 'The turn ended with an error.';
    }
  }

  end(exitCode: number, stderr: string): void {
    const { turn, fault } = this;
    if (exitCode === EXIT_TURN_LIMIT) turn.ending = 'finished';
    else if (exitCode === EXIT_SIGN_IN) turn.ending = failure('sign-in', fault ?? stderr.slice(-400));
    else if (fault) turn.ending = failure(kindOf(exitCode, fault), fault, hintedReset(fault));
  }
}

export const gemini: Client = {
  name: 'gemini',
  title: 'Gemini CLI',
  reportsCost: false,
  signInFix:
    'Since `gemini` no longer serves personal Google accounts, set a valid GEMINI_API_KEY, or use Vertex AI or a Code Assist licence.',
  billingFix: "Fix the billing of the key's Google project, or set another GEMINI_API_KEY.",
  permissions: () => `${PERMISSIONS} or one that it rates dangerous`,
  payer: (env) => ({
    who: env.GEMINI_API_KEY ? 'the Google project of GEMINI_API_KEY' : "Gemini CLI's own sign-in or key",
  }),
  call({ model, args = [] }, turn) {
    const reader = new Reader(turn);
    const policy = writePolicy({ ...process.env, ...turn.request.env });
    return {
      args: [
        ...policy.paths.flatMap((path) => ['--policy', path]),
        ...['--output-format', 'stream-json', '--skip-trust', '--approval-mode', 'auto_edit'],
        ...option('--model', model),
        ...option('--resume', turn.resumed?.id),
        ...args,
      ],
      onEvent: (event: Event) => reader.read(event),
      onStderr(line) {
        if (/^Attempt \d+ failed/.test(line)) turn.act(line);
      },
      onExit({ exitCode, stderr }) {
        policy.remove();
        reader.end(exitCode, stderr);
      },
    };
  },
};
