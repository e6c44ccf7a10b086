import { expect, test } from 'vitest';
import { makeLoop, says } from '../support/loop.ts';
import { contestedRun, dependentRun, reshapedRun } from './scenes.ts';

test('review diff has a tree of the files, and the card of each line, also after a sync', async () => {
  const repo = await reshapedRun();
  repo.write({
    'theirs.txt': 'theirs\n',
    'src/app.js': repo.read('src/app.js').replace('step(10);', 'step(10);\nextra();'),
  });
  repo.git('add', '-A');
  repo.git('commit', '-qm', 'Add theirs');
  await repo.cli('sync');
  const { stdout } = await repo.cli('review', 'diff');
  expect(stdout).toMatch(
    /^ {2}src\/\n {4}lib\/\n {6}A new\.js .*card 1\n {4}M app\.js .*cards 1, 2\n {2}D gone\.txt .*\n {2}R moved\.txt +was old\.txt/m,
  );
  expect(stdout).toMatch(/# card 1: Move.*\n-step\(2\);\n\+begin\(2\);[\s\S]*# card 2: Finish the steps\n-step\(20\);/);
  expect(stdout).not.toContain('theirs');
  const { files } = await repo.json('review', 'diff', 'src/app.js');
  expect(files.flatMap(({ lines }) => lines).flatMap(({ cards, text }) => (cards ? `${cards} ${text}` : []))).toEqual([
    '1 step(2);',
    '1 begin(2);',
    '2 step(20);',
    '2 finish();',
  ]);
  expect((await repo.cli('review', 'diff', '--stat')).stdout).not.toContain('begin(2)');
});

test('a comment on a line is one card, which a green DoD does not excuse, and whose brief has that code', async () => {
  const repo = await makeLoop({}, ['--dod', 'test -f list']);
  await repo.run('seq 101 140 > list');
  const comment = (place, note = 'Drop this one; $(touch pwned)') =>
    repo.cli('review', 'comment', place, '--note', note);
  for (const [place, words] of [
    ['list', 'FILE:LINE'],
    ['list:41', 'has 40 lines'],
    ['none:1', 'has no file none'],
  ])
    expect(await comment(place)).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
  for (const _ of [1, 2]) expect((await comment('list:20')).stdout).toContain('card 2');
  expect((await repo.status()).met).toBe(false);
  expect((await repo.cli('review', 'approve', '--proven')).stdout).toContain('No proven card waits');

  expect((await repo.run(says({ summary: 'It has to stay' }))).code).toBe(6);
  expect(repo.brief(2)).toMatch(
    /Drop this one; \$\(touch pwned\)[\s\S]*`list:20`[\s\S]*\n {2}19 \| 119\n> 20 \| 120\n/,
  );
  expect((await repo.json('review'))[0].doubts).toEqual([expect.stringContaining('It has to stay')]);
  expect((await comment('list:20')).stdout).toContain('card 3');
  await repo.cli('board', 'archive', '3');
  await repo.cli('review', 'reject', '2', '--note', 'It need not');
  expect((await repo.run('sed -i 20d list')).code).toBe(0);
});

test('a finding objects to the card that wrote its line, and the report names it once it is dismissed', async () => {
  const repo = await contestedRun();
  expect(repo.result.code).toBe(6);
  expect(await repo.status()).toMatchObject({ cycles: 4, calls: 5 });
  const waiting = (await repo.json('review')).map(({ id, waits }) => `${id} ${waits}`);
  expect(waiting).toEqual(['4 doubt', '2 objection', '1 proven', '3 proven']);
  expect((await repo.cli('review', 'show', '4')).stdout).toMatch(
    /\+admit\(anyone\);\n! card 4: The token is never checked/,
  );
  expect((await repo.json('review', 'approve', '--proven')).map(({ id }) => id)).toEqual([1, 3]);
  expect((await repo.cli('review', 'approve', '4')).stdout).toContain('Dismissed card 4');
  expect(await repo.json('review')).toMatchObject([{ id: 2, waits: 'proven' }]);
  expect((await repo.cli('report')).stdout).toMatch(
    /### Dismissed in review\n\n- The reviewer: The token is never checked, in `src\/auth.js:2`/,
  );
});

test('a revert withdraws the proof of the card that it breaks, and of no other', async () => {
  const repo = await dependentRun();
  const { resting, withdrawn } = await repo.json('review', 'reject', '1', '--note', 'No tax', '--revert');
  expect(resting).toMatchObject([{ id: 2, why: 'its code uses `tax`' }]);
  expect(withdrawn).toMatchObject([{ id: 2 }]);
  const { stdout } = await repo.cli('report');
  expect(stdout).toMatch(/Add the total \(card 2\): \*\*not proven\*\*/);
  expect(stdout).toMatch(/Add halves \(card 3\): new test .* passing now/);
});

test("the report says that a card is in progress, and leaves out the repository's own markers", async () => {
  const repo = await makeLoop({ 'old.js': '// TODO: rewrite all this\n' }, ['--dod', 'test -f done']);
  await repo.cli('board', 'create', 'Begin', '--status', 'todo');
  await repo.run(`touch begun; ${says({ status: 'progress' })}`, '--max-cycles', '1');
  await repo.cli('board', 'move', '1', 'in-progress', '--claim', 'someone');
  expect((await repo.cards()).map(({ title }) => title)).toContainEqual(expect.stringContaining('rewrite all this'));
  expect((await repo.cli('report')).stdout).toMatch(/### What is left\n\n- Begin \(card 1\): in progress\n\n/);
});
