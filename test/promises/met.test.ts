import { describe, expect, test } from 'vitest';
import { nightLoop } from '../overnight/support/night.ts';
import { says, steps } from '../support/loop.ts';
import { commitOnMain } from './support/scenes.ts';

async function metLoop(more = {}, ...flags) {
  const loop = await nightLoop({ dod: 'grep -q fixed a', files: { a: 'start\n' }, ...more });
  expect((await loop.run('echo fixed >> a', ...flags)).code).toBe(0);
  expect((await loop.status()).met).toBe(true);
  return loop;
}

const LOOP_MD = '.goal-loop/x/LOOP.md';

test.each([
  ['a revert', (loop) => loop.cli('review', 'reject', '1', '--note', 'No', '--revert')],
  ['a card that is moved back', (loop) => loop.cli('board', 'move', '1', 'todo')],
  [
    'a new criterion',
    (loop) => loop.write({ [LOOP_MD]: loop.read(LOOP_MD).replace('- `grep', '- `test -f b`\n- `grep') }),
  ],
  ['a commit', (loop) => loop.onBranch(() => loop.git('commit', '--allow-empty', '-m', 'Mine'))],
])('%s takes the verdict back, wherever it is shown', async (_what, act) => {
  const loop = await metLoop();
  await act(loop);
  expect(await loop.status()).toMatchObject({ met: false, reason: 'dod' });
  for (const command of ['status', 'report']) expect((await loop.cli(command)).stdout).not.toContain('Done passes');
  expect((await loop.cli('finish')).stdout).toContain('The goal is not met on this branch');
});

test('a revert takes the proof from every card that its commit proved, and from no other', async () => {
  const loop = await nightLoop({ dod: 'test -f b' });
  for (const file of ['z', 'a', 'b']) await loop.cli('board', 'create', file, '--verify', `test -f ${file}`);
  await loop.run(steps('touch z', 'touch a b'));
  await loop.cli('review', 'reject', '2', '--revert');
  expect((await loop.cards()).map(({ status }) => status)).toEqual(['review', 'todo', 'todo']);
});

test('a step that reports progress does not finish a card that was sent back', async () => {
  const loop = await metLoop();
  await loop.cli('review', 'reject', '1', '--note', 'Name it');
  expect((await loop.run(`echo more >> a; ${says({ status: 'progress' })}`, '--max-cycles', '1')).code).toBe(4);
  expect((await loop.run(says({ status: 'done' }), '--max-cycles', '1')).code).toBe(0);
});

test('open cards and waiting suggestions are named when a run ends', async () => {
  const loop = await nightLoop({ cards: 2 });
  const { output } = await loop.run(
    'touch done; cd "$GOAL_LOOP_ANCHOR"; mkdir -p suggestions; echo Late > suggestions/late.md',
  );
  expect(output).toMatch(/Goal met[\s\S]*Card 2 is still open: Part 2[\s\S]*suggestions\/late\.md/);
});

describe('when the starting branch has moved', () => {
  const parents = (loop) => loop.git('log', '-1', '--format=%P', 'goal-loop/x').split(' ');

  test('status, report and finish say so, and that the merge conflicts', async () => {
    const loop = await metLoop();
    commitOnMain(loop, { a: 'theirs\n' });
    expect((await loop.status()).start_moved).toEqual({ branch: 'main', commits: 1, conflicts: ['a'] });
    for (const command of ['status', 'report', 'finish'])
      expect((await loop.cli(command)).stdout).toContain(
        "main has 1 commit that the loop's branch lacks. A merge conflicts in a.",
      );
  });

  test.each([[[]], [['--worktree']]])('sync merges it, and the goal is met on the merge %j', async (flags) => {
    const loop = await metLoop({}, ...flags);
    commitOnMain(loop, { b: '' });
    expect(await loop.json('sync')).toMatchObject({ met: true, checked: true, cards: [] });
    expect(parents(loop)[1]).toBe(loop.git('rev-parse', 'main'));
    expect(await loop.status()).toMatchObject({ met: true, start_moved: null });
  });

  test('what the merge breaks becomes a card', async () => {
    const loop = await metLoop({ dod: 'grep -q fixed a && test ! -f b' });
    commitOnMain(loop, { b: '' });
    expect(await loop.json('sync')).toMatchObject({ met: false, cards: [{ id: 1 }] });
  });

  test.each([[[]], [['--workers', '2']]])('a conflict becomes a card, whose step is the merge %j', async (flags) => {
    const loop = await metLoop({ flags: ['--target', 'a'] }, ...flags);
    commitOnMain(loop, { a: 'theirs\n', 'b.test.js': '' });
    expect(await loop.json('sync')).toMatchObject({ commit: null, conflicts: ['a'], met: false, cards: [{ id: 2 }] });
    const { code, output } = await loop.run(steps('', 'true', 'printf "theirs\\nfixed\\n" > a'), ...flags);
    expect(code, output).toBe(0);
    expect(await loop.outcomes()).toEqual(['kept', 'repair', 'kept']);
    expect(parents(loop)[1]).toBe(loop.git('rev-parse', 'main'));
    expect(loop.git('diff', '--name-only', 'main', 'goal-loop/x')).toBe('a');
  });

  test('a test that the agent edits while merging is a doubt', async () => {
    const loop = await metLoop();
    commitOnMain(loop, { a: 'theirs\n', 'b.test.js': 'assert(b)\n' });
    await loop.cli('sync');
    const { code, output } = await loop.run('echo fixed > a; echo "skip()" >> b.test.js');
    expect([code, output]).toEqual([6, expect.stringContaining('While merging, the agent edited b.test.js')]);
  });

  test.each([[[]], [['--workers', '2']]])('a merge that loses their work goes back for repair %j', async (flags) => {
    const loop = await metLoop({}, ...flags);
    commitOnMain(loop, { a: 'theirs\n', 'my notes': 'mine\n' });
    await loop.cli('sync');
    const restore = `eval "$(grep '^git restore' "$BRIEF")"`;
    const { code, output } = await loop.run(
      steps('', 'git reset --hard; git clean -f; echo fixed > a', restore),
      ...flags,
    );
    expect([code, await loop.outcomes()], output).toEqual([0, ['kept', 'repair', 'kept']]);
    expect(loop.git('diff', '--name-only', 'main', 'goal-loop/x')).toBe('a');
  });

  test('a loss that the step gives a reason for is a doubt', async () => {
    const loop = await metLoop();
    commitOnMain(loop, { a: 'theirs\n', 'old.txt': 'mine\n' });
    await loop.cli('sync');
    const { code, output } = await loop.run(`echo fixed > a; rm old.txt; ${says({ tried: 'a replaces old.txt' })}`);
    expect([code, output]).toEqual([6, expect.stringMatching(/lacks changes to old\.txt.*a replaces old\.txt/)]);
  });
});
