import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { failureOfError, failureOfLastWords } from '../../src/agents/acp/failure.ts';
import { Updates } from '../../src/agents/acp/updates.ts';
import { Turn } from '../../src/agents/turn.ts';
import { makeLoop } from '../support/loop.ts';
import { makeRepo, writeFiles } from '../support/repo.ts';
import { takeTurn } from './take-turn.ts';

const AGENT = join(import.meta.dirname, 'acp-agent.mjs');
const playing = (acts) => ({ name: 'acp', command: `node '${AGENT}'`, args: [JSON.stringify(acts)] });

test('a request is allowed once, unless it is a push or an edit outside the project', async () => {
  const repo = makeRepo();
  const edit = (path) => ({ kind: 'edit', title: `Edit ${path}`, locations: [{ path: repo.path(path) }] });
  const asks = [
    { kind: 'execute', rawInput: { command: 'npm test' } },
    { kind: 'execute', rawInput: { command: ['bash', '-lc', 'cd x && git -C . push'] } },
    edit('.npmrc'),
    edit('../other'),
    edit('.git/config'),
  ];
  const turn = await takeTurn(repo, playing(asks.map((ask) => ({ ask: { rawInput: {}, ...ask } }))));
  expect(turn.reply, turn.log).toBe('allow_once reject_once allow_once reject_once reject_once ');
  expect(turn.denied).toEqual([expect.stringContaining('push'), 'Edit ../other', 'Edit .git/config']);
});

test('a turn is cancelled at its budget, which is no failure', async () => {
  const turn = await takeTurn(makeRepo(), playing([{ cost: 0.5 }, { cost: 1.25 }, { hang: true }]), { budgetUsd: 1 });
  expect([turn.failure, turn.reply, turn.usage]).toEqual([undefined, 'Cancelled.', { costUsd: 1.25 }]);
});

test.each([
  ['no-such-agent --acp', 'missing'],
  ['echo Usage >&2; exit 2', 'crash'],
])('%s is told as %s', async (command, kind) => {
  expect((await takeTurn(makeRepo(), { name: 'acp', command })).failure?.kind).toBe(kind);
});

test.each([
  [{ code: 429, message: 'Slow down' }, 'limit'],
  [{ code: -32603, message: 'Internal error', data: { errorKind: 'rate_limit' } }, 'limit'],
  [{ code: -32603, message: 'Internal error', data: { codexErrorInfo: 'usageLimitExceeded' } }, 'limit'],
  [{ code: -32603, message: 'Internal error', data: { details: '429 Slow down' } }, 'limit'],
  [{ code: -32000, message: 'Authentication required' }, 'sign-in'],
  [{ code: -32603, message: 'Internal error', data: { details: 'No such tool' } }, 'crash'],
])('the error %j is %s', (error, kind) => {
  expect(failureOfError(error).kind).toBe(kind);
});

test('a well-known agent is started by its name, and never chosen unasked', async () => {
  const loop = await makeLoop({}, ['--dod', 'test -f done']);
  const acts = JSON.stringify([{ cost: 0.25 }, { say: '{"summary": "Make it"}' }]);
  writeFiles(loop.bin, { copilot: `#!/bin/sh\n[ "$1" = --acp ] && touch done\nexec node '${AGENT}' '${acts}'\n` });
  expect((await loop.cli('run')).output).toContain('No agent CLI is installed');
  const { code, output } = await loop.cli('run', '--agent', 'copilot');
  expect([code, loop.git('log', '-1', '--format=%s', 'goal-loop/x')], output).toEqual([0, 'Make it']);
  expect(output).toContain('$0.25 for each kept step');
  expect((await loop.status()).cost_per_kept_step_usd).toBe(0.25);
});

const TOKENS = { end: { usage: { inputTokens: 100, outputTokens: 20 } } };
const call = (status) => ({ send: { sessionUpdate: 'tool_call', toolCallId: 'call', title: 'Run', status } });
const RETRYING = { say: 'Info: Request failed due to a transient API error. Retrying...' };

