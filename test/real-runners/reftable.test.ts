import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { nightLoop, waitsAt } from '../overnight/support/night.ts';
import { commitOnMain, sh } from '../promises/support/scenes.ts';
import { steps } from '../support/loop.ts';
import { until } from '../support/repo.ts';

async function reftableLoop(options = {}) {
  const git = process.env.REFTABLE_GIT;
  if (!git || !existsSync(git))
    throw new Error('Set REFTABLE_GIT to a git of 2.46 or later, or run: . .ci/install-lts');
  const loop = await nightLoop(options);
  rmSync(join(loop.bin, 'git'));
  symlinkSync(git, join(loop.bin, 'git'));
  loop.git('refs', 'migrate', '--ref-format=reftable');
  expect(loop.has('.git/reftable/tables.list')).toBe(true);
  return loop;
}

test("a worker's own commit on the branch is judged", async () => {
  const loop = await reftableLoop({ flags: ['--target', 'done'] });
  const cheat = 'git switch -q goal-loop/x; touch done other; git add .; git commit -qm Mine';
  expect((await loop.run(steps(cheat, 'touch done'), '--workers', '2')).code).toBe(0);
  expect([await loop.outcomes(), loop.git('diff', '--name-only', 'main', 'goal-loop/x')]).toEqual([
    ['rejected', 'kept'],
    'done',
  ]);
});

test('the branch does not move while the person has it checked out', async () => {
  const loop = await reftableLoop();
  const runner = loop.begin(`${waitsAt('turn')}; touch done`, '--workers', '2');
  await loop.reached('turn');
  loop.git('switch', '-q', 'goal-loop/x');
  loop.release('turn');
  await until(() => runner.seen.output.includes('is checked out in'));
  expect(loop.commits()).toBe(0);
  loop.git('switch', '-q', 'main');
  expect((await runner.result).code).toBe(0);
});

test('the lock of a git that died with the runner is cleared, and status follows the refs', async () => {
  const loop = await reftableLoop();
  const runner = loop.begin(waitsAt('turn'));
  await loop.reached('turn');
  runner.child.kill('SIGKILL');
  await runner.result;
  loop.write({ '.git/reftable/tables.list.lock': '' });
  expect((await loop.run('touch done')).code).toBe(0);
  expect(await loop.status()).toMatchObject({ met: true, start_moved: null });
  commitOnMain(loop, { b: '' });
  expect((await loop.status()).start_moved).toMatchObject({ commits: 1 });
});

test("the person's cherry-pick that is under way is seen", async () => {
  const loop = await reftableLoop({ files: { b: 'b\n' } });
  sh(
    loop,
    'git switch -qc up; echo up > b; git commit -qam Up; git switch -q main; echo mine > b; git commit -qam Mine; ! git cherry-pick up',
  );
  expect((await loop.run('touch done', '--no-worktree')).stderr).toContain('A git cherry-pick is under way');
});
