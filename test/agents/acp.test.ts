import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failureOfError } from '../../src/agents/acp/failure.ts';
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
  expect([code, loop.git('log', '-1', '--format=%s')], output).toEqual([0, 'Make it']);
  expect(output).toContain('$0.25 for each kept step');
  expect((await loop.status()).cost_per_kept_step_usd).toBe(0.25);
});
