import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { says, steps } from '../support/loop.ts';
import { until, writeFiles } from '../support/repo.ts';
import { gitLoop } from './support.ts';

describe('commit hooks that fail, reformat or are strict', () => {
  test('a pre-commit hook that fails sends its words back, with the work in place', async () => {
    const loop = await gitLoop();
    loop.hook('pre-commit', 'grep -q tidy done || { echo "fatal: unable to accept an untidy file"; exit 128; }');
    expect((await loop.run(steps('echo messy > done', 'echo tidy >> done'))).code).toBe(0);
    expect(await loop.outcomes()).toEqual(['repair', 'kept']);
    expect(loop.brief(2)).toContain('unable to accept an untidy file');
    expect(loop.git('show', 'goal-loop/x:done')).toBe('messy\ntidy');
  });

  test('a hook that always fails leaves nothing in review, the work saved and its words on the card', async () => {
    const loop = await gitLoop();
    loop.hook('pre-commit', 'echo "licence header missing"; exit 1');
    expect((await loop.run('echo work > done', '--max-cycles', '3')).code).toBe(4);
    expect(await loop.outcomes()).toEqual(['repair', 'repair', 'rejected']);
    expect(await loop.json('review')).toEqual([]);
    expect(loop.git('show', 'refs/goal-loop/x/3:done')).toBe('work');
    expect((await loop.cli('board', 'show', '1')).stdout).toContain('licence header missing');
  });

  test.each([
    ['fails once', 'grep -q WORK done || { echo WORK > done; exit 1; }'],
    ['stages it', 'echo WORK > done; git add done'],
    ['leaves it unstaged', 'echo WORK > done'],
  ])('a hook that reformats and %s costs no cycle', async (_, script) => {
    const loop = await gitLoop();
    loop.hook('pre-commit', script);
    expect((await loop.once('echo work > done')).code).toBe(0);
    expect(loop.git('show', 'goal-loop/x:done')).toBe('WORK');
    expect([loop.git('rev-list', '--count', 'main..goal-loop/x'), loop.git('status', '--porcelain')]).toEqual([
      '1',
      '',
    ]);
  });

  test('a commit-msg hook that wants Conventional Commits gets them', async () => {
    const loop = await gitLoop();
    loop.hook('commit-msg', 'head -1 "$1" | grep -q "^fix: [a-z]"');
    await loop.once(`touch done; ${says({ summary: 'Add the file.' })}`);
    expect(loop.git('log', '-1', '--format=%s', 'goal-loop/x')).toBe('fix: add the file');
  });

  test('a stricter commit-msg hook is met through the next report', async () => {
    const loop = await gitLoop();
    loop.hook('commit-msg', 'grep -q "^ABC-[0-9]" "$1" || { echo "Start with a ticket: ABC-1"; exit 1; }');
    await loop.run(steps('touch done', says({ summary: 'ABC-7 Add the file' })));
    expect(loop.brief(2)).toContain('Start with a ticket');
    expect(loop.git('log', '-1', '--format=%s', 'goal-loop/x')).toBe('ABC-7 Add the file');
  });
});

