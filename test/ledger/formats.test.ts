import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { makeRepo } from '../support/repo.ts';
import { ANCHORS, openScene } from './scene.ts';

test.each([1, 2, 3, 4, 5, 6])('an anchor of format %i opens whole, and its loop goes on', async (format) => {
  const repo = makeRepo({ 'keep.txt': 'keep\n', a: '', b: '' });
  cpSync(join(ANCHORS, `format-${format}`), repo.path('.goal-loop/x'), { recursive: true });
  repo.write({ '.goal-loop/.gitignore': '*\n' });
  expect(await repo.json('status')).toMatchObject({
    project: 'x',
    reason: 'max_cycles',
    cycles: 3,
    cards: { todo: 1, review: 1, done: 1 },
  });
  expect(await repo.json('review')).toMatchObject([{ id: 2, proven: true }]);

  const run = await repo.cli('run', '--agent-cmd', 'cat > ../brief; touch c');
  expect(run.code, run.output).toBe(0);
  expect(repo.read('../brief')).toMatch(
    /cycle 4[\s\S]*clearing the folder[\s\S]*touch is enough[\s\S]*Leave keep\.txt alone/,
  );
});

describe('a loop of format 1, with its store and its repository', () => {
  const MAKE_CARDS_FILE = 'name=$(echo abc | cut -c$GOAL_LOOP_CARD); echo $name > $name';
  const outcomes = async (loop) => (await loop.cycles()).map(({ cycle, outcome }) => `${cycle} ${outcome}`);
  const changes = (loop, commit) => loop.git('diff', '--name-only', `${commit}^`, commit).split('\n');

  /** Each card's file is committed once and whole, nothing else is, and the cards wait for the person. */
  async function expectFinished(loop, { code, output }) {
    expect(code, output).toBe(0);
    const added = loop.git('log', '--format=', '--name-status', 'main..goal-loop/x').split(/\n+/);
    expect(added.sort()).toEqual(['A\ta', 'A\tb', 'A\tc']);
    for (const name of ['a', 'b', 'c']) expect(loop.git('show', `goal-loop/x:${name}`)).toBe(name);
    expect(await loop.status()).toMatchObject({ reason: 'dod', crashed: false, kept: 3, cards: { review: 3 } });
  }

  function expectNotesUntouched(loop) {
    expect([loop.read('notes.txt'), loop.git('status', '--porcelain')]).toEqual(['mine\n', '?? notes.txt']);
  }

  // A later release may add keys.
  test.each(['finished', 'doubt', 'chat', 'crash', 'repair', 'workers'])('%s: shows what it showed', async (name) => {
    const loop = openScene(name);
    const shown = {
      status: await loop.status(),
      review: await loop.json('review'),
      log: await loop.events(),
      board: await loop.cards(),
    };
    expect(shown).toMatchObject(loop.printed);
  });

  test('finished: stays met with no call of the agent, and its cards can be approved', async () => {
    const loop = openScene('finished');
    await expectFinished(loop, await loop.run('exit 1'));
    expect(loop.calls()).toBe(0);
    await loop.cli('review', 'approve', '--all');
    expect((await loop.status()).cards).toMatchObject({ review: 0, done: 3 });
  });

  test('doubt: gives exit 6 until it is approved', async () => {
    const loop = openScene('doubt');
    expect((await loop.run('exit 1')).code).toBe(6);
    await loop.cli('review', 'approve', '--all');
    expect([(await loop.run('exit 1')).code, loop.calls()]).toEqual([0, 0]);
  });

  test('chat: done keeps the edit that was in the tree, without the file that was there before', async () => {
    const loop = openScene('chat');
    await loop.cli('done', '--summary', 'Made b');
    expect(await outcomes(loop)).toEqual(['1 kept', '2 kept']);
    expect(changes(loop, 'goal-loop/x')).toEqual(['b']);
    await loop.cli('next');
    loop.write({ c: 'c\n' });
    await expectFinished(loop, await loop.cli('done', '--summary', 'Made c'));
    expectNotesUntouched(loop);
  });

  test('chat: done knows which checks passed when the cycle opened', async () => {
    const loop = openScene('chat');
    loop.write({ b: 'BAD\n' });
    await loop.cli('done', '--summary', 'Made b');
    expect((await loop.cycles()).at(-1)).toMatchObject({
      cycle: 2,
      outcome: 'repair',
      reason: expect.stringContaining('passed before this step'),
    });
  });

  test('crash: the half-done step is saved and undone, and the run goes on', async () => {
    const loop = openScene('crash');
    await expectFinished(loop, await loop.run(MAKE_CARDS_FILE));
    expect(await outcomes(loop)).toEqual(['1 kept', '2 interrupted', '3 kept', '4 kept']);
    expect(changes(loop, 'refs/goal-loop/x/2')).toEqual(['b', 'keep.txt']);
    expect(loop.git('show', 'refs/goal-loop/x/2:keep.txt')).toBe('keep\nhalf');
    expectNotesUntouched(loop);
  });

  test('repair: the edits of both turns are saved and undone, and the run goes on', async () => {
    const loop = openScene('repair');
    await expectFinished(loop, await loop.run(MAKE_CARDS_FILE));
    expect(await outcomes(loop)).toEqual(['1 repair', '2 interrupted', '3 kept', '4 kept', '5 kept']);
    expect(changes(loop, 'refs/goal-loop/x/2')).toEqual(['a', 'draft']);
    expect(loop.git('show', 'refs/goal-loop/x/2:draft')).toBe('first\nsecond');
    expectNotesUntouched(loop);
  });

  test('workers: both half-done steps are saved, the run goes on, and no worktree is left', async () => {
    const loop = openScene('workers');
    await expectFinished(loop, await loop.run(MAKE_CARDS_FILE, '--workers', '2'));
    expect((await outcomes(loop)).sort()).toEqual(['1 kept', '2 interrupted', '3 interrupted', '4 kept', '5 kept']);
    expect(loop.git('show', 'refs/goal-loop/x/2:b', 'refs/goal-loop/x/3:c')).toBe('half\nhalf');
    expect(loop.git('worktree', 'list').split('\n')).toHaveLength(1);
    expect([loop.git('branch', '--show-current'), loop.git('status', '--porcelain')]).toEqual(['main', '']);
  });
});
