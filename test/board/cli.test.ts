import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { makeRepo, until } from '../support/repo.ts';
import { activity, cardText, GOLDEN, goldenBoard, read } from './support.ts';

const golden = (path) => JSON.parse(read(join(GOLDEN, path)));
const ids = (cards) => cards.map(({ id }) => id);
const sixteen = Array.from({ length: 16 }, (_, at) => at + 1);

describe("on kanban-md's own boards", () => {
  test.each([
    ['list.json', []],
    ['list-archived.json', ['--archived']],
  ])('list prints %s, key for key', async (file, flags) => {
    const { repo, json } = goldenBoard('lived-in');
    const printed = JSON.stringify(await json('list', ...flags)).replaceAll(`${repo.dir}/`, '');
    expect(printed).toBe(JSON.stringify(golden(`lived-in/${file}`)));
  });

  test('the summary is the same', async () => {
    const undated = (summary) => JSON.stringify(summary).replace(/"overdue":\d+/g, '');
    expect(undated(await goldenBoard('lived-in').json())).toBe(undated(golden('lived-in/board.json')));
  });

  test('cards are picked in the same order', async () => {
    const { json } = goldenBoard('pick-order');
    const pick = () => json('pick', '--claim', 'x', '--status', 'todo');
    for (const id of golden('pick-order/expected-order.json')) expect((await pick()).id).toBe(id);
    expect((await pick()).code).toBe('NOTHING_TO_PICK');
  });

  test('list filters, sorts and groups', async () => {
    const { json } = goldenBoard('lived-in');
    expect(ids(await json('list', '--status', 'review,in-progress', '--blocked'))).toEqual([14]);
    expect(ids(await json('list', '--sort', 'priority', '-r', '-n', '1'))).toEqual([8]);
    expect(ids(await json('ls', '-s', 'CHARITY'))).toEqual([14]);
    const { groups } = await json('list', '--group-by', 'class');
    expect(groups.map(({ key, total }) => ({ class: key, count: total }))).toEqual(
      golden('lived-in/board.json').classes,
    );
  });

  test.each([
    ['show 99', 'TASK_NOT_FOUND', { id: 99 }],
    ['show x', 'INVALID_TASK_ID', { input: 'x' }],
    ['move 8 done', 'TASK_CLAIMED', { id: 8, claimed_by: 'quick-newt' }],
    ['move 1 review', 'CLAIM_REQUIRED', { status: 'review' }],
    ['move 1 --prev', 'BOUNDARY_ERROR', { id: 1, status: 'backlog', direction: 'first' }],
    ['create a --status nowhere', 'INVALID_STATUS', { status: 'nowhere' }],
    ['create a --class expedite', 'CLASS_WIP_EXCEEDED', { class: 'expedite', limit: 1, current: 1 }],
    ['create a --depends-on 99', 'DEPENDENCY_NOT_FOUND', { id: 99 }],
    ['edit 1 --parent 1', 'SELF_REFERENCE', { id: 1 }],
    ['edit 1 --due soon', 'INVALID_DATE', { field: 'due', input: 'soon' }],
    ['edit 1 --block a --unblock', 'STATUS_CONFLICT', {}],
    ['edit 19 --verify true', 'INVALID_INPUT', {}],
    ['edit 1', 'NO_CHANGES', {}],
    ['list --nonsense', 'INTERNAL_ERROR', {}],
    ['lsit', 'INTERNAL_ERROR', {}],
  ])('`%s` answers %s and changes nothing', async (line, code, details) => {
    const { board, cli } = goldenBoard('lived-in');
    const before = board.list();
    const result = await cli(...line.split(' '), '--json');
    expect({ details: {}, ...JSON.parse(result.stdout) }).toMatchObject({ code, details });
    expect(result.code).toBe(code === 'INTERNAL_ERROR' ? 2 : 1);
    expect(board.list()).toEqual(before);
  });
});

