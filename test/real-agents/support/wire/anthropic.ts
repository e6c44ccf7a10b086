import { epochSecsIn, namedEvent, textOf, type WireFormat } from './format.ts';

const FAULTS = {
  'sign-in': [401, 'authentication_error', 'invalid x-api-key'],
  'rate-limit': [429, 'rate_limit_error', 'Too many requests.'],
  'usage-limit': [429, 'rate_limit_error', 'The allowance is used up.'],
  billing: [400, 'invalid_request_error', 'Your credit balance is too low to access the Anthropic API.'],
  overload: [529, 'overloaded_error', 'Overloaded'],
} as const;

/** The Messages API, as Claude Code uses it. */
export const anthropic: WireFormat = {
  path: /\/v1\/messages$/,
  messages: (body) =>
    body.messages.flatMap(({ role, content }) =>
      (Array.isArray(content) ? content : [{ text: content }]).map((block) =>
        block.type === 'tool_result' ? { role: 'tool', text: textOf(block.content) } : { role, text: block.text ?? '' },
      ),
    ),
  shell: (command) => ({ tool: 'Bash', input: { command } }),
  write: (file_path, content) => ({ tool: 'Write', input: { file_path, content } }),
  mcp: (server, tool, input) => ({ tool: `mcp__${server}__${tool}`, input }),

  answer(answer, { model, stream }) {
    const usage = { input_tokens: answer.inputTokens, output_tokens: answer.outputTokens };
    const message = { type: 'message', id: `msg_${answer.id}`, role: 'assistant', model, usage };
    const [block, empty, delta, stop_reason] =
      'text' in answer
        ? [{ type: 'text', text: answer.text }, { text: '' }, { type: 'text_delta', text: answer.text }, 'end_turn']
        : [
            { type: 'tool_use', id: `toolu_${answer.id}`, name: answer.tool, input: answer.input },
            { input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(answer.input) },
            'tool_use',
          ];
    if (!stream) return { json: { ...message, content: [block], stop_reason } };
    return {
      events: [
        namedEvent('message_start', { message: { ...message, content: [], stop_reason: null } }),
        namedEvent('content_block_start', { index: 0, content_block: { ...block, ...empty } }),
        namedEvent('content_block_delta', { index: 0, delta }),
        namedEvent('content_block_stop', { index: 0 }),
        namedEvent('message_delta', { delta: { stop_reason }, usage }),
        namedEvent('message_stop'),
      ],
    };
  },

  fault(fault, retryAfterSecs) {
    const [status, type, message] = FAULTS[fault];
    const subscription = fault === 'usage-limit' && {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      'anthropic-ratelimit-unified-reset': String(epochSecsIn(retryAfterSecs)),
    };
    const headers = status === 429 ? { 'retry-after': String(retryAfterSecs), ...subscription } : {};
    return { status, headers, json: { type: 'error', error: { type, message } } };
  },
};
