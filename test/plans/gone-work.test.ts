import { execSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { goneCommits } from '../../src/cycle/landing/gone-work.ts';
import { openLoop } from '../../src/loop/loop.ts';
import { makeLoop, says, steps } from '../support/loop.ts';

const EDIT = `edit() { sed "$1" "$2" > .new && cat .new > "$2" && rm .new; }`;
const DONE = says({ status: 'done' });
/** The second card rewrites the only line of the first. The third only deletes, and the fourth has no lines. */
const WORK = [
  'echo "limit = 1" >> app',
  `${EDIT}; edit 's/= 1/= 2/' app; echo "the limit" > "dö cs"`,
  `${EDIT}; edit /old/d app`,
  "printf '\\0' > image",
].map((script) => `${script}\n${DONE}`);
const SQUASH = 'git switch -q main; git merge -q --squash goal-loop/x; git commit -qm Squashed';
const COLLECT = 'git branch -qD goal-loop/x; git reflog expire --expire=now --all; git gc -q --prune=now';

async function finishedPlan() {
  const loop = await makeLoop({ app: 'old line\n1\n2\n3\nend\n' }, ['--dod', 'goal-loop board drained']);
  for (const title of ['One', 'Two', 'Three', 'Four']) await loop.cli('board', 'create', title, '--status', 'todo');
  expect((await loop.run(steps(...WORK))).code).toBe(0);
  const sh = (script) => execSync(`set -e; ${EDIT}\n${script}`, { cwd: loop.dir, env: loop.env, stdio: 'pipe' });
  return { ...loop, sh };
}

test('work counts for as long as the files have it, in whatever commits', async () => {
  const loop = await finishedPlan();
  const commits = loop.git('rev-list', '--reverse', 'main..goal-loop/x').split('\n');
  const [main, [one, two, three, four]] = [loop.git('rev-parse', 'main'), commits];
  const squash = `git merge -q --squash ${four}; git commit -qm Squashed`;
  const later = `edit 's/= 2/= 3/' app; git mv "dö cs" manual; git commit -qam Later; edit s/the/a/ manual; git commit -qam More`;
  for (const [script, gone] of [
    [':', [1, 2, 3, 4]],
    [`git reset -q --hard ${two}`, [3, 4]],
    [`git reset -q --hard ${four}; git revert -n ${two}; git commit -qm Mine`, [2]],
    [`git reset -q --hard ${four}; git revert --no-edit ${three}; git revert --no-edit HEAD`, []],
    [`git merge -q -s ours -m Ignore ${four}`, [1, 2, 3, 4]],
    [`git merge -q --no-ff -m Merge ${four}; ${later}`, []],
    [`git merge -q --no-ff -m Merge ${four}; git revert --no-edit -m 1 HEAD`, [1, 2, 3, 4]],
    [`${squash}; ${later}`, []],
    [`${squash}; git revert --no-edit HEAD`, [1, 2, 3, 4]],
    [`${squash}; ${later}; git read-tree --reset -u ${main}; git commit -qm Back`, [1, 2, 3, 4]],
    [
      `git commit -q --allow-empty -m Mine; git cherry-pick ${one} ${four}; edit s/=/is/ app; git commit -qam Is`,
      [2, 3],
    ],
    [`echo "limit = 10" >> app; git commit -qa -C ${one}`, [2, 3, 4]],
  ]) {
    loop.sh(`git checkout -q --detach ${main}; ${script}`);
    const found = await goneCommits(openLoop({ cwd: loop.dir }), 'HEAD');
    expect([...found].map((commit) => commits.indexOf(commit) + 1).sort(), script).toEqual(gone);
  }
});

test('an approved card is done again once its work is reset away, and only that card', async () => {
  const loop = await finishedPlan();
  await loop.cli('review', 'approve', '--all');
  loop.onBranch(() => loop.git('reset', '--hard', 'HEAD~'));
  expect((await loop.status()).met).toBe(false);
  const { code, output } = await loop.run(WORK[3]);
  expect([code, loop.calls(), loop.landed('image')], output).toEqual([0, 5, '\0\n']);
  expect((await loop.cards()).map(({ status }) => status)).toEqual(['done', 'done', 'done', 'review']);
});

test('squashed work is not done again after git has collected its commits', async () => {
  const loop = await finishedPlan();
  const tip = loop.git('rev-parse', 'goal-loop/x');
  loop.sh(`${SQUASH}; ${COLLECT}; ! git cat-file -e ${tip}`);
  const { code, output } = await loop.run(':');
  expect([code, loop.calls()], output).toEqual([0, 4]);
});
