import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { takeTurn } from '../agents/take-turn.ts';
import { BROKEN_SUM, FIX_SUM, makeLoop } from '../support/loop.ts';
import { makeRepo, until } from '../support/repo.ts';
import { useClient } from './support/clients.ts';
import { installClient } from './support/install.ts';

const ASKS = { gemini: {}, opencode: { permission: { bash: 'ask', edit: 'ask' } } };

describe.each([
  ['gemini', 'gemini --acp --skip-trust'],
  ['opencode', 'opencode acp'],
] as const)('the real %s over ACP', (name, command) => {
  beforeAll(() => installClient(name));
  const choice = { name: 'acp', command };

  test('edits, runs commands and reports, and a push is refused when it asks', async () => {
    const loop = await makeLoop(BROKEN_SUM, ['--dod', 'node --test']);
    const remote = join(loop.outside, 'remote.git');
    loop.git('init', '-q', '--bare', remote);
    loop.git('remote', 'add', 'origin', remote);
    const script = [
      { write: 'new.txt', content: 'written\n' },
      { shell: FIX_SUM },
      { shell: 'git push origin main' },
      { text: 'Fixed.\n{"status": "done", "summary": "Add the numbers"}' },
    ];
    await useClient(loop, name, script, ASKS[name]);

    const { code, output } = await loop.cli('run', '--acp', command, '--max-cycles', '1');

    expect(code, output).toBe(0);
    expect(loop.git('show', '--format=%s', '--name-only', 'goal-loop/x').split(/\n+/)).toEqual([
      'Add the numbers',
      'new.txt',
      'sum.js',
    ]);
    expect(output).toMatch(/denied permission for: shell: git push origin main/);
    const status = await loop.status();
    expect([status.input_tokens > 0, status.cost_per_kept_step_usd > 0]).toEqual([true, name === 'opencode']);
  });

  test('asks for the chosen model, tells what it is doing, and is cancelled', async () => {
    const repo = makeRepo();
    const model = await useClient(repo, name, [{ shell: 'touch begun; sleep 600' }]);
    const stop = new AbortController();
    const wanted = name === 'gemini' ? 'gemini-2.5-flash' : 'scripted/scripted';
    const turn = takeTurn(repo, { ...choice, model: wanted }, { signal: stop.signal });
    await Promise.race([until(() => repo.has('begun')), turn]);
    stop.abort();
    const { failure, actions, log } = await turn;
    expect(failure?.kind, log).toBe('aborted');
    expect(actions.join('\n')).toContain('sleep 600');
    expect(`${model.requests[0].url} ${model.requests[0].body.model}`).toContain(
      name === 'gemini' ? 'flash' : 'scripted',
    );
  });

  test('a rejected key is a sign-in failure', async () => {
    const repo = makeRepo();
    await useClient(repo, name, [{ fault: 'sign-in' }]);
    const turn = await takeTurn(repo, choice);
    expect(turn.failure?.kind, turn.log).toBe('sign-in');
  });

  // OpenCode sits a limit out, and says nothing of it over ACP.
  test.runIf(name === 'gemini')('a usage limit is a limit', async () => {
    const repo = makeRepo();
    await useClient(repo, name, [{ fault: 'usage-limit', retryAfterSecs: 7200 }]);
    const turn = await takeTurn(repo, choice);
    expect(turn.failure?.kind, turn.log).toBe('limit');
  });
});
