import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { onTestFinished } from 'vitest';
import { anthropic } from './wire/anthropic.ts';
import type { Fault, HttpReply, Message, ToolCall, WireFormat } from './wire/format.ts';
import { google } from './wire/google.ts';
import { chatCompletions, responses } from './wire/openai.ts';

/** What every answer is said to have used, unless its step gives `inputTokens`. */
const TOKENS = { inputTokens: 100, outputTokens: 20 };

/** One answer of the model. `shell`, `write` and `mcp` become calls of the asking CLI's own tools. */
export type Step = { inputTokens?: number } & (
  | { text: string }
  | { shell: string }
  | { write: string; content: string }
  | { mcp: { server: string; tool: string; input?: object } }
  | ToolCall
  | { fault: Fault; retryAfterSecs?: number }
  | { hang: true }
);

interface ModelRequest {
  /** Counts from 0. Side requests (titles, routing) are not counted. */
  index: number;
  messages: Message[];
  /** All that the user has said in this conversation: the brief, and what hooks and the CLI added. */
  prompt: string;
  /** The output of each tool call so far in this conversation. */
  toolResults: string[];
  /** As it came over the wire. */
  body: Record<string, unknown>;
  url: string;
}

/** A list, whose last step repeats, or a function of the request. */
export type Script = Step[] | ((request: ModelRequest) => Step | Promise<Step>);

const FORMATS = [anthropic, responses, google, chatCompletions];

function contentOf(step: Step, format: WireFormat) {
  if ('shell' in step) return format.shell(step.shell);
  if ('write' in step) return format.write(step.write, step.content);
  if ('mcp' in step) return format.mcp(step.mcp.server, step.mcp.tool, step.mcp.input ?? {});
  return step as ToolCall | { text: string };
}

function send(response: ServerResponse, { status = 200, headers, json, events }: HttpReply) {
  response.writeHead(status, { 'content-type': events ? 'text/event-stream' : 'application/json', ...headers });
  response.end(events ? events.map((event) => `${event}\n\n`).join('') : JSON.stringify(json));
}

/** A scripted model on loopback that speaks all four wire formats. It ends with the test, and fails it if the script threw. */
export async function startModel(script: Script) {
  const requests: ModelRequest[] = [];
  const errors: unknown[] = [];
  let answers = 0;

  function nextStep(format: WireFormat, body, url: string) {
    if (!body.tools?.length) return { text: format.aside?.(body) ?? 'A side answer' };
    const messages = format.messages(body);
    const textsOf = (role: string) => messages.filter((message) => message.role === role).map(({ text }) => text);
    const index = requests.length;
    const request = { index, messages, prompt: textsOf('user').join('\n'), toolResults: textsOf('tool'), body, url };
    requests.push(request);
    return Array.isArray(script) ? script[Math.min(index, script.length - 1)] : script(request);
  }

  async function reply({ url = '', headers }: IncomingMessage, bytes: Buffer): Promise<HttpReply | undefined> {
    if (/count_?tokens/i.test(url)) return { json: { input_tokens: 1, totalTokens: 1 } };
    const format = FORMATS.find(({ path }) => path.test(url.split('?')[0]));
    if (!format || bytes.length === 0) return { status: 404, json: { error: { message: `No script for ${url}` } } };
    const body = JSON.parse(String(headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes));
    const step: Step = await nextStep(format, body, url);
    if ('hang' in step) return undefined;
    if ('fault' in step)
      return format.fault(step.fault, step.retryAfterSecs ?? (step.fault === 'usage-limit' ? 3600 : 1));
    const inputTokens = step.inputTokens ?? TOKENS.inputTokens;
    return format.answer({ ...contentOf(step, format), ...TOKENS, inputTokens, id: String(++answers) }, body, url);
  }

  const server = createServer(async (request, response) => {
    // A CLI that is ended breaks off its request.
    const bytes = await buffer(request).catch(() => undefined);
    try {
      const answer = bytes && (await reply(request, bytes));
      if (answer) send(response, answer);
    } catch (error) {
      errors.push(error);
      send(response, { status: 400, json: { error: { message: String(error) } } });
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => void server.close().closeAllConnections();
  onTestFinished(() => {
    close();
    if (errors.length > 0) throw errors[0];
  });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, close };
}
