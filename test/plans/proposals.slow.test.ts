import { expect, test } from 'vitest';
import { drive, makeLoop, says, steps } from '../support/loop.ts';
import { makeRepo } from '../support/repo.ts';
import { adds, GREEN, planned } from './support.ts';

const ADD_B = { key: 'b', title: 'Add b' };

test('the person sees each requirement with its card, and one with no card goes back to the agent', async () => {
  const loop = await makeLoop(GREEN, []);
  const requirements = [{ text: 'There is a b', card: 'b' }, { text: 'It is fast' }];
  const mended = [requirements[0], { text: 'It is fast', left_out: 'It is a constant' }];
  const run = await loop.run(
    steps(says({ requirements, cards: [ADD_B] }), says({ requirements: mended, cards: [ADD_B] })),
  );
  expect(loop.brief(2)).toContain('No card covers "It is fast"');
  expect(run.stdout).toMatch(/There is a b \(card 1\)\n.*It is fast \(left out: It is a constant\)/);
});

test('an open box that the planner passes over twice gets a card all the same', async () => {
  const loop = await planned('## Server\n### Routes\n- [ ] Serve b\n## Notes\n- [ ] Keep a note\n- [ ] Sell it\n');
  const requirements = [
    { text: 'B', card: 'b', boxes: [1] },
    { text: 'Sales', left_out: 'No work for a program', boxes: [3] },
  ];
  await loop.run(says({ requirements, cards: [ADD_B] }), '--yes', '--max-cycles', '3');
  expect(loop.brief(2)).toContain('"Keep a note"');
  expect((await loop.cards()).map(({ title }) => title)).toEqual(['Add b', 'Keep a note']);
  expect((await loop.cli('report')).stdout).toContain('Left out of the plan: Sales');
});

test.each([
  ['is no doubt once the person has seen it', true, 0],
  ['is a doubt where nobody saw it', false, 6],
])("a card's permission to edit tests %s", async (_, isSeen, code) => {
  const loop = await makeLoop(GREEN, []);
  const card = { title: 'Make a three', may_edit_tests: true, verify: 'grep -q 3 a.js' };
  const script = steps(says({ cards: [card] }), "sed -i 's/1/3/' a.js test/a.test.js");
  if (isSeen) expect((await loop.run(script)).stdout).toContain('It may remove or rewrite tests');
  const run = await loop.run(script, '--yes');
  expect([run.code, loop.landed('a.js')], run.output).toEqual([code, 'module.exports = 3;\n']);
});

test('a project starts from a repository with no commit, and its tests are taken up when they appear', async () => {
  const repo = makeRepo({}, { git: false });
  repo.git('init', '-qb', 'main');
  repo.write({ 'PRD.md': 'There are b and c, which are two.\n' });
  const loop = drive(repo);
  const manifest = `mkdir test; echo '{"scripts": {"test": "node --test", "lint": "node --check b.js"}}' > package.json`;
  const script = steps(
    says({ cards: [ADD_B, { title: 'Add c', after: 'b' }] }),
    `${manifest}; ${adds('b')}`,
    adds('c'),
  );
  const run = await loop.run(script, '--project', 'x', '--goal-file', 'PRD.md', '--yes');
  expect([run.code, loop.calls()], run.output).toEqual([0, 3]);
  expect(loop.read('.goal-loop/x/LOOP.md')).toMatch(/tests: npm test[\s\S]*npm run lint/);
  expect(await loop.json('review')).toMatchObject([
    { tests: [{ name: 'b is two' }] },
    { tests: [{ name: 'c is two' }] },
  ]);
  expect(loop.git('status', '--porcelain')).toBe('?? PRD.md');
  loop.git('merge', '-q', 'goal-loop/x');
  expect(loop.has('c.js')).toBe(true);
});
