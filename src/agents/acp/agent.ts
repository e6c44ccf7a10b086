import { PassThrough } from 'node:stream';
import type { AgentChoice } from '../../config/settings.ts';
import type { Spend } from '../../state/verdict.ts';
import { formatDuration, LONGEST_TIMER_MS } from '../../system/duration.ts';
import type { ProcessResult } from '../../system/process.ts';
import { oneLine, shellWord } from '../../system/text.ts';
import type { Agent, AgentFailure, TurnRequest, TurnResult } from '../agent.ts';
import { withFix } from '../failure.ts';
import { cutShort, describeExit, launch, quoted } from '../launch.ts';
import { Lines } from '../lines.ts';
import { knownAgentOf } from '../needs.ts';
import { PERMISSIONS } from '../permissions.ts';
import { Turn } from '../turn.ts';
import { failureOfError, type RpcError } from './failure.ts';
import { Updates } from './updates.ts';

const MESSAGE_BYTES = 32 << 20;
/** How long an agent has to end by itself, once it was cancelled or its input was closed. */
const GRACE_MS = 2000;
/** A program that has not said a word of the protocol by then is waiting for something else. */
const SILENCE_MS = 120_000;
/** A turn whose time ran out after this long a wait for the model, or after one of half its length, was held up. */
const MODEL_SILENCE_MS = 5 * 60_000;

/** Qwen and OpenCode sit out a usage limit without a word. That is no fault of the card's. */
function silentLimit(title: string, quietMs: number, { timeoutMs }: TurnRequest): AgentFailure | undefined {
  if (quietMs < Math.min(MODEL_SILENCE_MS, timeoutMs / 2)) return undefined;
  const message = `${title} was silent for the last ${formatDuration(quietMs)} of its turn and ran no tool, as at a usage limit. If its model is only slow, raise --cycle-timeout.`;
  return { kind: 'limit', message };
}

function failureOf(title: string, { ending }: Turn, result: ProcessResult): AgentFailure | undefined {
  if (ending === 'finished') return undefined;
  const signInFix = 'Start the agent by hand and sign in, or set a valid API key.';
  if (ending) return withFix({ title, signInFix, billingFix: 'Add credit to its account.' }, ending);
  if (result.exitCode === 126 || result.exitCode === 127)
    return {
      kind: 'missing',
      message: `${title} cannot be started (${quoted(result.stderr)}). Install it, or correct the command.`,
    };
  return { kind: 'crash', message: describeExit(`${title} did not finish its turn over ACP, and`, result) };
}

async function runTurn(choice: AgentChoice, command: string, request: TurnRequest): Promise<TurnResult> {
  // The protocol's library takes as long to load as all else that `status` needs.
  const { converse } = await import('./session.ts');
  const [cancel, end] = [new AbortController(), new AbortController()];
  const endSoon = (): void => void setTimeout(() => end.abort(), GRACE_MS).unref();
  const stop = (): void => cancel.abort();
  cancel.signal.addEventListener('abort', endSoon);
  request.signal.addEventListener('abort', stop);
  if (request.signal.aborted) end.abort();
  const onUsage = (usage: Spend): void => {
    request.onUsage?.(usage);
    if ((usage.costUsd ?? 0) > (request.budgetUsd ?? Number.POSITIVE_INFINITY)) stop();
  };
  const turn = new Turn({ ...request, resume: undefined, onUsage });
  const updates = new Updates(turn);
  const silence = setTimeout(() => {
    turn.ending = { kind: 'start', message: 'It does not answer in the Agent Client Protocol. Check its command.' };
    end.abort();
  }, SILENCE_MS);
  // Read ahead of the end, since an agent may speak as it is ended.
  let quietMs = 0;
  const timeUp = setTimeout(
    () => {
      quietMs = updates.quietMs;
    },
    Math.min(request.timeoutMs, LONGEST_TIMER_MS),
  );
  const [input, output] = [new PassThrough(), new PassThrough()];
  // Some agents print a banner among their messages.
  const lines = new Lines(MESSAGE_BYTES, (line) => {
    if (!line.startsWith('{')) return;
    clearTimeout(silence);
    output.write(`${line}\n`);
  });
  const script = [command.trimEnd(), ...(choice.args ?? []).map(shellWord)].join(' ');
  const exited = launch(
    choice,
    ['/bin/sh', '-c', script],
    { ...request, env: { ...request.env, ...knownAgentOf(choice)?.env }, input, signal: end.signal },
    (chunk, stream) => {
      if (stream === 'stdout') lines.push(chunk);
    },
  ).finally(() => output.end());
  const talked = converse(
    input,
    output.on('error', () => {}),
    { turn, updates, model: choice.model, cancel: cancel.signal },
  )
    .catch((error: RpcError) => {
      if (typeof error.code === 'number') turn.ending = failureOfError(error);
    })
    .finally(() => {
      input.end();
      endSoon();
    });
  const [result] = await Promise.all([exited, talked]).finally(() => {
    clearTimeout(silence);
    clearTimeout(timeUp);
    request.signal.removeEventListener('abort', stop);
  });
  // A stop at the budget is no failure.
  if (cancel.signal.aborted) turn.ending = 'finished';
  const ending = request.signal.aborted ? 'aborted' : result.ending === 'timeout' ? 'timeout' : 'exited';
  const title = choice.name === 'acp' ? `\`${oneLine(command, 60)}\`` : choice.name;
  const heldUp = ending === 'timeout' ? silentLimit(title, quietMs, request) : undefined;
  return turn.result(heldUp ?? cutShort({ ...result, ending }, request) ?? failureOf(title, turn, result));
}

/** Any agent that speaks the Agent Client Protocol on its standard streams. */
export function acpAgent(choice: AgentChoice, command: string): Agent {
  return {
    name: choice.name,
    permissions: `${PERMISSIONS}, as far as it asks`,
    reportsCost: undefined,
    payer: { who: "the agent's own sign-in or key" },
    run: (request) => runTurn(choice, command, request),
  };
}
