import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readPlan } from '../../scaffold/plans/read.ts';
import { PROJECT_ROOT, scratch, writeFiles } from '../support/repo.ts';

const sample = (name) => readPlan(join(PROJECT_ROOT, 'test/fixtures/plans', name));
const open = ({ tasks }) => tasks.filter(({ state }) => state === 'open');
const titles = (list) => open(list).map(({ title }) => title);

function read(text, takesBareLines = false) {
  const dir = scratch();
  writeFiles(dir, { plan: text });
  return readPlan(join(dir, 'plan'), takesBareLines);
}

test.each([
  ['ralph-prd.json', "Ralph's prd.json", ['US-002', 'US-003'], 'Members are known by number', ''],
  ['ralph-PRD.md', 'a heading for each task', ['US-002', 'US-003'], 'cannot be lent again', 'Take card payments'],
  ['ralphex-plan.md', 'a heading for each task', ['2', '3'], 'Add `lend()`', 'The store is finished'],
  ['fix_plan.md', 'a checklist', ['#2', '#3'], '', 'Dates are kept in UTC'],
  ['speckit-tasks.md', 'spec-kit', ['T002', 'T003'], 'a keeper can follow a loan', 'specs/001-seeds'],
  ['kiro-tasks.md', 'Kiro', ['2', '2.1'], 'Requirements: 2.1', ''],
  ['taskmaster-tasks.json', 'Task Master', ['2', '2.2', '3'], 'Lend one twice', ''],
  ['beads-issues.jsonl', 'beads', ['seed-e1', 'seed-b7', 'seed-c2'], 'No second loan', ''],
  ['backlog-md-task.md', 'Backlog.md', ['SEED-2'], 'The loan has a date', ''],
  ['TODO.md', 'a list', [undefined, undefined], '', "No member's record is deleted"],
])('%s is read as %s', (name, format, ids, body, context) => {
  const list = sample(name);
  expect([list.format, open(list).map(({ id }) => id)]).toEqual([format, ids]);
  expect(open(list).find(({ title }) => title.startsWith('Lend a packet')).body).toContain(body);
  expect(list.context).toContain(context);
});

test.each([
  ['code and comments', '- [ ] A\n\n```\n- [ ] B\n```\n<!--\n- [ ] C\n-->', ['A']],
  ['phases only group checkboxes', '# Plan\n## Phase 1: P\n- [ ] A\n## Phase 2: Q\n- [ ] B', ['A', 'B']],
  ['a finished heading', '## Task 1: A ✅\n## Task 2: B\n**Status:** done\n## Task 3 - C', ['C']],
  ['requirements are no stories', '# P\n### FR-1: X\n### US-1: A', ['A']],
  ["Kiro's optional and begun tasks", '- [-] 1. A\n- [ ]* 2. B\n  - [ ] 2.1 C', ['A']],
  ['a list of features', '[{"description": "A", "steps": ["x"], "passes": false}]', ['A']],
  [
    'Task Master with no tags',
    '{"tasks": [{"id": 1, "title": "A", "status": "pending"}, {"id": 2, "title": "B", "status": "deferred"}]}',
    ['A'],
  ],
  ['one line of beads', '{"id": "x-1", "title": "A", "status": "open", "issue_type": "task"}', ['A']],
])('%s', (_, text, wanted) => expect(titles(read(text))).toEqual(wanted));

test.each([
  ['boxes under acceptance', '## Tasks\n- [ ] A\n## Acceptance criteria\n- [ ] B'],
  ['boxes under non-goals', '# Issue\nText.\n## Acceptance criteria\n- [ ] B\n## Non-goals\n- [ ] C'],
  ['optional and future work', '## Now\n- [ ] A\n## Future enhancements\n- [ ] B\n## Optional\n- [ ] C'],
  ['notes, which may be a feature', '## Notes API\n- [ ] A\n## Notes\n- [ ] B'],
  ['numbered headings with steps', '# P\n## Tasks\n### 1. A\n- [ ] x\n### 2. B\n- [x] y'],
  ['phases of prose', '# Plan\n## Phase 1: A\nText.\n## Phase 2: B\nText.'],
  ['phases of differing depth', '# Plan\n## Phase 1: P\n- [ ] A\n## Phase 2: Q\nBuild B.'],
  ['task tags', '<task>\n<name>A</name>\n</task>\n\n- [ ] B'],
  ['JSON of no known format', '{"name": "x", "version": 2}'],
  ['JSON with a trailing comma', '{"userStories": [{"title": "A"},]}'],
  ['YAML', 'tasks:\n  - title: A\n    done: false\n'],
  ['CSV', 'id,title\n1,A\n'],
  ['HTML', '<!doctype html>\n<p>A</p>'],
])('a plan with %s goes to the planner whole, and is refused as a backlog', (_, text) => {
  expect(read(text)).toMatchObject({ needsPlanner: true, tasks: [], context: text });
  expect(() => read(text, true)).toThrow('Give it as --plan');
});

test.each([
  ['{"userStories": [{"title": "A"}', /not valid JSON/],
  ['{"userStories": [{"title": "A"}, {"id": 2}]}', /story 2 has no `title`/],
  ['{"id":"a","title":"A","issue_type":"task"}\n{"id":', /line 2 is not valid JSON/],
  ['## Task 1: A\nDepends on: Task 2\n## Task 2: B\nDepends on Task 1', /circle: 1 → 2 → 1/],
])('%j is refused by both flags', (text, cause) => {
  for (const takesBareLines of [false, true]) expect(() => read(text, takesBareLines)).toThrow(cause);
});

test.each([
  ['# Loans\nJob 1\nJob 2\n', ['Job 1', 'Job 2']],
  ['# Loans\n## Server\n- A\n  - detail\n## Page\n* B\n## Done\n- C', ['A', 'B']],
])('%j is for the planner, though a backlog may be written so', (text, wanted) => {
  expect([read(text).needsPlanner, titles(read(text, true))]).toEqual([true, wanted]);
});

test('a folder of Backlog.md is read in the order of its board, with what is completed', () => {
  const task = (id, more = '') => `---\nid: ${id}\ntitle: T${id}\nstatus: To Do\nassignee: @me\n${more}---\nText`;
  const dir = scratch();
  writeFiles(dir, {
    'tasks/a.md': task('B-2', 'ordinal: 9\ndependencies: [task-1]\n'),
    'tasks/b.md': task('B-3', 'ordinal: 1\nparent_task_id: B-2\npriority: high\n'),
    'tasks/readme.md': '# Tasks',
    'completed/c.md': task('B-1'),
  });
  const list = readPlan(dir);
  expect(open(list)).toMatchObject([{ id: 'B-3', priority: 'high', parent: { id: 'B-2' } }, { after: ['B-1'] }]);
  expect(list.notes).toEqual([]);
});

test("Task Master's current tag is read, and the others are named", () => {
  const tag = (title) => ({ tasks: [{ id: 1, title, dependencies: [7] }] });
  const dir = scratch();
  writeFiles(dir, {
    'state.json': '{"currentTag": "next"}',
    'tasks/tasks.json': JSON.stringify({ master: tag('A'), next: tag('B') }),
  });
  const list = readPlan(dir);
  expect(titles(list)).toEqual(['B']);
  expect(list.notes).toEqual([expect.stringContaining('not master'), expect.stringContaining('1 on 7')]);
});
