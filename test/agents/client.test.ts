import { expect, onTestFinished, test, vi } from 'vitest';
import { clockReset } from '../../src/agents/clients/codex.ts';
import { defaultAgent } from '../../src/agents/detect.ts';
import { hintedReset } from '../../src/agents/failure.ts';
import { makeRepo, writeFiles } from '../support/repo.ts';
import { fakeClient } from './fake-client.ts';
import { takeTurn } from './take-turn.ts';

const NAMES = ['claude', 'codex', 'gemini', 'opencode'];

test('the default agent is the first executable file on PATH, in the order of preference', () => {
  const repo = makeRepo({}, { git: false });
  writeFiles(repo.bin, { opencode: '#!/bin/sh', gemini: '#!/bin/sh', codex: 'not executable', 'claude/folder': '' });
  vi.stubEnv('PATH', repo.bin);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(defaultAgent()).toBe('opencode');
});

test.each(NAMES)('%s that is not installed is missing, with the command that installs it', async (name) => {
  const repo = makeRepo({}, { git: false });
  const { failure } = await takeTurn(repo, name, { env: { PATH: repo.bin } });
  expect(failure).toEqual({ kind: 'missing', message: expect.stringContaining('npm install -g') });
});

test.each(NAMES)('%s gets the model and the arguments as they are, and no bypass flag', async (name) => {
  const repo = fakeClient(name, '');
  const { failure } = await takeTurn(repo, { name, model: 'a/b', args: ['--x', '$(touch canary) y'] });
  expect(repo.read('args.txt')).toContain('--model\na/b\n--x\n$(touch canary) y\n');
  expect(repo.read('args.txt')).not.toMatch(/danger|yolo|bypass|--auto\n/i);
  expect(failure?.kind, 'exit 0 with no event is no finished turn').toBe('crash');
});

test('totals for a whole conversation become the usage of each turn', async () => {
  const turn = (total, resume?) => {
    const usage = { input_tokens: total, output_tokens: total / 10 };
    const events = [
      { type: 'thread.started', thread_id: 'id' },
      { type: 'turn.completed', usage },
    ];
    return takeTurn(fakeClient('codex', events), 'codex', { resume });
  };
  const second = await turn(300, (await turn(100)).conversation);
  expect(second.usage).toEqual({ inputTokens: 200, outputTokens: 20 });
  expect((await turn(350, second.conversation)).usage).toEqual({ inputTokens: 50, outputTokens: 5 });
});

test('a turn that is ended keeps its conversation and the tokens seen so far', async () => {
  const content = [{ type: 'tool_use', name: 'Bash', input: { command: 'sleep 600' } }];
  const usage = { input_tokens: 5, cache_read_input_tokens: 95, output_tokens: 7 };
  const event = { type: 'assistant', session_id: 'id', message: { id: 'm', content, usage } };
  const stop = new AbortController();
  const turn = await takeTurn(fakeClient('claude', [event, event], 'exec sleep 600'), 'claude', {
    signal: stop.signal,
    onAction: () => stop.abort(),
  });
  expect(turn).toMatchObject({ failure: { kind: 'aborted' }, usage: { inputTokens: 100, outputTokens: 7 } });
  expect(turn.conversation).toBeDefined();
});

test('Claude Code is ended when it means to sit out a long limit', async () => {
  const retry = { type: 'system', subtype: 'api_retry', attempt: 1, error_status: 429, retry_delay_ms: 600_000 };
  const before = Date.now();
  const { failure } = await takeTurn(fakeClient('claude', [retry], 'exec sleep 600'), 'claude');
  expect(failure.kind).toBe('limit');
  expect(failure.resetsAt).toBeGreaterThanOrEqual(before + 600_000);
});

test('an event too long to read is skipped, and the next is read', async () => {
  const huge = { type: 'item.completed', item: { type: 'command_execution', command: 'x'.repeat(5 << 20) } };
  const turn = await takeTurn(fakeClient('codex', [huge, { type: 'turn.completed' }]), 'codex');
  expect(turn.failure).toBeUndefined();
  expect(turn.actions).toEqual([]);
});

test("Gemini CLI's reply is what it said after its last tool call", async () => {
  const say = (content) => ({ type: 'message', role: 'assistant', content, delta: true });
  const call = { type: 'tool_use', tool_name: 'glob' };
  const events = [say('Looking.'), call, say('All '), say('done.'), { type: 'result', status: 'success' }];
  expect((await takeTurn(fakeClient('gemini', events), 'gemini')).reply).toBe('All done.');
});

test.each([
  ['or try again at 12:15 PM.', new Date(2027, 0, 5, 12, 16)],
  ['Try again at 11:00 AM.', new Date(2027, 0, 5, 11, 1)],
  ['or try again at Jan 7th, 2027 12:05 AM.', new Date(2027, 0, 7, 0, 6)],
  ['or try again at 9:00 AM.', undefined],
  ['or try again later.', undefined],
])('Codex says "%s"', (message, reset) => {
  expect(clockReset(message, new Date(2027, 0, 5, 11, 0, 30).getTime())).toBe(reset?.getTime());
});

test.each([
  ['Suggested retry after 1s.', 1000],
  ['Please retry in 34.5s', 34_500],
  ['Please try again in 250ms.', 250],
  ['Your quota will reset after 1h2m3s.', 3_723_000],
  ['try again in 1 day 2 hours 3 minutes.', 93_780_000],
  ['Please wait and try again later.', undefined],
])('a service says "%s"', (message, reset) => {
  expect(hintedReset(message, 0)).toBe(reset);
});