test('a card goes from create to archive, logged as kanban-md logs it', async () => {
  const { board, json } = goldenBoard();
  const created = await json('create', '$(a): b', '--tags', 'x,"y, z"', '--due', '2020-01-01', '--verify', 'npm test');
  expect(created).toMatchObject({ title: '$(a): b', tags: ['x', 'y, z'], body: expect.stringContaining('npm test') });
  expect((await json()).statuses[0]).toMatchObject({ count: 1, overdue: 1 });
  const edited = await json('edit', '1', '--title', 'a', '--remove-tag', 'x', '--clear-due', '-t', '-a', 'Note');
  expect(edited).toMatchObject({
    tags: ['y, z'],
    body: expect.stringMatching(/\n\n\[\[[\d-]{10}\]\] \w{3} \d\d:\d\d\nNote\n$/),
  });
  expect(edited).not.toHaveProperty('due');
  expect(await json('move', '1', '--next')).toMatchObject({ status: 'todo', changed: true });
  expect(await json('move', '1', 'todo')).toMatchObject({ changed: false });
  await json('pick', '--claim', 'me', '--move', 'in-progress');
  await json('handoff', '1', '--claim', 'me', '--block', 'why', '--release');
  expect(await json('archive', '1,2')).toMatchObject([{ ok: true }, { id: 2, ok: false, code: 'TASK_NOT_FOUND' }]);
  expect(activity(board)).toEqual([
    'create 1 $(a): b',
    'edit 1 a',
    'move 1 backlog -> todo',
    'claim 1 me',
    'move 1 todo -> in-progress',
    'move 1 in-progress -> review',
    'handoff 1 a',
    'block 1 why',
    'release 1 a',
    'move 1 review -> archived',
  ]);
});

test('a pick into a full column claims nothing', async () => {
  const { repo, board, json } = goldenBoard();
  repo.write({ 'kanban/config.yml': `${repo.read('kanban/config.yml')}wip_limits: {review: 1}\n` });
  for (const status of ['review', 'todo']) board.create({ title: 'a', status });
  expect((await json('pick', '--claim', 'me', '--status', 'todo', '--move', 'review')).code).toBe('WIP_LIMIT_EXCEEDED');
  expect(board.get(2)).not.toHaveProperty('claimed_by');
});

test('16 processes at once create 16 cards, pick 16 different ones and lose no note', async () => {
  const { board, json } = goldenBoard();
  const atOnce = async (args) => ids(await Promise.all(sixteen.map((n) => json(...args(n))))).sort((a, b) => a - b);
  expect(await atOnce(() => ['create', 'Same title'])).toEqual(sixteen);
  expect(await atOnce((n) => ['pick', '--claim', `worker-${n}`])).toEqual(sixteen);
  await atOnce((n) => ['edit', '1', '--release', '-a', String(n)]);
  expect(board.get(1).body.trim().split('\n\n').sort()).toEqual(sixteen.map(String).sort());
});

test('a broken card is named, holds back what depends on it, and keeps the board from being drained', async () => {
  const { repo, cli, json } = goldenBoard();
  expect((await cli('drained')).code).toBe(0);
  repo.write({ 'kanban/tasks/001-a.md': cardText(1, 'due: soon\n') });
  expect(await cli('list', '--json')).toMatchObject({ code: 0, stderr: expect.stringContaining('001-a.md: line 5') });
  expect(await cli('drained')).toMatchObject({ code: 1, stdout: expect.stringContaining('001-a.md') });
  repo.write({ 'kanban/tasks/002-a.md': cardText(2, 'depends_on: [1]\n') });
  expect((await json('pick', '--claim', 'me')).code).toBe('NOTHING_TO_PICK');
  expect(ids((await json('drained')).left)).toEqual([2]);
});

test('the shared options work on either side of the subcommand, and times are written in the local offset', async () => {
  const { repo } = goldenBoard();
  const { stdout } = await repo.start(['board', '--json', 'create', 'a', '--dir', 'kanban'], {
    env: { TZ: 'Asia/Kolkata' },
  }).result;
  const { created } = JSON.parse(stdout);
  expect(created).toMatch(/\+05:30$/);
  expect(Math.abs(Date.parse(created) - Date.now())).toBeLessThan(600_000);
});

test('--watch draws again when a card is added', async () => {
  const { repo, board } = goldenBoard();
  const { seen } = repo.start(['board', '--watch', '--dir', 'kanban']);
  await until(() => seen.stdout.includes('backlog (0)'));
  board.create({ title: 'New' });
  await until(() => seen.stdout.includes('backlog (1)'));
  expect(seen.stdout).toContain('#1 New');
});

test('a folder with no board is refused and not made', async () => {
  const repo = makeRepo({}, { git: false });
  const result = await repo.cli('board', 'create', 'a', '--dir', 'nowhere');
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining('There is no board') });
  expect(repo.has('nowhere')).toBe(false);
});

test("no output for people passes on a card's control characters", async () => {
  const { board, cli } = goldenBoard();
  board.create({ title: '\x07a\x1b[2Jb', tags: ['\x1b[31m'], body: '\x1b]0;x\x07' });
  for (const args of [[], ['list'], ['list', '--compact'], ['show', '1']]) {
    const { stdout } = await cli(...args);
    expect(stdout).toContain('ab');
    expect(stdout).not.toMatch(/[^\P{Cc}\n]/u);
  }
});
