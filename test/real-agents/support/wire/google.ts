import { dataEvent, type WireFormat } from './format.ts';

const FAULTS = {
  'sign-in': [401, 'UNAUTHENTICATED', 'API key not valid.'],
  'rate-limit': [429, 'RESOURCE_EXHAUSTED', 'Too many requests.'],
  'usage-limit': [429, 'RESOURCE_EXHAUSTED', 'The allowance is used up.'],
  billing: [402, 'RESOURCE_EXHAUSTED', 'Your prepayment credits are depleted.'],
  overload: [503, 'UNAVAILABLE', 'The model is overloaded.'],
} as const;

/** Gemini CLI's model router and loop check ask for JSON, and retry for minutes when they get prose. */
const CARRY_ON = {
  model_choice: 'pro',
  reasoning: 'Scripted.',
  complexity_score: 100,
  complexity_reasoning: 'Scripted.',
  unproductive_state_confidence: 0,
  unproductive_state_analysis: 'Scripted.',
  next_speaker: 'user',
};

/** The Gemini API, as Gemini CLI uses it. */
export const google: WireFormat = {
  path: /:(?:generate|streamGenerate)Content$/,
  messages: (body) =>
    body.contents.flatMap(({ role, parts }) =>
      parts.map(({ text = '', functionResponse }) =>
        functionResponse
          ? { role: 'tool', text: String(functionResponse.response.output ?? functionResponse.response.error) }
          : { role: role === 'model' ? 'assistant' : role, text },
      ),
    ),
  shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
  write: (file_path, content) => ({ tool: 'write_file', input: { file_path, content } }),
  mcp: (server, tool, input) => ({ tool: `mcp_${server}_${tool}`, input }),
  aside: (body) =>
    body.generationConfig?.responseMimeType === 'application/json' ? JSON.stringify(CARRY_ON) : undefined,

  answer(answer, _body, url) {
    const part = 'text' in answer ? { text: answer.text } : { functionCall: { name: answer.tool, args: answer.input } };
    const json = {
      candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
      usageMetadata: {
        promptTokenCount: answer.inputTokens,
        candidatesTokenCount: answer.outputTokens,
        totalTokenCount: answer.inputTokens + answer.outputTokens,
      },
    };
    return url.includes(':stream') ? { events: [dataEvent(json)] } : { json };
  },

  fault(fault, retryAfterSecs) {
    const [code, status, message] = FAULTS[fault];
    const retry = { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: `${retryAfterSecs}s` };
    return { status: code, json: { error: { code, status, message, details: code === 429 ? [retry] : [] } } };
  },
};
