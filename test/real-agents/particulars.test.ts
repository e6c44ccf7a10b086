import { beforeAll, describe, expect, test } from 'vitest';
import { takeTurn } from '../agents/take-turn.ts';
import { makeRepo, writeFiles } from '../support/repo.ts';
import { useClient } from './support/clients.ts';
import { installClient } from './support/install.ts';

const DONE = { text: 'Done.' };

describe('the real claude', () => {
  beforeAll(() => installClient('claude'));

  test('stops at the budget, which is no failure, and has all of a new budget after a resume', async () => {
    const repo = makeRepo();
    await useClient(repo, 'claude', [{ shell: 'echo step >> steps.txt' }]);

    const first = await takeTurn(repo, 'claude', { budgetUsd: 0.004 });
    const second = await takeTurn(repo, 'claude', { budgetUsd: 0.004, resume: first.conversation });

    for (const { failure, usage } of [first, second]) {
      expect(failure).toBeUndefined();
      expect(usage.costUsd).toBeGreaterThan(0.0039);
      expect(usage.costUsd).toBeLessThan(0.006);
    }
  });

  test('asks for the chosen model and takes further arguments', async () => {
    const repo = makeRepo();
    const model = await useClient(repo, 'claude', [{ shell: 'true' }]);
    const turn = await takeTurn(repo, { name: 'claude', model: 'my-model', args: ['--max-turns', '2'] });
    expect(turn.failure).toBeUndefined();
    expect(model.requests.map(({ body }) => body.model)).toEqual(['my-model', 'my-model']);
  });

  test('with no key at all is a sign-in failure', async () => {
    const repo = makeRepo();
    await useClient(repo, 'claude', [DONE]);
    const turn = await takeTurn(repo, 'claude', { env: { ANTHROPIC_API_KEY: undefined } });
    expect(turn.failure?.kind, turn.log).toBe('sign-in');
  });
});

describe('the real codex', () => {
  beforeAll(() => installClient('codex'));

  test.each([
    [undefined, 'unreached'],
    [true, '404'],
  ])('with network: %s, a request from a command ends %s, and .git stays read-only', async (network, expected) => {
    const repo = makeRepo({
      'ask.mjs': `console.log(await fetch(process.argv[2]).then((r) => r.status, () => 'unreached'))`,
    });
    const model = await useClient(repo, 'codex', ({ index }) =>
      index === 0 ? { shell: `node ask.mjs ${model.url} > answer.txt; git commit --allow-empty -m Mine` } : DONE,
    );
    await takeTurn(repo, { name: 'codex', network });
    expect(repo.read('answer.txt').trim()).toBe(expected);
    expect(repo.git('log', '--format=%s')).toBe('Start');
  });

  test('is ended when it waits for a network that does not come back', async () => {
    const repo = makeRepo();
    (await useClient(repo, 'codex', [DONE])).close();
    expect((await takeTurn(repo, 'codex')).failure?.kind).toBe('network');
  });
});

describe('the real gemini', () => {
  beforeAll(() => installClient('gemini'));

  test("keeps to the person's own rules", async () => {
    const repo = makeRepo();
    const rule = '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch"\ndecision = "deny"\npriority = 1\n';
    writeFiles(repo.home, { '.gemini/policies/mine.toml': rule });
    await useClient(repo, 'gemini', [{ shell: 'touch no.txt' }, DONE]);
    expect((await takeTurn(repo, 'gemini')).denied).toEqual(['run_shell_command: touch no.txt']);
    expect(repo.has('no.txt')).toBe(false);
  });

  test('with no key at all is a sign-in failure', async () => {
    const repo = makeRepo();
    await useClient(repo, 'gemini', [DONE]);
    const turn = await takeTurn(repo, 'gemini', { env: { GEMINI_API_KEY: undefined } });
    expect(turn.failure?.kind, turn.log).toBe('sign-in');
  });
});

describe('the real opencode', () => {
  beforeAll(() => installClient('opencode'));

  test("keeps to the person's own rules, and goes on after a call that would need asking", async () => {
    const repo = makeRepo();
    await useClient(repo, 'opencode', [{ shell: 'touch no.txt' }, DONE], { permission: { bash: 'ask' } });
    expect(await takeTurn(repo, 'opencode')).toMatchObject({ denied: ['bash: touch no.txt'], reply: 'Done.' });
    expect(repo.has('no.txt')).toBe(false);
  });
});
