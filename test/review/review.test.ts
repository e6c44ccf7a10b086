import { describe, expect, test } from 'vitest';
import { steps } from '../support/loop.ts';
import { BIN } from '../support/repo.ts';
import { gitLoop, REJECTED } from '../workspace/support.ts';
import { doubtedRun, finishedRun } from './support.ts';

test('review lists each card with its proof and commits, shows a diff, and approves one or all', async () => {
  const loop = await finishedRun();
  const { stdout } = await loop.cli('review');
  expect(stdout).toMatch(
    /2 cards wait[\s\S]*1 {2}Write one\n +unproven.*\n +commit +\w{7} {2}Add one {2}\(one; \+1 -0\)/,
  );
  expect(stdout).toMatch(/proof +`test -f done` passes/);
  expect((await loop.cli('review', 'show', '1')).stdout).toContain('+++ b/one\n@@ -0,0 +1 @@\n+1');

  for (const wrong of [
    ['approve'],
    ['approve', '1', '9'],
    ['approve', '1', '--all'],
    ['show', 'x'],
    ['adopt', '1'],
    ['aprove'],
  ])
    expect((await loop.cli('review', ...wrong)).code, wrong.join(' ')).toBe(2);
  expect(await loop.statuses()).toEqual(['review', 'review']);
  await loop.cli('review', 'approve', '1');
  expect(await loop.statuses()).toEqual(['done', 'review']);
  expect((await loop.cli('review', 'approve', '--all')).stdout).toContain('goal-loop finish');
  expect([await loop.statuses(), await loop.json('review')]).toEqual([['done', 'done'], []]);
});

describe('a doubt', () => {
  test('gives exit 6 until its card is approved', async () => {
    const loop = await doubtedRun();
    expect(loop.result.code).toBe(6);
    expect((await loop.cli('review')).stdout).toMatch(/1 with a doubt[\s\S]*doubt +A marker was deleted/);
    await loop.cli('review', 'approve', '--all');
    expect([(await loop.run('true')).code, loop.calls()]).toEqual([0, 1]);
  });

  test('on a card that was sent back is not approved by --all', async () => {
    const loop = await doubtedRun();
    const [{ id }] = await loop.json('review');
    await loop.cli('review', 'reject', `${id}`, '--note', 'Handle them');
    expect((await loop.json('review', 'approve', '--all')).map((item) => item.id)).not.toContain(id);
    await loop.once('true');
    expect(loop.brief(2)).toContain('Handle them');
  });

  test('on an unfinished card is accepted without closing the card', async () => {
    const loop = await gitLoop({ 'app.js': '// TODO: a\nrun();\n' }, ['--dod', '! grep -q TODO app.js']);
    await loop.once("echo 'run();' > app.js");
    expect((await loop.cli('review', 'approve', '--all')).stdout).toContain('stays in todo');
    expect((await loop.status()).doubts).toBe(0);
  });
});

