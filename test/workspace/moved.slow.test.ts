import { cpSync, existsSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { steps } from '../support/loop.ts';
import { until } from '../support/repo.ts';
import { filesOf, gitLoop, PAUSE } from './support.ts';

const workspacesOf = (loop) => join(loop.home, '.local/state/goal-loop');
const atPause = (loop) => until(() => existsSync(join(loop.outside, 'paused')));

async function cliIn(loop, cwd, ...args) {
  const { code, output } = await loop.start(args, { cwd }).result;
  expect(code, output).toBe(0);
  return output;
}

test('a repository that is moved after a crash saves the step, goes on, and leaves no workspace behind', async () => {
  const loop = await gitLoop();
  loop.sh(`git init -q ~/lib; git -C ~/lib commit -q --allow-empty -m Start
git -c protocol.file.allow=always submodule -q add ~/lib lib; git commit -qm Lib`);
  const runner = loop.start(['run', ...loop.agent(steps(`echo half >> a.txt; ${PAUSE}`, 'touch done'))]);
  await atPause(loop);
  runner.child.kill('SIGKILL');
  await runner.result;
  renameSync(loop.dir, loop.path('../moved'));
  expect(await cliIn(loop, '../moved', 'run', ...loop.agent('touch done'))).toContain('refs/goal-loop/x/1');
  const [folder = '', ...others] = readdirSync(workspacesOf(loop));
  expect([existsSync(join(workspacesOf(loop), folder, 'agent-1/moved')), others]).toEqual([true, []]);
  await cliIn(loop, '../moved', 'finish');
  expect([readdirSync(workspacesOf(loop)), existsSync(loop.dir)]).toEqual([[], false]);
});

describe.each([
  ['in it', []],
  ['outside it', ['--anchor-dir', '../anchor']],
])('a repository with its anchor %s', (_, flags) => {
  test('is copied while its checks run, and the copy never touches the original', async () => {
    const pauseOnce = `if test -f original && ! test -f "$HOME/../go"; then ${PAUSE}; fi`;
    const loop = await gitLoop({}, ['--verify', pauseOnce, ...flags]);
    const runner = loop.start(['run', ...loop.agent(steps('touch original done', 'touch copy done'))]);
    await atPause(loop);
    const original = () => [
      filesOf(loop.path(flags[1] ?? '.goal-loop/x')),
      loop.git('for-each-ref'),
      filesOf(join(workspacesOf(loop), own)),
    ];
    const [own = ''] = readdirSync(workspacesOf(loop));
    const before = original();
    for (const name of ['one', 'two']) cpSync(loop.dir, loop.path(`../${name}`), { recursive: true });

    expect(JSON.parse(await cliIn(loop, '../one', 'status', '--json'))).toMatchObject({ state: 'stopped' });
    await cliIn(loop, '../one', 'stop');
    await cliIn(loop, '../one', 'finish');
    if (flags.length > 0)
      expect((await loop.start(['stop', ...flags], { cwd: '../two' }).result).stderr).toContain('is a copy');
    await cliIn(loop, '../two', 'run', '--agent-cmd', 'touch copy done');
    await cliIn(loop, '../two', 'finish');
    expect(loop.git('-C', '../two', 'diff', '--name-only', 'main', 'goal-loop/x')).toBe('copy\ndone');
    expect(original()).toEqual(before);

    await loop.meanwhile(() => {});
    expect([(await runner.result).code, loop.committed()]).toEqual([0, ['done', 'original']]);
  });

  test('is moved at rest, with the folder around it', async () => {
    const loop = await gitLoop({}, flags, { name: 'work/repo' });
    await loop.once('touch first');
    renameSync(loop.path('..'), join(loop.outside, 'new'));
    await cliIn(loop, '../../new/repo', 'run', '--agent-cmd', 'test -f first && touch done');
    expect(existsSync(loop.path('..'))).toBe(false);
  });
});

test('a loop in a linked worktree follows that when it is moved, and a copy of the repository has its own', async () => {
  const loop = await gitLoop();
  await loop.cli('finish');
  loop.git('worktree', 'add', '-q', '-b', 'feature', '../linked');
  loop.hook('pre-commit', 'touch ~/hooked');
  await cliIn(loop, '../linked', 'scaffold', '--project', 'y', '--goal', 'Finish', '--dod', 'test -f done');
  cpSync(loop.dir, loop.path('../copy'), { recursive: true });
  await cliIn(loop, '../copy', 'run', '--agent-cmd', 'touch done');
  expect(loop.git('branch', '--list', 'goal-loop/y')).toBe('');
  loop.sh('rm ~/hooked; git worktree move ../linked ../moved');
  await cliIn(loop, '../moved', 'run', '--agent-cmd', 'touch done');
  expect([loop.committed('goal-loop/y'), loop.has('../home/hooked'), loop.has('../linked')]).toEqual([
    ['done'],
    true,
    false,
  ]);
});

test('a new clone in the place of a repository starts afresh, and its checks see its refs', async () => {
  const loop = await gitLoop({ '.gitignore': '*.csv\n' });
  loop.git('clone', '-q', '.', '../origin');
  await loop.once('touch first made.csv');
  loop.sh('cd ..; rm -rf repo; git clone -q origin repo; git -C repo tag v2');
  const goal = ['--project', 'x', '--goal', 'Finish', '--dod', 'test -f done && git rev-parse v2', '--max-cycles', '1'];
  expect(await cliIn(loop, '.', 'run', ...goal, '--agent-cmd', 'touch done')).toMatch(/made\.csv.*They are now in/);
  expect(loop.git('diff', '--name-only', 'main', 'goal-loop/x')).toBe('done');
});
