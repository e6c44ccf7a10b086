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
  /** An update, or a request for permission, carries only what has changed. */
  private readonly calls = new Map<string, ToolCallUpdate>();
  private replyIsOver = false;
  private action = '';

  constructor(private readonly turn: Turn) {}

  read(update: SessionUpdate): void {
    const { turn } = this;
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      if (this.replyIsOver) turn.reply = '';
      this.replyIsOver = this.isCutOff = false;
      turn.say(update.content.text);
    } else if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
      this.replyIsOver ||= update.sessionUpdate === 'tool_call';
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

  private see(update: ToolCallUpdate): ToolCallUpdate {
    const call = { ...this.calls.get(update.toolCallId), ...update };
    this.calls.set(call.toolCallId, call);
    const action = describe(call);
    if (action !== this.action) this.turn.act(action);
    this.action = action;
    return call;
  }
}
