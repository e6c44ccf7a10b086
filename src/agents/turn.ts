import type { Spend } from '../state/verdict.ts';
import { clipStart } from '../system/text.ts';
import type { AgentFailure, Session, TurnRequest, TurnResult } from './agent.ts';
import { quoted, REPLY_BYTES } from './launch.ts';

const MOST_DENIED = 20;
const MEASURES = ['inputTokens', 'cachedInputTokens', 'outputTokens', 'costUsd'] as const;
/** The arguments that say most about a tool call, as the four CLIs name them. */
const TELLING_ARGUMENTS = ['command', 'file_path', 'filePath', 'pattern', 'url', 'query', 'path', 'description'];

/** Such as `Bash: npm test`. */
export function describeCall(tool: string, input: Record<string, unknown> = {}): string {
  const detail = TELLING_ARGUMENTS.map((name) => input[name]).find((value) => typeof value === 'string');
  return detail ? `${tool}: ${detail}` : tool;
}

/** What is known of a turn so far. A client fills it in from its CLI's events. */
export class Turn {
  readonly resumed: Session | undefined;
  conversationId: string | undefined;
  keySource: string | undefined;
  reply = '';
  usage: Spend = {};
  /** The CLI's own account of how the turn ended. `finished` takes in turn limits and budget stops. */
  ending: 'finished' | AgentFailure | undefined;
  private readonly denied = new Set<string>();
  private readonly hopeless = new AbortController();

  constructor(readonly request: TurnRequest) {
    this.resumed = request.resume;
  }

  /** Aborts, with the failure as its reason, when the client gives up. */
  get givenUp(): AbortSignal {
    return this.hopeless.signal;
  }

  /** Ends a CLI that would go on trying for minutes, or for ever. */
  giveUp(failure: AgentFailure): void {
    this.hopeless.abort(failure);
  }

  act(action: string): void {
    this.request.onAction?.(quoted(action));
  }

  deny(call: string): void {
    if (this.denied.size < MOST_DENIED) this.denied.add(quoted(call));
  }

  /** Adds a piece to the reply. */
  say(text: string): void {
    this.reply += text;
    if (this.reply.length > 2 * REPLY_BYTES) this.reply = this.reply.slice(-REPLY_BYTES);
  }

  addUsage(more: Spend): void {
    for (const measure of MEASURES) {
      const amount = more[measure];
      if (Number.isFinite(amount)) this.usage[measure] = (this.usage[measure] ?? 0) + Number(amount);
    }
    this.request.onUsage?.(this.usage);
  }

  /** Takes totals for the whole conversation. One that has shrunk was counted afresh, and is this turn's. */
  setTotals(totals: Spend): void {
    for (const measure of MEASURES) {
      const total = totals[measure];
      const before = this.resumed?.used[measure] ?? 0;
      if (typeof total === 'number') this.usage[measure] = total >= before ? total - before : total;
    }
  }

  result(failure: AgentFailure | undefined): TurnResult {
    const id = this.conversationId;
    const used = Object.fromEntries(
      MEASURES.map((measure) => [measure, (this.resumed?.used[measure] ?? 0) + (this.usage[measure] ?? 0)]),
    );
    return {
      reply: clipStart(this.reply, REPLY_BYTES),
      ...(failure && { failure }),
      ...(id && { conversation: { id, used } }),
      usage: this.usage,
      denied: [...this.denied],
      ...(this.keySource && { keySource: this.keySource }),
    };
  }
}
