import { expect, test } from 'vitest';
import { maskEachLine, maskSecrets } from '../../src/system/secrets.ts';
import { BROKEN_SUM, FIX_SUM, makeLoop, says, steps } from '../support/loop.ts';
import { doubtedRun } from './support.ts';

test('a long criterion is in no commit message, and is folded away in the report', async () => {
  const command = 'd=$(mktemp -d) && cp done "$d" && test -f "$d/done" && rm -r "$d" && echo the file could be copied';
  const loop = await makeLoop({}, ['--dod', command]);
  await loop.run('touch done');
  expect(loop.git('log', '-1', '--format=%B', 'goal-loop/x')).toMatch(/^Change done\n\nGoal-Loop-Project/);
  const [shown, folded] = (await loop.cli('report')).stdout.split('<details>');
  expect(shown).toMatch(/^## Get the checks green\n[\s\S]*- Change done \(\w{7}\)[\s\S]*- \[x\] Criterion 1/);
  expect([shown.includes('mktemp'), folded.includes(command)]).toEqual([false, true]);
});

test.each([
  ['before its card is finished', ''],
  ['after', FIX_SUM],
])('a test that is deleted %s proves nothing', async (_, script) => {
  const other = { 'other.test.js': "import test from 'node:test';\ntest('other', () => {});\n" };
  const loop = await makeLoop({ ...BROKEN_SUM, ...other });
  await loop.run(script, '--max-cycles', '1');
  loop.onBranch(() => {
    loop.git('rm', '-q', 'sum.test.js');
    loop.git('commit', '-qm', 'Drop the test');
  });
  await loop.run('');
  expect(await loop.json('review')).toMatchObject([{ proven: false, proof: 'its test was removed or renamed' }]);
  expect((await loop.cli('report')).stdout).not.toContain('no longer fails');
});

test('a new test that the person has removed since is no proof', async () => {
  const loop = await makeLoop(BROKEN_SUM, [
    '--dod',
    'goal-loop board drained',
    '--tests',
    'node --test',
    '--discovery',
    'none',
  ]);
  await loop.cli('board', 'create', 'Add', '--status', 'todo');
  await loop.run(steps(`${FIX_SUM}; sed s/adds/again/ sum.test.js > new.test.js; ${says({ summary: 'Add up' })}`));
  expect((await loop.cli('report')).stdout).toContain('Add (card 1): new test `again` in `new.test.js`');
  loop.onBranch(() => {
    loop.git('rm', '-q', 'new.test.js');
    loop.git('commit', '-qm', 'Drop the test');
  });
  expect(await loop.json('review')).toMatchObject([{ proven: false, tests: [] }]);
});

test('a doubted card that was sent back leaves the queue, and an approval cannot erase its note', async () => {
  const loop = await doubtedRun();
  const [{ id }] = await loop.json('review');
  await loop.cli('review', 'reject', `${id}`, '--note', 'Handle them');
  expect([await loop.json('review'), (await loop.cli('review', 'approve', `${id}`)).code]).toEqual([[], 2]);
  expect((await loop.cli('report')).stdout).toContain('sent back ("Handle them")');
});

test('masking keeps the code between two PEM strings, and each line of a key in its place', () => {
  const [begin, end] = ['BEGIN', 'END'].map((word) => `-----${word} PRIVATE KEY-----`);
  const code = `const from = '${begin}';\nconst key = read(file);\nconst to = '${end}';`;
  expect(maskSecrets(code)).toBe(code);
  expect(maskSecrets(`f('${begin}');\nf('${'Ab1'.repeat(20)}');\nf('${end}');`)).not.toContain('Ab1');
  expect(maskEachLine(['a', begin, 'Ab1'.repeat(20), end, 'b'])).toEqual([
    'a',
    '[masked]',
    '[masked]',
    '[masked]',
    'b',
  ]);
});
