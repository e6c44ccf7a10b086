import { expect, test } from 'vitest';
import { isAlive, statProcess } from '../../src/system/process-id.ts';
import { makeRepo } from '../support/repo.ts';
import { takeTurn } from './take-turn.ts';

const run = (command, request = {}, more = {}) =>
  takeTurn(makeRepo({}, { git: false }), { name: 'command', command, ...more }, request);

test('the brief is stdin, which ends, and stdout alone is the reply', async () => {
  const brief = 'Jürgen "$(touch canary)"\nrate limit 429 502\n';
  const turn = await run('cat; cat; echo aside >&2', { brief });
  expect(turn).toMatchObject({ reply: brief, usage: {}, denied: [] });
  expect(turn.failure).toBeUndefined();
  expect(turn.log).toContain('aside');
});

test('a 300 KB brief arrives whole, and may be left unread', async () => {
  const brief = 'x'.repeat(300_000);
  expect((await run('wc -c', { brief })).reply.trim()).toBe('300000');
  expect((await run('true', { brief })).failure).toBeUndefined();
});

test("it gets the cycle's variables, the model and the arguments, and not those of an outer chat", async () => {
  const env = { GOAL_LOOP_CYCLE: '3', CLAUDECODE: '1' };
  const command = `printf '%s|' "$GOAL_LOOP_CYCLE" "$CLAUDECODE" "$GOAL_LOOP_MODEL"`;
  expect((await run(command, { env }, { model: 'm', args: ["it's $HOME"] })).reply).toBe("3||m|it's $HOME|");
});

test('a non-zero exit is a crash with the end of stderr, masked', async () => {
  const { failure } = await run(`seq 1000 >&2; echo "429 with ghp_${'a'.repeat(36)}" >&2; exit 3`);
  expect(failure).toEqual({
    kind: 'crash',
    message: expect.stringMatching(/exited with 3: ….* 1000 429 with \[masked]$/),
  });
});

test.each(['no-such-agent', 'touch agent; ./agent'])('`%s` is a missing agent', async (command) => {
  expect((await run(command)).failure).toEqual({ kind: 'missing', message: expect.stringContaining('agent') });
});

test('a hung agent hits its timeout', async () => {
  const { failure } = await run('sleep 600', { timeoutMs: 100 });
  expect(failure).toEqual({ kind: 'timeout', message: 'The agent did not finish within 100ms.' });
});

test('an abort ends the agent and its children', async () => {
  const stop = new AbortController();
  const started = [];
  const turn = await run('sleep 600 & echo $!; wait', {
    signal: stop.signal,
    onStart: (id) => started.push(id),
    onAction(pid) {
      started.push(statProcess(Number(pid)));
      stop.abort();
    },
  });
  expect(turn.failure?.kind).toBe('aborted');
  expect(started.map(isAlive)).toEqual([false, false]);
});

test('its last line is the action, without colours, unless it is the report', async () => {
  const turn = await run(`printf 'one\\n\\033[31mtwo\\033[0m\\n{"status": "done"}\\n'`);
  expect(turn.actions).toEqual(['two']);
});

test('after a flood with no newline, the reply and the log are capped and keep the end', async () => {
  const turn = await run(`echo first; head -c 30000000 /dev/zero | tr '\\0' x; echo last`);
  expect(turn.reply).toHaveLength(256 << 10);
  expect(turn.reply.endsWith('xlast\n')).toBe(true);
  expect(turn.log.length).toBeLessThan(2 << 20);
  expect(turn.log.replace(/x+/g, 'x')).toMatch(/^first\nx\n\[about \d+ KB of output left out]\nxlast\n$/);
});