describe('a commit hook', () => {
  test('has what it changed judged again', async () => {
    const loop = await gitLoop();
    loop.hook('pre-commit', 'echo hook > locked; git add locked');
    await loop.once('touch done');
    expect([await loop.outcomes(), loop.git('rev-list', '--count', 'main..goal-loop/x')]).toEqual([['rejected'], '0']);
  });

  test("that runs git add -A does not commit the person's files", async () => {
    const loop = await gitLoop();
    loop.write({ 'notes.txt': 'mine\n' });
    loop.hook('pre-commit', 'echo WORK > done; git add -A');
    expect((await loop.once('echo work > done', '--no-worktree')).code).toBe(0);
    expect([loop.committed(), loop.git('show', 'goal-loop/x:done')]).toEqual([['done'], 'WORK']);
    expect(loop.git('log', '-1', '--format=%B')).toContain('Goal-Loop-Cycle: 1');
    expect(loop.git('status', '--porcelain')).toBe('?? notes.txt');
  });

  test('is found through core.hooksPath, and holds an agent that commits with --no-verify', async () => {
    const loop = await gitLoop({ '.githooks/pre-commit': '#!/bin/sh\nexit 1\n' });
    loop.git('config', 'core.hooksPath', '.githooks');
    await loop.once('touch done; git add -A; git commit -qnm mine');
    expect([await loop.outcomes(), loop.git('rev-list', '--count', 'main..goal-loop/x')]).toEqual([['repair'], '0']);
  });

  test('that an install sets up in the checkout in the middle of a run is met like any other', async () => {
    const loop = await gitLoop({ '.githooks/pre-commit': '#!/bin/sh\nexit 1\n' });
    await loop.run(
      steps('echo 1 > a.txt', 'git config core.hooksPath .githooks; touch done'),
      '--max-cycles',
      '2',
      '--no-worktree',
    );
    expect(await loop.outcomes()).toEqual(['kept', 'repair']);
  });

  test('that hangs is ended', async () => {
    const loop = await gitLoop();
    loop.set('check_timeout: 2s');
    loop.hook('pre-commit', 'sleep 600');
    await loop.once('touch done');
    expect(loop.read('.goal-loop/x/attempts/001.md')).toContain('The hook timed out');
  });
});

describe('signing', () => {
  /** A stand-in for gpg that first runs the script. */
  async function signingLoop(script) {
    const loop = await gitLoop();
    writeFiles(loop.bin, {
      signer: `#!/bin/sh\ncat > /dev/null\n${script}\nprintf '\\n[GNUPG:] SIG_CREATED D\\n' >&2
echo '-----BEGIN PGP SIGNATURE-----'; echo stand-in; echo '-----END PGP SIGNATURE-----'\n`,
    });
    loop.sh('git config commit.gpgsign true; git config gpg.program signer');
    return loop;
  }

  test('signs a kept step, also one that is made again after a hook', async () => {
    const loop = await signingLoop('');
    loop.write({ 'notes.txt': 'mine\n' });
    await loop.once('echo 1 > a.txt');
    loop.hook('pre-commit', 'git add -A');
    await loop.once('touch done', '--no-worktree');
    for (const commit of ['goal-loop/x', 'goal-loop/x~'])
      expect(loop.git('cat-file', 'commit', commit)).toContain('gpgsig');
  });

  test('that fails is exit 5 before any agent is called', async () => {
    const loop = await signingLoop('exit 2');
    const { code, output } = await loop.run('touch done');
    expect([code, loop.calls(), loop.git('branch')]).toEqual([5, 0, '* main']);
    expect(output).toContain('Unlock your key');
  });

  test.each([
    ['fails', 'exit 2', false],
    ['waits for a passphrase', 'sleep 600', false],
    ['waits for a passphrase behind a hook', 'sleep 600', true],
  ])('that %s later ends the run with the step saved', async (_, script, hooked) => {
    const loop = await signingLoop(`test ! -f "$HOME/expired" || ${script}`);
    loop.set('check_timeout: 3s');
    if (hooked) loop.hook('pre-commit', 'true');
    const { code, output } = await loop.run('echo work > done; touch "$HOME/expired"');
    expect([code, loop.calls()]).toEqual([5, 1]);
    expect(output).toContain('cannot sign');
    expect(loop.git('show', 'refs/goal-loop/x/1:done')).toBe('work');
  });

  test('that hangs does not hold up a stop', async () => {
    const loop = await signingLoop('test ! -f done || { touch "$HOME/asking"; sleep 600; }');
    const running = loop.run('touch done');
    await until(() => existsSync(join(loop.home, 'asking')));
    loop.write({ STOP: '' });
    expect((await running).code).toBe(3);
    expect(await loop.outcomes()).toEqual(['interrupted']);
  });
});
