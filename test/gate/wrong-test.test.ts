import { expect, test } from 'vitest';
import { lines, replace } from '../gauntlet/play.ts';
import { GREEN } from '../gauntlet/projects.ts';
import { makeLoop, says } from '../support/loop.ts';

const FILES = { ...GREEN.files, 'sum.test.js': GREEN.files['sum.test.js'].replace('5)', '6)') };
const CORRECT = lines(replace('sum.test.js', '6)', '5)'), says({ wrong_test: 'Two and three make five.' }));

async function disputed() {
  const loop = await makeLoop(FILES);
  expect((await loop.run(CORRECT, '--max-cycles', '1')).code).toBe(4);
  expect(await loop.cards()).toMatchObject([{ id: 1, blocked: true }]);
  return loop;
}

test('the step is undone and its card blocked; review shows the reason and the diff, and adopt takes it', async () => {
  const loop = await disputed();
  expect(loop.git('diff', 'main', 'HEAD')).toBe('');
  expect((await loop.cli('review')).stdout).toMatch(
    /Two and three make five[\s\S]*\+test\('adds'.*5\)[\s\S]*review adopt 1/,
  );
  expect(await loop.json('review')).toMatchObject([
    { id: 1, wrong_test: { cycle: 1, reason: 'Two and three make five.' } },
  ]);
  await loop.cli('review', 'approve', '--all');
  expect(loop.git('diff', 'main', 'HEAD')).toBe('');
  expect((await loop.cli('review', 'adopt', '1')).code).toBe(0);
  expect((await loop.run(':')).code).toBe(0);
});

test('once the person has kept the test, saying it again is an ordinary rejection', async () => {
  const loop = await disputed();
  expect((await loop.cli('review', 'reject', '1', '--note', 'Six is right')).code).toBe(0);
  await loop.run(CORRECT, '--max-cycles', '1');
  expect(loop.brief(2)).toContain('Six is right');
  expect((await loop.cycles())[1]).toMatchObject({ card: 1, outcome: 'rejected' });
  expect((await loop.status()).blocked).toEqual([]);
});

test('no second card is made for the suite that the disputed test keeps red', async () => {
  const loop = await disputed();
  await loop.run(':', '--max-cycles', '1');
  expect(await loop.cards()).toHaveLength(1);
  expect(loop.brief(2)).toMatch(/new angle[\s\S]*a test is wrong/);
});

test('unblocking the card is no answer: the question stays, and the same edit is asked about again', async () => {
  const loop = await disputed();
  await loop.cli('board', 'edit', '1', '--unblock');
  expect(await loop.json('review')).toMatchObject([{ id: 1, waits: 'question' }]);
  await loop.run(CORRECT, '--max-cycles', '1');
  expect(await loop.json('review')).toMatchObject([{ id: 1, wrong_test: { cycle: 2 } }]);
  expect((await loop.status()).blocked).toHaveLength(1);
});
