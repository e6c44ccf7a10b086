import { expect, test } from 'vitest';
import { drive, makeLoop, says, steps } from '../support/loop.ts';
import { makeRepo } from '../support/repo.ts';
import { adds, GREEN } from './support.ts';

const CARDS = [
  { key: 'c', title: 'Add c', after: ['b'] },
  { key: 'b', title: 'Add b', body: 'It is two.' },
];
const PLAN = { criteria: ['node -e "require(\'./b\')"'], cards: CARDS };
const commands = async (loop) => (await loop.status()).dod.map(({ command }) => command);

test('the person sees plan and criteria with their output, asks for a change, and accepts the next', async () => {
  const loop = await makeLoop(GREEN, []);
  const script = steps(says(PLAN), says({ ...PLAN, cards: [CARDS[1]] }), adds('b'));
  const first = await loop.run(script);
  expect(first.code).toBe(2);
  expect(first.stdout).toMatch(
    /1\. Add b.*\n +It is two\.\n2\. Add c.*after b[\s\S]*Cannot find module[\s\S]*board drained/,
  );
  expect(await loop.cards()).toEqual([]);

  await loop.cli('suggest', 'Leave c out');
  expect((await loop.run(script, '--yes')).code).toBe(0);
  expect(loop.brief(2)).toMatch(/Leave c out[\s\S]*Add c/);
  expect(loop.brief(3)).not.toContain('Leave c out');
  expect(await loop.cards()).toMatchObject([{ title: 'Add b', status: 'review' }]);
  expect(await commands(loop)).toEqual(['npm test', PLAN.criteria[0], 'goal-loop board drained']);
});

test.each([
  [[{ key: 'a', title: 'A', after: ['z'] }], 'names z'],
  [
    [
      { key: 'a', title: 'A', after: ['b'] },
      { key: 'b', title: 'B', after: ['a'] },
    ],
    'circle: a → b → a',
  ],
  [[{ title: 'A' }, { body: 'No title' }], "1 of the report's 2 cards"],
  [Array.from({ length: 201 }, (_, n) => `Card ${n}`), 'at most 200'],
])('a plan that cannot be taken whole goes back to the agent (%#)', async (cards, problem) => {
  const loop = await makeLoop(GREEN, []);
  expect((await loop.run(says({ ...PLAN, cards }), '--yes')).code).toBe(2);
  expect(loop.brief(2)).toContain(problem);
});

test('a proof that passes already, or that cards share, hands no card off', async () => {
  const loop = await makeLoop(GREEN, []);
  const cards = ['true', 'test -f m2.js', 'test -f m2.js'].map((verify, index) => ({ title: `Card ${index}`, verify }));
  await loop.run(`if [ $CALL = 1 ]; then\n${says({ cards })}\nelse\n${adds('m$CALL')}\nfi`, '--yes');
  expect([loop.calls(), (await loop.status()).met]).toEqual([4, true]);
});

test('a spec in a file is planned even where tests happen to be red', async () => {
  const red = "require('node:test')('the old failure', () => require('assert').ok(false));";
  const loop = drive(makeRepo({ ...GREEN, 'test/old.test.js': red, 'PRD.md': '# Modules\r\n- b\r\n- c\r\n' }));
  const run = await loop.run(
    steps(says(PLAN), adds('b'), adds('c')),
    '--project',
    'x',
    '--goal-file',
    'PRD.md',
    '--yes',
  );
  expect([run.code, loop.calls()]).toEqual([0, 3]);
  expect(loop.brief(1)).toContain('# Modules\n- b\n- c');
});

test('a correction of its own criterion waits for revise, and nothing is spent meanwhile', async () => {
  const loop = await makeLoop(GREEN, []);
  await loop.cli('next');
  await loop.cli('done', '--criterion', 'test -f bb.js');
  expect((await loop.cli('next', '--yes')).stdout).toContain('replaces');
  loop.write({ 'b.js': '' });
  expect(await loop.json('done', '--criterion', 'test -f b.js')).toMatchObject({
    state: 'waiting',
    message: expect.stringContaining('revise'),
  });
  expect(await loop.status()).toMatchObject({
    met: false,
    held: ['- criterion: test -f bb.js', '+ criterion: test -f b.js'],
  });
  await loop.cli('stop');
  await loop.cli('revise');
  expect([(await loop.run('exit 1')).code, await commands(loop)]).toEqual([0, ['npm test', 'test -f b.js']]);
});

test("an agent cannot correct the person's criterion", async () => {
  const loop = await makeLoop(GREEN, ['--dod', 'test -f b.js']);
  const run = await loop.run(says({ criteria: [{ command: 'true', replaces: 'test -f b.js' }] }), '--max-cycles', '1');
  expect([run.stdout, (await loop.status()).held]).toEqual([expect.stringContaining('was not added'), []]);
});

test('done takes whole cards, and bad JSON leaves the cycle open', async () => {
  const loop = await makeLoop(GREEN, ['--dod', 'test -f b.js']);
  await loop.cli('next');
  expect(await loop.cli('done', '--card', '{"title": "B",}')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('still open'),
  });
  await loop.cli(
    'done',
    '--card',
    JSON.stringify({ title: 'B', body: 'Text', verify: 'false', key: 'b' }),
    '--report',
    '{"cards": [{"title": "C", "after": ["b", 1]}]}',
  );
  expect((await loop.cards()).slice(1)).toMatchObject([
    { title: 'B', body: expect.stringContaining('verify') },
    { title: 'C', depends_on: [2, 1] },
  ]);
});