// Copilot's words are those of version 1.0.102 at a scripted model, and Cursor's are from its users' reports.
// biome-ignore format: a table
test.each([
  ['Error: 429 The usage limit has been reached', 'limit'],
  ['Error: Authentication failed with provider at http://127.0.0.1:4290/v1 (HTTP 401).\n  Check your key.', 'sign-in'],
  ['Error: Failed to get response from the AI model; retried 5 times Last error: 429 You exceeded your current quota.', 'billing'],
  ['Error: Failed to get response from the AI model; retried 5 times Last error: 503 The server is overloaded.', 'overload'],
  ['Error: Could not connect to local model provider at http://127.0.0.1:4651/v1.', 'network'],
  ['Error: S: [resource_exhausted] Error', 'limit'],
  ['\n\nError: RetriableError: [internal] Failed to run step, exceeded max retries', 'overload'],
  ['Error: 400 No such model', 'crash'],
  ['The server said Error: 429', undefined],
  ['Error: 429 is handled now. {"summary": "Retry"}', undefined],
])('a turn whose only words are %j is %s', (text, kind) => {
  expect(failureOfLastWords({ text, calledTools: false, hasTokens: false })?.kind).toBe(kind);
});

test.each([
  ['an outage after some work', [call('completed'), RETRYING, { say: 'Error: 429 Slow down' }, TOKENS], 'limit'],
  ["the model's only answer", [{ say: 'Error: 429 is handled already' }, TOKENS], undefined],
  ['no known outage, after some work', [call('completed'), { say: 'Error: no such file' }, TOKENS], undefined],
  ['not the last word', [{ say: 'Error: 429 is what I get.' }, call('completed')], undefined],
])('an error in the reply that is %s', async (_, acts, kind) => {
  const turn = await takeTurn(makeRepo(), playing(acts));
  expect(turn.failure?.kind, turn.log).toBe(kind);
});

test('a rejected key that comes as a reply ends the run, and costs no cycle', async () => {
  const loop = await makeLoop({}, ['--dod', 'test -f done']);
  const acts = JSON.stringify([RETRYING, { say: 'Error: Authentication failed (HTTP 401).' }]);
  const { code, output } = await loop.cli('run', '--acp', `node '${AGENT}' '${acts}'`, '--max-cycles', '2');
  expect([code, await loop.cycles()], output).toEqual([5, []]);
  expect(output).toContain('sign in');
});

test("the tokens that come with Qwen's updates are counted once, and leave the reply alone", async () => {
  const content = { type: 'text', text: '' };
  const used = { send: { sessionUpdate: 'agent_message_chunk', content, _meta: TOKENS.end } };
  const turn = await takeTurn(makeRepo(), playing([used, { say: 'Done.' }, call('completed'), used, TOKENS]));
  expect([turn.reply, turn.usage]).toEqual(['Done.', { inputTokens: 200, outputTokens: 40 }]);
});

test('only a wait for the model counts as silence', () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const updates = new Updates(new Turn({}));
  const quietAfter = (act) => {
    act();
    vi.setSystemTime(Date.now() + 1000);
    return updates.quietMs;
  };
  expect([
    quietAfter(() => {}),
    quietAfter(() => updates.notePrompt()),
    quietAfter(() => updates.read({ sessionUpdate: 'usage_update' })),
    quietAfter(() => updates.read({ sessionUpdate: 'agent_thought_chunk' })),
    quietAfter(() => updates.read(call('in_progress').send)),
    quietAfter(() => updates.read(call('completed').send)),
  ]).toEqual([0, 1000, 2000, 1000, 0, 1000]);
});

test('Auggie is told not to update itself', async () => {
  const repo = makeRepo();
  writeFiles(repo.bin, {
    auggie: `#!/bin/sh\necho "$AUGMENT_DISABLE_AUTO_UPDATE" > told\nexec node '${AGENT}' '[]'\n`,
  });
  await takeTurn(repo, 'auggie');
  expect(repo.read('told')).toBe('1\n');
});

test.each([
  ['waiting for its model', 'completed', 'limit'],
  ['running a tool', 'in_progress', 'timeout'],
])('a turn whose time runs out while it is %s', async (_, status, kind) => {
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const timeoutMs = 3_600_000;
  const onUsage = () => void setImmediate(() => vi.advanceTimersByTime(timeoutMs));
  const turn = await takeTurn(makeRepo(), playing([call(status), { cost: 1 }, { hang: true }]), { timeoutMs, onUsage });
  expect(turn.failure?.kind, turn.log).toBe(kind);
});
