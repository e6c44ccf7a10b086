import type {
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionUpdate,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk';
import { shellWord } from '../../system/text.ts';
import { isAllowed, type Wish } from '../permissions.ts';
import type { Turn } from '../turn.ts';

const WRITES = ['edit', 'delete', 'move'];

function commandOf({ kind, rawInput, title }: ToolCallUpdate): string | undefined {
  const { command } = Object(rawInput);
  if (Array.isArray(command)) return command.map((word) => shellWord(String(word))).join(' ');
  return typeof command === 'string' ? command : kind === 'execute' ? (title ?? undefined) : undefined;
}

function wishOf(call: ToolCallUpdate): Wish {
  const diffs = (call.content ?? []).flatMap((part) => (part.type === 'diff' ? part.path : []));
  const places = WRITES.includes(call.kind ?? '') ? (call.locations ?? []).map(({ path }) => path) : [];
  return { command: commandOf(call), writes: [...diffs, ...places] };
}

function describe(call: ToolCallUpdate): string {
  const command = commandOf(call);
  return command ? `shell: ${command}` : (call.title ?? call.kind ?? 'a tool');
}

/** Fills a turn in from what an ACP agent says, and answers what it asks. */
export class Updates {
  /** A call was refused, and the agent has said nothing since. */
  isCutOff = false;
  /** The last piece of text, unless a tool call came after it. */
  lastText = '';
  calledTools = false;
  /** The updates have told tokens, so that a total at the end would count them twice. */
  toldTokens = false;
  private heardAt: number | undefined;
  /** An update, or a request for permission, carries only what has changed. */
  private readonly calls = new Map<string, ToolCallUpdate>();
  private replyIsOver = false;
  private action = '';

  constructor(private readonly turn: Turn) {}

  /** How long the agent has said nothing while it had a prompt and ran no tool, which is how long it waits for its model. */
  get quietMs(): number {
    return this.heardAt === undefined || this.calls.size > 0 ? 0 : Date.now() - this.heardAt;
  }

  notePrompt(): void {
    this.isCutOff = false;
    this.lastText = '';
    this.heardAt = Date.now();
  }

  read(update: SessionUpdate): void {
    const { turn } = this;
    // Copilot sends a usage_update for each retry, so that is no sign of the model.
    if (update.sessionUpdate !== 'usage_update') this.heardAt &&= Date.now();
    this.countTokens(update);
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text' && update.content.text) {
      if (this.replyIsOver) turn.reply = '';
      this.replyIsOver = this.isCutOff = false;
      this.lastText = update.content.text;
      turn.say(update.content.text);
    } else if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
      if (update.sessionUpdate === 'tool_call') {
        this.replyIsOver = this.calledTools = true;
        this.lastText = '';
      }
      if (update.status === 'completed' || update.status === 'failed') this.calls.delete(update.toolCallId);
      else this.see(update);
    } else if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD') {
      turn.addUsage({ costUsd: update.cost.amount - (turn.usage.costUsd ?? 0) });
    }
  }

  /** Never "always", which the agent would keep in the person's settings. */
  answer({ toolCall, options }: RequestPermissionRequest): RequestPermissionResponse {
    const call = this.see(toolCall);
    const wanted = isAllowed(wishOf(call), this.turn.request.cwd) ? 'allow' : 'reject';
    const option = options.find(({ kind }) => kind === `${wanted}_once`);
    this.isCutOff = wanted === 'reject' || !option;
    if (this.isCutOff) this.turn.deny(describe(call));
    return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
  }

  /** Qwen sends those of each request, on a piece of text that is empty. Cached and thought tokens are part of these. */
  private countTokens({ _meta }: SessionUpdate): void {
    const { inputTokens, outputTokens } = Object(_meta?.usage);
    if (inputTokens === undefined && outputTokens === undefined) return;
    this.toldTokens = true;
    this.turn.addUsage({ inputTokens, outputTokens });
  }

  private see(update: ToolCallUpdate): ToolCallUpdate {
    const call = { ...this.calls.get(update.toolCallId), ...update };
    this.calls.set(call.toolCallId, call);
    const action = describe(call);
    if (action !== this.action) this.turn.act(action);
    this.action = action;
    return call;
  }
}
