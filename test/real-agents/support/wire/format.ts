export type Fault = 'sign-in' | 'rate-limit' | 'usage-limit' | 'billing' | 'overload';

export interface ToolCall {
  tool: string;
  input: object;
  namespace?: string;
}

type Answer = ({ text: string } | ToolCall) & { id: string; inputTokens: number; outputTokens: number };

export interface HttpReply {
  status?: number;
  headers?: Record<string, string>;
  json?: object;
  /** Server-sent events, each as its lines. */
  events?: string[];
}

/** One entry of a conversation, whatever the format. */
export interface Message {
  role: 'user' | 'assistant' | 'tool';
  text: string;
}

/** How one kind of model service speaks, and how the agent CLI that uses it names its tools. */
export interface WireFormat {
  path: RegExp;
  messages(body): Message[];
  shell(command: string): ToolCall;
  write(path: string, content: string): ToolCall;
  mcp(server: string, tool: string, input: object): ToolCall;
  answer(answer: Answer, body, url: string): HttpReply;
  fault(fault: Fault, retryAfterSecs: number): HttpReply;
  /** What a request that is no part of the conversation expects to hear. */
  aside?(body): string | undefined;
}

export const namedEvent = (type: string, fields = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}`;
export const dataEvent = (data: object) => `data: ${JSON.stringify(data)}`;
export const epochSecsIn = (secs: number) => Math.ceil(Date.now() / 1000) + secs;

/** Content is a string or a list of parts. */
export function textOf(content): string {
  return Array.isArray(content) ? content.map((part) => part.text ?? '').join('\n') : String(content ?? '');
}
