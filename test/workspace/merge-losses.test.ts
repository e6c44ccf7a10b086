import { execSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { lostInMerge } from '../../src/git/merge-losses.ts';
import { makeRepo } from '../support/repo.ts';

const lines = (name) => Array.from({ length: 30 }, (_, index) => `${name} ${index + 1}\n`).join('');
const FILES = Object.fromEntries(
  ['both', 'edited', 'gone', 'named', 'run', 'own', 'fought'].map((name) => [name, lines(name)]),
);
const EDIT = `edit() { sed "$1" "$2" > .new && cat .new > "$2" && rm .new; }`;
const THEIRS = `edit 's/ 1$/ theirs/; s/ 10$/ clean/; / 20$/d' both; edit 's/ 5$/ clean/' edited; echo new > new
git rm -q gone fought; git mv named renamed; chmod +x run; printf '\\0theirs' > image`;
const OURS = `edit 's/ 1$/ ours/; s/ 30$/ loop/' both; edit 's/ 5$/ loop/' own; echo more >> fought; printf '\\0ours' > image`;
const RESOLVE = `edit '/^[<=>]\\{7\\}/d; /theirs/d' both`;

test('a step loses what git merged cleanly only where it takes that back', async () => {
  const repo = makeRepo(FILES);
  const sh = (script) => execSync(`${EDIT}\n${script}`, { cwd: repo.dir, env: repo.env, encoding: 'utf8' }).trim();
  sh(
    `git branch ours; ${THEIRS}; git add -A; git commit -qm theirs; git switch -q ours; ${OURS}; git add -A; git commit -qm ours`,
  );
  const conflicts = sh('git merge main > /dev/null 2>&1; git diff --name-only --diff-filter=U').split('\n');
  const merge = { tree: sh('git add -A; git write-tree'), ours: 'ours', theirs: 'main', conflicts };
  for (const [script, lost] of [
    [':', []],
    ['git rm -qf fought; git checkout main -- image', []],
    [`echo fitted >> edited; echo fitted >> new; edit 's/ 9$/ fitted/' renamed; edit 's/loop/fitted/' own`, []],
    [`edit 's/^/  /' new; git mv -f edited moved`, []],
    ['git reset -q --hard', ['both', 'edited', 'gone', 'named', 'new', 'renamed', 'run']],
    ['git checkout ours -- both', ['both']],
    ['git checkout main -- both own', ['both', 'own']],
    [`edit 's/ clean/ 10/' both`, ['both']],
    [`edit '/ 19$/{p; s/19/20/;}' both`, ['both']],
    [`edit 's/ clean/ other/' edited`, ['edited']],
    ['git checkout ours -- edited gone; echo more >> edited; echo more >> gone', ['edited', 'gone']],
    ['rm new both; chmod -x run', ['both', 'new', 'run']],
  ]) {
    const step = sh(`git read-tree --reset -u ${merge.tree}; ${RESOLVE}; ${script}; git add -A; git write-tree`);
    expect((await lostInMerge(repo.dir, merge, 'ours', step)).sort(), script).toEqual(lost);
  }
});
