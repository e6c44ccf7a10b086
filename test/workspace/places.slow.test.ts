import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { steps } from '../support/loop.ts';
import { makeRepo, writeFiles } from '../support/repo.ts';
import { filesOf, gitLoop, REJECTED } from './support.ts';

const GOAL = ['--project', 'x', '--goal', 'Finish', '--dod', 'test -f done', '--max-cycles', '1'];

describe('a loop starts', () => {
  test('in a subfolder, and commits there', async () => {
    const repo = makeRepo({ 'app/file': '1\n' }, { name: 'Jürgen Müller/my app (1)' });
    const { code } = await repo.start(['run', ...GOAL, '--agent-cmd', 'touch done'], { cwd: 'app' }).result;
    expect([code, repo.git('show', '--format=', '--name-only', 'goal-loop/x')]).toEqual([0, 'app/done']);
  });

  test('in a linked worktree, and leaves the main checkout alone', async () => {
    const repo = makeRepo({ file: '1\n' });
    repo.git('worktree', 'add', '-b', 'feature', '../linked');
    const cwd = '../linked';
    expect((await repo.start(['run', ...GOAL, '--agent-cmd', 'touch done'], { cwd }).result).code).toBe(0);
    expect([repo.has('done'), repo.git('branch', '--show-current')]).toEqual([false, 'main']);
    expect((await repo.start(['finish'], { cwd }).result).stdout).toContain('You are on feature');
  });

  test('with its anchor outside the repository, and still restores after git clean', async () => {
    const repo = makeRepo({ '.gitignore': 'data\n' });
    repo.write({ data: 'mine\n' });
    const { code } = await repo.cli(
      'run',
      ...GOAL,
      '--anchor-dir',
      '../anchor',
      '--agent-cmd',
      'git clean -fdxq; touch done',
      '--no-worktree',
    );
    expect([code, repo.read('data'), repo.has('.goal-loop')]).toEqual([0, 'mine\n', false]);
    expect((await repo.cli('finish')).code).toBe(0);
    expect(repo.has('../anchor')).toBe(false);
  });

  test('only once there is a commit', async () => {
    const repo = makeRepo({ file: '1\n' }, { git: false });
    repo.git('init');
    repo.git('add', '-A');
    const { code, stderr } = await repo.cli('run', ...GOAL, '--agent-cmd', 'touch done');
    expect([code, stderr]).toEqual([2, expect.stringContaining('no commit yet')]);
  });

  test('in the checkout, not in the middle of a merge', async () => {
    const loop = await gitLoop();
    loop.sh(
      'git switch -qc side; git commit -q --allow-empty -m Side; git switch -q main; git merge --no-ff --no-commit side',
    );
    expect((await loop.run('touch done', '--no-worktree')).stderr).toContain('git merge --abort');
  });

  test('for someone who never told git their name', async () => {
    const loop = await gitLoop();
    writeFiles(loop.home, { '.gitconfig': '[user]\nuseConfigOnly = true\n' });
    expect((await loop.run(steps(REJECTED, 'touch done'))).code).toBe(0);
    expect(loop.git('log', '-1', '--format=%an', 'goal-loop/x')).toBe('goal-loop');
  });

  test('from a detached HEAD, to which finish returns', async () => {
    const loop = await gitLoop();
    loop.git('checkout', '--detach');
    expect((await loop.run('touch done', '--no-worktree')).code).toBe(0);
    await loop.cli('finish');
    expect([loop.git('branch', '--show-current'), loop.has('done')]).toEqual(['', false]);
  });

  test('from --base the first time, and later says what its branch lacks', async () => {
    const loop = await gitLoop();
    loop.sh('git tag -a v1 -m v1; git commit -q --allow-empty -m Later');
    expect((await loop.once('true', '--base', 'nope')).stderr).toContain('--base nope is not a commit');
    await loop.once('echo 1 > a.txt', '--base', 'v1');
    expect(loop.git('rev-parse', 'goal-loop/x~')).toBe(loop.git('rev-parse', 'v1^{commit}'));
    expect((await loop.once('true', '--base', 'main')).stderr).toContain('--base has no effect');
    loop.git('switch', 'main');
    expect((await loop.run('touch done')).stderr).toContain('main has 1 commit that goal-loop/x lacks');
    expect(loop.git('rev-list', '--count', 'v1..goal-loop/x')).toBe('2');
  });
});

describe('a run in a workspace', () => {
  const WHERE = 'pwd > "$OUT/where"';
  const where = (loop) => loop.read('../where').trim();

  test.each([
    ['clean', 'true'],
    ['dirty', 'echo staged > a.txt; git add a.txt; echo newer > a.txt; echo mine > notes.txt'],
  ])('leaves a %s checkout, its branch and its index byte for byte', async (_, script) => {
    const loop = await gitLoop();
    loop.sh(script);
    const look = () => [
      filesOf(loop.dir),
      ...['index', 'HEAD', 'refs/heads/main'].map((name) => readFileSync(loop.path(`.git/${name}`))),
    ];
    const before = look();
    const { code } = await loop.run(steps(`git clean -fdxq; ${REJECTED}`, `${WHERE}; touch done`));
    expect([code, loop.committed()]).toEqual([0, ['done']]);
    expect(look()).toEqual(before);
    expect(where(loop)).toContain(join(loop.home, '.local/state/goal-loop'));
  });

  test('sets up each once, leaves the branch free, and uses them again', async () => {
    const loop = await gitLoop();
    loop.set('setup: echo run >> "$HOME/set-ups"; touch installed; echo rewritten > a.txt');
    await loop.once(`${WHERE}; test -f installed && touch first`);
    expect(loop.committed()).toEqual(['first']);
    loop.sh('git switch -q goal-loop/x; git commit -q --allow-empty -m Mine');
    expect((await loop.once('true')).stderr).toContain('git switch main');
    loop.git('switch', 'main');
    expect((await loop.once('test -f installed && touch done')).code).toBe(0);
    expect([loop.read('../home/set-ups'), loop.git('log', '-1', '--format=%s', 'goal-loop/x~')]).toEqual([
      // For the agent, the checks and the last check.
      'run\n'.repeat(3),
      'Mine',
    ]);
    await loop.cli('finish');
    expect(existsSync(where(loop))).toBe(false);
  });

  test('reports a failed set-up as exit 5, makes no card, and tries it again next time', async () => {
    const loop = await gitLoop();
    loop.set('setup: test -f "$HOME/online" || { echo registry is down; exit 7; }');
    const { code, output } = await loop.run('touch done');
    expect([code, loop.calls(), await loop.cards()]).toEqual([5, 0, []]);
    expect(output).toContain('registry is down');
    writeFiles(loop.home, { online: '' });
    expect((await loop.run('touch done')).code).toBe(0);
  });

  test('makes it again when its folder, or the .git in it, has gone', async () => {
    const loop = await gitLoop();
    await loop.once(`${WHERE}; touch first`);
    rmSync(where(loop), { recursive: true });
    await loop.once('touch second');
    rmSync(join(where(loop), '.git'), { recursive: true });
    expect((await loop.once('test -f second && touch done')).code).toBe(0);
  });
});
