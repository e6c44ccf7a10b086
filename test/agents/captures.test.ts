import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PROJECT_ROOT } from '../support/repo.ts';
import { fakeClient } from './fake-client.ts';
import { takeTurn } from './take-turn.ts';

const NAMES = ['claude', 'codex', 'gemini', 'opencode'];
const FOR_EVER = 'exec sleep 600';
const KINDS = {
  success: undefined,
  'max-turns': undefined,
  budget: undefined,
  'permission-denied': undefined,
  401: 'sign-in',
  429: 'limit',
  'usage-limit': 'limit',
  'usage-limit-subscription': 'limit',
  billing: 'billing',
  500: 'overload',
  overload: 'overload',
  refused: 'network',
  'refused-bounded': 'network',
  sigint: 'crash',
};

const read = (name, file) => readFileSync(join(PROJECT_ROOT, 'test/fixtures/agent-streams', name, file), 'utf8');
const runsOf = (name) => JSON.parse(read(name, 'index.json')).runs;

function replay(name, capture, { edit = (text) => text, last = '', ...request } = {}) {
  const { stdout, exitCode } = runsOf(name)[capture];
  const ending = last || (exitCode === null ? FOR_EVER : `exit ${exitCode}`);
  return takeTurn(fakeClient(name, edit(stdout ? read(name, stdout) : ''), ending), name, request);
}

describe.each(NAMES)('captured output of %s', (name) => {
  const captures = Object.keys(runsOf(name)).filter((capture) => runsOf(name)[capture].stdout);

  test.each(captures.map((capture) => [capture, KINDS[capture]]))('%s has the failure %s', async (capture, kind) => {
    expect(KINDS).toHaveProperty(capture);
    expect((await replay(name, capture)).failure?.kind).toBe(kind);
  });

  test('the tokens that were read from the cache are told apart', async () => {
    const edit = (text) =>
      text.replace(/("(cache_read_input_tokens|cached_input_tokens|cached|read)":)0/g, (_, key) => `${key}30`);
    expect((await replay(name, 'success', { edit })).usage.cachedInputTokens).toBeGreaterThanOrEqual(30);
  });

  test('a success gives the reply, the actions, the usage and a conversation', async () => {
    const turn = await replay(name, 'success');
    const costUsd = { claude: 0.0016, opencode: 0.0012 }[name];
    expect(turn).toMatchObject({ reply: 'Done.', denied: [], conversation: { id: expect.any(String) } });
    expect(turn.usage).toEqual({ inputTokens: 200, cachedInputTokens: 0, outputTokens: 40, costUsd });
    expect(turn.actions).toEqual([expect.stringMatching(/^\w+: echo hello >> out\.txt$/)]);
    expect(turn.log).toBe(read(name, 'success.jsonl'));
  });

  test('talk of limits in a reply, a command or its output is no failure', async () => {
    const talk = 'You hit your usage limit: rate limit, 429, 502, unexpected status 401, fetch failed';
    const edit = (text) => text.replace(/Done\.|hello|\((?:Bash completed with )?no output\)/g, talk);
    const turn = await replay(name, 'success', { edit, last: `echo '${talk}' >&2` });
    expect(turn.failure).toBeUndefined();
    expect(turn.reply).toBe(talk);
  });

  test('noise, events of unknown shape, CRLF and a last line with no newline change nothing', async () => {
    const types = ['assistant', 'item.completed', 'text', 'step_finish', 'rate_limit_event', 'new'];
    const noise = ['A warning', '{"torn', 'null', ...types.map((type) => JSON.stringify({ type })), ''].join('\n');
    const turn = await replay(name, 'success', { edit: (text) => (noise + text.trim()).replaceAll('\n', '\r\n') });
    expect(turn.failure).toBeUndefined();
    expect(turn).toMatchObject({ reply: 'Done.', usage: { inputTokens: 200 } });
  });

  test('a stream that breaks off is a crash, with the end of stderr', async () => {
    const edit = (text) => text.slice(0, text.length / 2);
    const turn = await replay(name, 'success', { edit, last: 'echo "out of memory" >&2; exit 134' });
    expect(turn.failure).toEqual({ kind: 'crash', message: expect.stringMatching(/134: out of memory$/) });
  });

  test('a sign-in failure names the fix, and is not taken for a reply', async () => {
    const turn = await replay(name, '401');
    expect(turn.failure.message).toMatch(new RegExp(`\`${name}.*valid`));
    expect(turn.reply).toBe('');
  });
});

test.each(['claude', 'codex'])('%s is ended while it still retries a rejected key', async (name) => {
  const edit = (text) => `${text.split('\n').slice(0, 5).join('\n')}\n`;
  expect((await replay(name, '401', { edit, last: FOR_EVER })).failure?.kind).toBe('sign-in');
});

test('one rejected request that Claude Code gets past is no failure', async () => {
  const retry = read('claude', '401.jsonl').split('\n')[1];
  expect((await replay('claude', 'success', { edit: (text) => `${retry}\n${text}` })).failure).toBeUndefined();
});

test("Claude Code's subscription limit carries its reset", async () => {
  expect((await replay('claude', 'usage-limit-subscription')).failure.resetsAt).toBe(1_798_201_441_000);
});

test.each(['gemini', 'opencode'])('the wait that %s was told gives the reset', async (name) => {
  const before = Date.now();
  const { resetsAt } = (await replay(name, '429')).failure;
  expect(resetsAt).toBeGreaterThanOrEqual(before + 1000);
  expect(resetsAt).toBeLessThanOrEqual(Date.now() + 1000);
});

test('OpenCode that prints nothing at all hits the timeout', async () => {
  expect((await replay('opencode', 'usage-limit', { timeoutMs: 200 })).failure?.kind).toBe('timeout');
});

test.each([
  ['claude', 'Bash: echo hello >> out.txt'],
  ['opencode', 'bash: echo hello >> out.txt'],
])('a call that %s refused is named', async (name, call) => {
  expect((await replay(name, 'permission-denied')).denied).toEqual([call]);
});

test('a budget stop counts the request that went over', async () => {
  const { usage } = await replay('claude', 'budget');
  expect(usage).toMatchObject({ inputTokens: 300, costUsd: expect.closeTo(0.0024, 8) });
});
