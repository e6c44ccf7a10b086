import { cpSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openScene } from '../ledger/scene.ts';

async function expectGoesOn(loop, files) {
  const { code, output } = await loop.run('touch done');
  expect([code, output]).toEqual([0, expect.stringContaining('in a private copy')]);
  expect(loop.git('diff', '--name-only', 'main', 'goal-loop/x').split('\n')).toEqual(files);
  expect([loop.git('worktree', 'list').split('\n').length, loop.git('status', '-sb')]).toEqual([1, '## main']);
}

test("a released loop's worktree goes once the person's files in it are saved, and they hear where", async () => {
  const loop = openScene('worktree', 3);
  // The scene's paths have changed in length, and the old state must still pass for that of this ledger.
  const ledger = readFileSync(loop.path('.goal-loop/x/ledger.jsonl'), 'latin1');
  const cache = {
    ...JSON.parse(loop.read('.git/goal-loop/x/state.json')),
    offset: ledger.length,
    seam: ledger.slice(-200),
  };
  loop.write({ '.git/goal-loop/x/state.json': JSON.stringify(cache) });
  loop.git('commit', '-q', '--allow-empty', '-m', 'Later');
  expect(await loop.status()).toMatchObject({ workspace: 'worktree', kept: 1 });

  const { stderr } = await loop.cli('sync');
  const [, ref] = stderr.match(/to get them back: .* (refs\S+)/) ?? [];
  expect(loop.git('show', `${ref}:mine`, `${ref}:a.txt`, `${ref}:notes`)).toBe('mine\na\nedit\nnotes');
  expect(loop.read(`${stderr.match(/\.env\. They are now in (.*)\./)?.[1]}/.env`)).toBe('KEY=mine\n');
  await expectGoesOn(loop, ['done', 'one']);
});

test('a step that was killed during its replay is saved as the agent left it, and never by a copy', async () => {
  const loop = openScene('replay', 3);
  cpSync(loop.dir, loop.path('../copy'), { recursive: true });
  expect((await loop.start(['finish'], { cwd: '../copy' }).result).code).toBe(0);
  expect(loop.git('-C', '../copy', 'for-each-ref', 'refs/goal-loop')).toBe('');

  await expectGoesOn(loop, ['done']);
  expect(loop.git('show', 'refs/goal-loop/x/1:a.test.js')).toContain("form = 'new'");
  expect(loop.git('log', '--format=%s', 'refs/goal-loop/x/1')).toContain('Mine');
});
