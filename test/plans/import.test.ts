import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeRepo, PROJECT_ROOT } from '../support/repo.ts';
import { GREEN, planned } from './support.ts';

const fixture = (name) => readFileSync(join(PROJECT_ROOT, 'test/fixtures/plans', name), 'utf8');
const outline = async (loop) =>
  (await loop.cards()).map(({ id, title, depends_on = [] }) => `${id} ${title} <${depends_on}`);
const headings = (...tasks) => tasks.map((task, index) => `## Task ${index + 1}: ${task}\n`).join('\n');

test('cards have their id, priority, parent and dependencies, and the DoD is the tests and the board', async () => {
  const loop = await planned(fixture('beads-issues.jsonl'));
  expect(await loop.cards()).toMatchObject([
    { title: 'Seed library', depends_on: [2] },
    { title: 'Print overdue loans', parent: 1, depends_on: [3], priority: 'medium' },
    { title: 'Lend a packet', tags: ['key:seed-c2'], priority: 'high' },
  ]);
  expect((await loop.status()).dod.map(({ command }) => command)).toEqual(['npm test', 'goal-loop board drained']);
});

test("spec-kit's tasks go in turn, and those marked [P] side by side", async () => {
  const loop = await planned(
    '## Phase 1\n- [ ] T001 A\n- [ ] T002 [P] B\n- [ ] T003 [P] C\n## Phase 2\n- [ ] T004 [P] D\n',
  );
  expect(await outline(loop)).toEqual(['1 A <', '2 B <1', '3 C <1', '4 D <2,3']);
});

test('a task that is put in renumbers the rest, is added once, and comes before them', async () => {
  const loop = await planned(headings('A', 'C'));
  loop.write({ 'plan.txt': headings('A', 'B', 'C') });
  expect((await loop.rescaffold()).stdout).toContain('1 added');
  expect((await loop.rescaffold()).stdout).toContain('nothing changed');
  expect(await outline(loop)).toEqual(['1 A <', '2 C <1,3', '3 B <1']);
});

test('an edited task rewrites its card unless the person has edited that, and a ticked one archives it', async () => {
  const loop = await planned(headings('A', 'B', 'C'));
  await loop.cli('board', 'edit', '2', '--body', 'Mine');
  loop.write({ 'plan.txt': headings('A, better\nMore.', 'B\nMore.', 'C\n- [x] Done') });
  expect((await loop.rescaffold()).stdout).toMatch(
    /Rewritten.*card 1[\s\S]*Archived.*card 3[\s\S]*Left as they are.*card 2/,
  );
  expect(await loop.cards()).toMatchObject([{ title: 'A, better' }, { body: expect.stringMatching(/^Mine\s*$/) }]);
});

test('a box that the agent ticked closes no card', async () => {
  const loop = await planned('- [ ] A\n- [ ] B\n');
  await loop.run("printf -- '- [x] A\\n- [x] B\\n' > plan.txt", '--max-cycles', '1');
  await loop.rescaffold();
  expect(await loop.cards()).toMatchObject([{ status: 'review' }, { status: 'todo' }]);
});

test('a deleted twin of an open issue does not take its card', async () => {
  const issue = (id, status) => JSON.stringify({ id, status, title: 'A', issue_type: 'task' });
  const loop = await planned(`${issue('x-1', 'tombstone')}\n${issue('x-2', 'open')}\n`);
  expect((await loop.rescaffold()).stdout).toContain('nothing changed');
});

test('the next feature in the same file gets cards of its own', async () => {
  const prd = (title) => JSON.stringify({ userStories: [{ id: 'US-001', title, description: title, passes: false }] });
  const loop = await planned(prd('Lend'));
  await loop.run('touch b');
  loop.write({ 'plan.txt': prd('Print') });
  await loop.rescaffold();
  expect(await loop.cards()).toMatchObject([
    { title: 'Lend', status: 'review' },
    { title: 'Print', status: 'todo' },
  ]);
});

test('with no goal or project, the plan finds its loop again', async () => {
  const loop = await planned('- A\n');
  expect(await loop.json('scaffold', '--plan', 'plan.txt')).toMatchObject({ project: 'x', created: false, seeded: 0 });
});

test('a plan joins a loop that is there, with its criterion', async () => {
  const repo = makeRepo({ ...GREEN, 'p.md': '- A\n' });
  await repo.cli('scaffold', '--project', 'x', '--goal', 'Mine', '--dod', 'true');
  expect(await repo.json('scaffold', '--project', 'x', '--plan', 'p.md')).toMatchObject({
    dod: ['true', 'goal-loop board drained'],
    seeded: 1,
  });
});

test.each([
  [['--plan', 'done.md'], 'no open task'],
  [['--plan', 'none.md'], 'is not there'],
  [['--goal-file', 'none.md'], 'is not there'],
  [['--goal-file', 'done.md', '--goal', 'x'], 'not both'],
])('%j is refused, and nothing is written', async (flags, cause) => {
  const repo = makeRepo({ 'done.md': '- [x] A\n' });
  expect(await repo.cli('scaffold', ...flags)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  expect(repo.has('.goal-loop')).toBe(false);
});
