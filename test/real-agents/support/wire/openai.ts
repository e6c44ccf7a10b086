import { dataEvent, epochSecsIn, type Fault, namedEvent, textOf, type WireFormat } from './format.ts';

const FAULTS = {
  'sign-in': [401, 'invalid_request_error', 'invalid_api_key', 'Incorrect API key provided.'],
  'rate-limit': [429, 'requests', 'rate_limit_exceeded', 'Rate limit reached.'],
  'usage-limit': [429, 'usage_limit_reached', null, 'The usage limit has been reached'],
  billing: [429, 'insufficient_quota', 'insufficient_quota', 'You exceeded your current quota.'],
  overload: [503, 'server_error', 'server_is_overloaded', 'The server is overloaded.'],
} as const;

function fault(name: Fault, retryAfterSecs: number) {
  const [status, type, code, message] = FAULTS[name];
  const plan = name === 'usage-limit' && { plan_type: 'plus', resets_at: epochSecsIn(retryAfterSecs) };
  const headers = name === 'sign-in' ? {} : { 'retry-after': String(retryAfterSecs) };
  return { status, headers, json: { error: { type, code, message, ...plan } } };
}

/** The Responses API, as Codex uses it. */
export const responses: WireFormat = {
  path: /\/responses$/,
  fault,
  messages: (body) =>
    body.input.map(({ type, role = 'assistant', content, output }) =>
      type?.endsWith('_output') ? { role: 'tool', text: textOf(output) } : { role, text: textOf(content) },
    ),
  shell: (cmd) => ({ tool: 'exec_command', input: { cmd, yield_time_ms: 30_000 } }),
  write(path, content) {
    const lines = content.replace(/\n$/, '').replace(/^/gm, '+');
    return this.shell(`apply_patch <<'PATCH'\n*** Begin Patch\n*** Add File: ${path}\n${lines}\n*** End Patch\nPATCH`);
  },
  mcp: (server, tool, input) => ({ tool, namespace: `mcp__${server.replaceAll('-', '_')}`, input }),

  answer(answer) {
    const { id, inputTokens, outputTokens } = answer;
    const item =
      'text' in answer
        ? { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text: answer.text }] }
        : {
            type: 'function_call',
            call_id: `call_${id}`,
            name: answer.tool,
            namespace: answer.namespace,
            arguments: JSON.stringify(answer.input),
          };
    const usage = { input_tokens: inputTokens, output_tokens: outputTokens, total_tokens: inputTokens + outputTokens };
    return {
      events: [
        namedEvent('response.created', { response: { id } }),
        namedEvent('response.output_item.done', { output_index: 0, item }),
        namedEvent('response.completed', { response: { id, usage } }),
      ],
    };
  },
};

/** The Chat Completions API, as OpenCode uses it. */
export const chatCompletions: WireFormat = {
  path: /\/chat\/completions$/,
  fault,
  messages: (body) => body.messages.map(({ role, content }) => ({ role, text: textOf(content) })),
  shell: (command) => ({ tool: 'bash', input: { command, description: 'A scripted step' } }),
  write: (filePath, content) => ({ tool: 'write', input: { filePath, content } }),
  mcp: (server, tool, input) => ({ tool: `${server}_${tool}`, input }),

  answer(answer, { model }) {
    const { id, inputTokens, outputTokens } = answer;
    const call = 'tool' in answer && { name: answer.tool, arguments: JSON.stringify(answer.input) };
    const delta = call
      ? { tool_calls: [{ index: 0, id: `call_${id}`, type: 'function', function: call }] }
      : { content: answer.text };
    const choice = { index: 0, delta: { role: 'assistant', ...delta }, finish_reason: call ? 'tool_calls' : 'stop' };
    const usage = {
      prompt_tokens: inputTokens,
      completion_tokens: outputTokens,
      total_tokens: inputTokens + outputTokens,
    };
    return { events: [dataEvent({ id, model, choices: [choice], usage }), 'data: [DONE]'] };
  },
};
