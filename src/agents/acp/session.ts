import { Readable, Writable } from 'node:stream';
import {
  type ClientContext,
  client,
  type NewSessionResponse,
  ndJsonStream,
  PROTOCOL_VERSION,
} from '@agentclientprotocol/sdk';
import { version } from '../../../package.json';
import { phrase } from '../../system/templates.ts';
import { failure } from '../failure.ts';
import type { Turn } from '../turn.ts';
import { failureOfLastWords } from './failure.ts';
import type { Updates } from './updates.ts';

/** The protocol has not settled where tokens go. */
interface Answer {
  stopReason: string;
  usage?: Partial<
    Record<'inputTokens' | 'outputTokens' | 'thoughtTokens' | 'cachedReadTokens' | 'cachedWriteTokens', number>
  >;
  _meta?: { quota?: { token_count?: { input_tokens?: number; output_tokens?: number } } };
}

const MOST_REFUSALS = 3;

export interface Conversation {
  turn: Turn;
  updates: Updates;
  model: string | undefined;
  /** Aborting it asks the agent to end its turn. */
  cancel: AbortSignal;
}

async function chooseModel(
  agent: ClientContext,
  { sessionId, configOptions }: NewSessionResponse,
  model: string,
): Promise<void> {
  const configId = configOptions?.find(({ category }) => category === 'model')?.id;
  if (configId) await agent.request('session/set_config_option', { sessionId, configId, value: model });
  else await agent.request('session/set_model', { sessionId, modelId: model });
}

function countTokens(turn: Turn, { usage, _meta }: Answer): void {
  const {
    inputTokens = 0,
    outputTokens = 0,
    thoughtTokens = 0,
    cachedReadTokens = 0,
    cachedWriteTokens = 0,
  } = usage ?? {};
  const counted = _meta?.quota?.token_count;
  if (usage)
    turn.addUsage({
      inputTokens: inputTokens + cachedReadTokens + cachedWriteTokens,
      cachedInputTokens: cachedReadTokens,
      outputTokens: outputTokens + thoughtTokens,
    });
  else turn.addUsage({ inputTokens: counted?.input_tokens, outputTokens: counted?.output_tokens });
}

async function prompt(agent: ClientContext, { turn, updates, model, cancel }: Conversation): Promise<void> {
  const { cwd, brief } = turn.request;
  await agent.request('initialize', {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
    clientInfo: { name: 'goal-loop', version },
  });
  const session = await agent.request('session/new', { cwd, mcpServers: [] });
  const { sessionId } = session;
  if (model) await chooseModel(agent, session, model);
  if (cancel.aborted) return;
  cancel.addEventListener('abort', () => void agent.notify('session/cancel', { sessionId }).catch(() => {}));
  // Some agents take a refusal for the person's wish to speak, and end their turn at it.
  for (let sent = 0; sent === 0 || (updates.isCutOff && sent <= MOST_REFUSALS && !cancel.aborted); sent++) {
    updates.notePrompt();
    const text = sent === 0 ? brief : phrase('agent.refused');
    const answer = await agent.request<Answer>('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
    if (!updates.toldTokens) countTokens(turn, answer);
    const lastWords = {
      text: updates.lastText,
      calledTools: updates.calledTools,
      hasTokens: !!turn.usage.outputTokens,
    };
    turn.ending =
      answer.stopReason === 'refusal'
        ? failure('crash', 'The model refused the task.')
        : (failureOfLastWords(lastWords) ?? 'finished');
  }
}

/** Has one turn with the agent at the other end of the streams. Throws the agent's error, or where the streams end first. */
export function converse(input: Writable, output: Readable, conversation: Conversation): Promise<void> {
  const { updates } = conversation;
  return client({ name: 'goal-loop' })
    .onNotification('session/update', ({ params }) => updates.read(params.update))
    .onRequest('session/request_permission', ({ params }) =>
      conversation.cancel.aborted ? { outcome: { outcome: 'cancelled' } } : updates.answer(params),
    )
    .connectWith(ndJsonStream(Writable.toWeb(input), Readable.toWeb(output) as ReadableStream<Uint8Array>), (agent) =>
      prompt(agent, conversation),
    );
}
