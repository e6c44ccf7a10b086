import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { steps } from '../support/loop.ts';
import { gitLoop, REJECTED } from '../workspace/support.ts';

test.each([
  ['the usual store', ''],
  ['a store that the person has named', 'git config --global lfs.storage ~/store'],
])('LFS files are checked as they are, and new ones reach %s', async (_, setUp) => {
  const loop = await gitLoop({}, ['--dod', 'grep -qx old old.bin && grep -qx new new.bin'], { name: 'my äpp' });
  symlinkSync(execFileSync('which', ['git-lfs'], { encoding: 'utf8' }).trim(), join(loop.bin, 'git-lfs'));
  loop.sh(`${setUp}
git lfs install; git lfs track '*.bin'; echo old > old.bin; git add -A; git commit -qm LFS`);
  loop.hook('pre-commit', 'test -f done || exit 0; echo hooked > hooked.bin; git add hooked.bin');
  const first = `echo saved > saved.bin; git add -A; git commit -qm Mine; ${REJECTED}`;
  const second = 'grep -qx old old.bin && echo new > new.bin; rm -rf .git/lfs; touch done; echo \'{"status": "done"}\'';
  const { code, output } = await loop.run(steps(first, second), '--max-cycles', '2');
  expect(code, output).toBe(0);

  loop.sh('echo later > later.bin; git add -A; git commit -qm Later');
  for (const command of [['review', 'adopt', '1'], ['sync']]) expect((await loop.cli(...command)).code).toBe(0);
  rmSync(join(loop.home, '.local'), { recursive: true });
  const contentOf = (name) => loop.git('cat-file', '--filters', `goal-loop/x:${name}.bin`);
  const names = ['old', 'new', 'saved', 'hooked', 'later'];
  expect(names.map(contentOf)).toEqual(names);
  expect(loop.git('show', 'goal-loop/x:new.bin')).toContain('oid sha256:');

  const card = (await loop.cycles()).at(-1).card;
  const reverted = await loop.cli('review', 'reject', `${card}`, '--revert', '--note', 'Not these');
  expect(reverted.code, reverted.output).toBe(0);
  expect([loop.git('ls-tree', 'goal-loop/x', 'new.bin'), loop.git('status', '-s')]).toEqual(['', '']);
});
