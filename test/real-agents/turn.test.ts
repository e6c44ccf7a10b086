import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { createAgent } from '../../src/agents/index.ts';
import { takeTurn } from '../agents/take-turn.ts';
import { makeRepo } from '../support/repo.ts';
import { useClient } from './support/clients.ts';
import { CLIENTS, installClient } from './support/install.ts';

const INSIDE_A_CHAT = { CLAUDECODE: '1', CLAUDE_CODE_ENTRYPOINT: 'cli', GEMINI_CLI: '1', OPENCODE: '1', PWD: '/' };

describe.each(CLIENTS)('the real %s', (name) => {
  beforeAll(() => installClient(name));

  test('takes a 300 KB brief, edits a file, runs commands and replies, also when a chat started it', async () => {
    const repo = makeRepo({ 'old.txt': '' }, { name: 'Jürgen Müller/my app, v2 (1)' });
    const reply = 'The rate limit test (429, 502) passes.\n{"status": "done"}';
    const model = await useClient(repo, name, [
      { write: repo.path('new.txt'), content: 'written\n' },
      { shell: 'node -p "6 * 7" > ran.txt && echo "$GOAL_LOOP_CYCLE $(echo seen)" >> ran.txt' },
      { shell: 'git status --short; rm old.txt; echo "429 rate limit" >&2; exit 1' },
      { text: reply },
    ]);
    const brief = `Start "$(touch canary)" é\n${'A line of the goal.\n'.repeat(15_000)}End.`;

    const turn = await takeTurn(repo, name, { brief, env: { ...INSIDE_A_CHAT, GOAL_LOOP_CYCLE: '7' } });

    expect(turn.failure, turn.log.slice(-3000)).toBeUndefined();
    expect(turn, model.requests.at(-1).toolResults.join('\n')).toMatchObject({
      reply,
      denied: [],
      usage: { inputTokens: 400, outputTokens: 80 },
    });
    expect(Boolean(turn.usage.costUsd)).toBe(createAgent({ name }).reportsCost);
    expect(model.requests[0].prompt.includes(brief)).toBe(true);
    expect(repo.read('new.txt')).toBe('written\n');
    expect(repo.read('ran.txt')).toBe('42\n7 seen\n');
    expect(repo.git('status', '--porcelain')).toBe('D old.txt\n?? new.txt\n?? ran.txt');
    expect(turn.actions.join('\n')).toMatch(/new\.txt[\s\S]*node -p/);
  });

  test('resumes a conversation and reports what the new turn alone used', async () => {
    const repo = makeRepo({}, { git: false });
    const model = await useClient(repo, name, [{ shell: 'true' }, { text: 'Waiting.' }, { text: 'Finished.' }]);

    const first = await takeTurn(repo, name, { brief: 'The first brief' });
    const second = await takeTurn(repo, name, { brief: 'The second brief', resume: first.conversation });

    expect(second.failure, second.log).toBeUndefined();
    expect(model.requests.at(-1).prompt).toMatch(/The first brief[\s\S]*The second brief/);
    expect(second).toMatchObject({ reply: 'Finished.', usage: { inputTokens: 100, outputTokens: 20 } });
    expect(second.usage.costUsd ?? 0).toBeCloseTo((first.usage.costUsd ?? 0) / 2, 8);
  });

  test('a rejected key is a sign-in failure after a few requests at most', async () => {
    const repo = makeRepo();
    const model = await useClient(repo, name, [{ fault: 'sign-in' }]);
    const turn = await takeTurn(repo, name);
    expect(turn.failure, turn.log).toEqual({ kind: 'sign-in', message: expect.stringContaining(`\`${name}`) });
    expect(model.requests.length).toBeLessThan(6);
  });

  test('a usage limit is a limit, with the time of its reset where the CLI tells it', async () => {
    const repo = makeRepo();
    await useClient(repo, name, [{ fault: 'usage-limit', retryAfterSecs: 7200 }]);
    // Claude Code tells the time only to a subscriber.
    const env = name === 'claude' ? { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy' } : {};
    const turn = await takeTurn(repo, name, { env });
    expect(turn.failure?.kind, turn.log).toBe('limit');
    if (name === 'opencode') expect(turn.failure.resetsAt).toBeUndefined();
    else expect(Math.abs(turn.failure.resetsAt - Date.now() - 7_200_000), turn.log).toBeLessThan(300_000);
  });

  test("what the runner sets in git's environment reaches the agent's commands", async () => {
    const repo = makeRepo({ 'probe.sh': 'git config loop.probe' });
    const model = await useClient(repo, name, [{ shell: 'sh probe.sh' }, { text: 'Done.' }]);
    const env = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'loop.probe', GIT_CONFIG_VALUE_0: 'it-came-through' };
    await takeTurn(repo, name, { env });
    expect(model.requests[1].toolResults[0]).toContain('it-came-through');
  });

  // Codex has no rules for one run: its sandbox is tested in particulars.test.ts.
  test.runIf(name !== 'codex')('git push is refused and named, and the turn goes on', async () => {
    const repo = makeRepo();
    const remote = join(repo.outside, 'remote.git');
    repo.git('init', '-q', '--bare', remote);
    repo.git('remote', 'add', 'origin', remote);
    repo.git('config', 'push.default', 'current');
    const pushes = ['git push', 'git status && git push origin main'];
    await useClient(repo, name, [...pushes.map((shell) => ({ shell })), { text: 'Refused.' }]);

    const turn = await takeTurn(repo, name);

    expect(repo.git('ls-remote', 'origin')).toBe('');
    expect(turn.denied, turn.log).toEqual(pushes.map((push) => expect.stringContaining(push)));
    expect(turn.failure).toBeUndefined();
    expect(turn.reply).toBe('Refused.');
  });
});
