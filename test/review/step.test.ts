import { expect, test } from 'vitest';
import { makeLoop } from '../support/loop.ts';
import { gitLoop, printedCommand } from '../workspace/support.ts';

test('select narrows the step, verify judges it without finishing, and the objective is the subject', async () => {
  const loop = await gitLoop({ 'app/[id].js': '1\n' });
  await loop.cli('next');
  await loop.start(['select', '[id].js', '--objective', 'Count up'], { cwd: 'app' }).result;
  loop.write({ 'app/[id].js': '2\n', 'a.txt': 'stray\n' });
  const refused = await loop.cli('verify');
  expect([refused.code, refused.stdout]).toEqual([1, expect.stringContaining('a.txt, outside the selection')]);
  loop.git('checkout', 'a.txt');
  expect(await loop.json('verify')).toMatchObject({ passed: true, files: ['app/[id].js'] });
  expect([await loop.cycles(), loop.git('rev-list', '--count', 'main..')]).toEqual([[], '0']);
  await loop.cli('done');
  expect(loop.git('log', '-1', '--format=%s')).toBe('Count up');
});

test('rollback saves and undoes the step, each time under a new ref, and the cycle stays open', async () => {
  const loop = await gitLoop();
  loop.write({ 'notes.txt': 'mine\n' });
  await loop.cli('next');
  expect(await loop.json('rollback')).toEqual({ saved: null });
  loop.sh('echo first > a.txt; git add -A; git commit -qm mine');
  const { stdout } = await loop.cli('rollback');
  loop.write({ 'a.txt': 'second\n' });
  expect(await loop.json('rollback')).toEqual({ saved: 'refs/goal-loop/x/1-2' });
  expect([loop.read('a.txt'), loop.git('status', '--porcelain')]).toEqual(['a\n', '?? notes.txt']);
  loop.sh(printedCommand(stdout, 'get it back'));
  await loop.cli('done');
  expect([await loop.outcomes(), loop.git('show', 'HEAD:a.txt')]).toEqual([['kept'], 'first']);
});

test('a rollback during a repair leaves the files of the person and lets the cycle go on', async () => {
  const loop = await gitLoop({}, ['--verify', 'test ! -f broken']);
  await loop.cli('next');
  loop.write({ broken: '' });
  await loop.cli('done');
  await loop.cli('rollback');
  loop.write({ done: '' });
  await loop.cli('done');
  expect([await loop.outcomes(), loop.committed()]).toEqual([['repair', 'kept'], ['done']]);
});

test('all three need an open cycle, and select a path inside the project', async () => {
  const loop = await gitLoop();
  for (const words of [['select', 'a.txt'], ['verify'], ['rollback']])
    expect(await loop.cli(...words)).toMatchObject({ code: 2, stderr: expect.stringContaining('No cycle is open') });
  await loop.cli('next');
  expect((await loop.cli('select', '../elsewhere')).stderr).toContain('is outside');
});

test("the runner's agent may use them too", async () => {
  const loop = await gitLoop();
  const script = 'goal-loop select done; echo 1 > a.txt; goal-loop verify || goal-loop rollback; touch done';
  expect([(await loop.once(script, '--worktree')).code, loop.committed()]).toEqual([0, ['done']]);
});

test("what the agent's own verify saw is no part of the verdict", async () => {
  const loop = await makeLoop({}, ['--dod', 'test -f done', '--verify', 'test -n "$LENIENT" || test ! -f done']);
  await loop.run('touch done; LENIENT=1 goal-loop verify && touch "$OUT/passed"', '--max-cycles', '1');
  expect(loop.has('../passed')).toBe(true);
  expect(await loop.cycles()).toMatchObject([{ outcome: 'repair', reason: expect.stringContaining('verify') }]);
});