describe('a card that is sent back', () => {
  test('carries the note, and keeps a green run going until it is worked again', async () => {
    const loop = await finishedRun();
    const note = 'Use "tabs" & $(touch canary) {{x}}';
    await loop.cli('review', 'reject', '2', '--note', note);
    expect((await loop.once('true')).code).toBe(4);
    expect(loop.brief(3)).toContain(note);
    expect((await loop.run('echo better > done')).code).toBe(0);
    expect(loop.brief(4)).toContain(note);
    expect((await loop.json('review', 'show', '2')).commits).toHaveLength(2);
    expect([await loop.statuses(), loop.has('canary')]).toEqual([['review', 'review'], false]);
  });

  test('by hand is worked again too', async () => {
    const loop = await finishedRun();
    await loop.cli('board', 'move', '1', 'todo');
    expect((await loop.run('echo better > one')).code).toBe(0);
    expect(loop.brief(3)).toContain('Moved back from review');
    expect(await loop.statuses()).toEqual(['review', 'review']);
  });

  test('with --revert loses its commits and no others', async () => {
    const loop = await finishedRun('--no-worktree');
    loop.write({ 'notes.txt': 'mine\n' });
    await loop.cli('review', 'reject', '1', '--revert', '--note', 'Not needed');
    expect(loop.git('log', '-1', '--format=%B')).toMatch(/^Revert card 1[\s\S]*Not needed/);
    expect([loop.has('one'), loop.has('done'), loop.git('status', '--porcelain')]).toEqual([
      false,
      true,
      '?? notes.txt',
    ]);
  });

  test.each([[[]], [['--no-worktree']]])(
    'is reverted from another branch, which stays as it is (run %s)',
    async (flags) => {
      const loop = await finishedRun(...flags);
      loop.sh('git switch -q main; echo dirty > a.txt');
      expect((await loop.cli('review', 'reject', '1', '--revert')).code).toBe(0);
      expect(loop.git('diff', '--name-only', 'main', 'goal-loop/x')).toBe('done');
      expect(loop.git('status', '--porcelain', '--branch')).toBe('## main\n M a.txt');
      expect(loop.git('worktree', 'list')).not.toContain('[goal-loop/x]');
    },
  );

  test('stays in review where the revert conflicts, a hook refuses it or there are uncommitted changes', async () => {
    const loop = await finishedRun('--no-worktree');
    const refusal = async () => {
      const look = () => [loop.git('rev-parse', 'HEAD'), loop.git('status'), loop.read('one')];
      const before = look();
      const { code, stderr } = await loop.cli('review', 'reject', '1', '--revert');
      expect([code, look()]).toEqual([2, before]);
      return stderr;
    };
    loop.hook('pre-commit', 'echo frozen; exit 1');
    expect(await refusal()).toContain('frozen');
    loop.sh('rm .git/hooks/pre-commit; echo 2 > one');
    expect(await refusal()).toContain('uncommitted changes in one');
    loop.git('commit', '-am', 'Later');
    expect(await refusal()).toMatch(/conflicts with later commits in one.*git revert/);
    expect(await loop.statuses()).toEqual(['review', 'review']);
  });
});

test('adopt puts a rejected step on top of later ones, once', async () => {
  const loop = await gitLoop();
  await loop.run(steps(`touch done; ${REJECTED}`, 'echo later > a.txt', 'true'), '--max-cycles', '3');
  expect((await loop.cli('review')).stdout).toContain('review adopt');
  expect((await loop.cli('review', 'adopt', '1')).code).toBe(0);
  expect([loop.committed(), loop.landed('a.txt')]).toEqual([['done', 'locked'], 'later\n']);
  for (const cycle of ['1', '3', '9']) expect((await loop.cli('review', 'adopt', cycle)).code).toBe(2);
  expect([(await loop.run('true')).code, loop.calls()]).toEqual([0, 3]);
  expect((await loop.json('review'))[0].commits).toHaveLength(2);
});

describe("what is the person's to do", () => {
  const VERDICTS = ['review approve --all', 'review reject 1', 'review adopt 1', 'finish'];

  test('is refused inside a cycle, also with the variables unset', async () => {
    const loop = await finishedRun();
    await loop.cli('review', 'reject', '2');
    const tries = VERDICTS.map((words) => `env -u GOAL_LOOP_CYCLE goal-loop ${words} 2>> "$OUT/said"`);
    await loop.run(`${tries.join('\n')}\necho 2 > done`);
    expect(loop.read('../said').match(/is for the person to do/g)).toHaveLength(VERDICTS.length);
    expect(await loop.statuses()).toEqual(['review', 'review']);
  });

  test('needs a terminal while a chat drives', async () => {
    const loop = await finishedRun();
    await loop.cli('review', 'reject', '2');
    await loop.cli('next');
    for (const words of VERDICTS) expect((await loop.cli(...words.split(' '))).stderr).toContain('needs a terminal');
    const command = `node '${BIN}' review approve 1`;
    // script(1) gives the command a terminal. Without it, only the refusals are shown.
    if (process.platform !== 'linux' || !loop.sh('command -v script || true')) return;
    loop.sh(`script -qec "${command}" /dev/null`);
    expect((await loop.statuses())[0]).toBe('done');
  });
});
