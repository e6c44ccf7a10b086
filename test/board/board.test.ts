import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Board } from '../../board-adapter/index.ts';
import { scratch, writeFiles } from '../support/repo.ts';
import { activity, cardText, GOLDEN, makeBoard, read } from './support.ts';

const FRESH_CONFIG = read(join(GOLDEN, 'fresh/kanban/config.yml'));

test('init writes the config that kanban-md does, and leaves a board that is there alone', () => {
  const dir = scratch();
  Board.init(dir, 'fresh');
  Board.init(dir, 'other');
  expect(read(join(dir, 'config.yml'))).toBe(FRESH_CONFIG);
  expect(readdirSync(dir).sort()).toEqual(['config.yml', 'tasks']);
});

test('a new card changes only the counter in config.yml, also where tasks/ is missing', () => {
  const config = `# mine\n${FRESH_CONFIG}theme: dark\n`.replaceAll('\n', '\r\n');
  const { dir } = makeBoard({ 'config.yml': config });
  rmSync(join(dir, 'tasks'), { recursive: true });
  const written = [];
  const board = new Board(dir, { onWrite: (file) => written.push(basename(file)) });
  expect(board.list().cards).toEqual([]);
  expect(board.create({ title: 'Café' })).toMatchObject({
    id: 1,
    status: 'backlog',
    priority: 'medium',
    class: 'standard',
  });
  expect(read(join(dir, 'config.yml'))).toBe(config.replace('next_id: 1', 'next_id: 2'));
  expect(written).toEqual(['config.yml', '001-caf.md']);
});

test('a stale counter never leads to an id that a card has, be it broken, misnamed or just added', () => {
  const board = makeBoard({ 'tasks/001-a.md': cardText(1), 'tasks/odd.md': cardText(5), 'tasks/007-b.md': 'broken' });
  expect(board.create({ title: 'b' }).id).toBe(8);
  writeFiles(board.dir, { 'tasks/009-b.md': cardText(9), 'tasks/mine.md': cardText(10) });
  expect(board.create({ title: 'b' }).id).toBe(11);
  expect(read(join(board.dir, 'tasks/007-b.md'))).toBe('broken');
});

test('a config with no counter gets one', () => {
  const board = makeBoard({ 'config.yml': FRESH_CONFIG.replace('next_id: 1\n', ''), 'tasks/004-a.md': cardText(4) });
  expect(board.create({ title: 'b' }).id).toBe(5);
  expect(read(join(board.dir, 'config.yml'))).toBe(FRESH_CONFIG.replace('next_id: 1', 'next_id: 6'));
});

test('broken cards and second holders of an id are named and never written', () => {
  const board = makeBoard({
    'tasks/000-copy.md': cardText(2),
    'tasks/002-a.md': cardText(2),
    'tasks/003-b.md': '---\n',
  });
  const { cards, broken } = board.list();
  expect(cards.map(({ file }) => basename(file))).toEqual(['002-a.md']);
  expect(broken.map(({ file, problem }) => [basename(file), problem])).toEqual([
    ['003-b.md', expect.stringContaining('never ends')],
    ['000-copy.md', expect.stringContaining('002-a.md has id 2 too')],
  ]);
  expect(() => board.update(3, () => ({ note: 'x' }))).toThrow('003-b.md');
  board.update(2, () => ({ note: 'x' }));
  expect(read(broken[1].file)).toBe(cardText(2));
});

test('an update keeps unknown keys, comments and untouched times, and makes the card readable to kanban-md', () => {
  const own = '# why\ncreated: 2026-12-25T16:44:24.217797794+05:30\nsprint: 007 # mine\n';
  const board = makeBoard({ 'tasks/001-a.md': `\ufeff${cardText(1, own, '\nBody\n').replaceAll('\n', '\r\n')}` });
  const { file, updated } = board.update(1, () => ({ title: 'yes', note: 'Note' }));
  expect(read(file)).toBe(`---\nid: 1\ntitle: "yes"\nstatus: todo\n${own}updated: ${updated}\n---\n\nBody\n\nNote\n`);
});

test('an update of a card with capitals in its keys leaves one spelling of each', () => {
  const board = makeBoard({ 'tasks/001-a.md': '---\nID: 1\nTitle: a\nStatus: todo\n---\n' });
  expect(read(board.update(1, () => ({ status: 'done' })).file)).toMatch(/^---\nid: 1\ntitle: a\nstatus: done\n/);
});

test('moves set the lifecycle times, claims set the mode, and both are logged', () => {
  const board = makeBoard();
  board.create({ title: 'a' });
  const claimed = board.update(1, () => ({ status: 'in-progress', claim: 'me' }));
  expect(claimed).toMatchObject({ started: claimed.updated, claimed_at: claimed.updated });
  expect(statSync(claimed.file).mode & 0o222).toBe(0);
  const done = board.update(1, () => ({ status: 'done', claim: null }));
  expect(done).toMatchObject({ started: claimed.started, completed: done.updated });
  expect(board.update(1, () => ({ status: 'todo', block: 'why' }))).not.toHaveProperty('completed');
  expect(activity(board)).toEqual([
    'create 1 a',
    'move 1 backlog -> in-progress',
    'claim 1 me',
    'move 1 in-progress -> done',
    'release 1 me',
    'move 1 done -> todo',
    'block 1 why',
  ]);
});

test('an expired claim is not live, and goes at the next write', () => {
  const board = makeBoard({ 'tasks/001-a.md': cardText(1, 'claimed_by: x\nclaimed_at: 2020-01-01T00:00:00Z\n') });
  expect(board.hasLiveClaim(board.get(1))).toBe(false);
  expect(board.update(1, () => ({ note: 'n' }))).not.toHaveProperty('claimed_by');
});

test('an update that is declined or invalid writes nothing', () => {
  const board = makeBoard({ 'tasks/001-a.md': cardText(1) });
  expect(board.update(1, () => undefined)).toBe(board.get(1));
  expect(() => board.update(1, () => ({ status: 'nowhere' }))).toThrow('no status "nowhere"');
  expect(read(board.get(1).file)).toBe(cardText(1));
});

test('a listing follows edits, renames and removals, and keeps the objects of unchanged cards', () => {
  const board = makeBoard({
    'tasks/001-a.md': cardText(1),
    'tasks/002-a.md': cardText(2),
    'tasks/003-a.md': cardText(3),
  });
  const [first, second, third] = board.list().cards;
  writeFileSync(second.file, cardText(2).replace('todo', 'done'));
  expect(board.list().cards[0]).toBe(first);
  expect(board.get(2).status).toBe('done');
  expect(board.get(2).stamp).not.toBe(second.stamp);
  renameSync(third.file, join(board.dir, 'tasks/003-b.md'));
  expect(basename(board.get(3).file)).toBe('003-b.md');
  rmSync(first.file);
  expect(() => board.get(1)).toThrow(expect.objectContaining({ code: 'TASK_NOT_FOUND' }));
});

test('a board that has been read sees every edit, even one that keeps the size and the mtime', async () => {
  const board = makeBoard({ 'tasks/1-a.md': cardText(1) });
  const file = join(board.dir, 'tasks/1-a.md');
  utimesSync(file, 1000, 1000);
  // A file that was written a moment ago is read again anyway.
  await setTimeout(50);
  expect(board.list().cards[0].status).toBe('todo');
  writeFileSync(file, cardText(1).replace('todo', 'done'));
  utimesSync(file, 1000, 1000);
  expect(board.get(1).status).toBe('done');
});

test('a version 1 config is read as kanban-md would migrate it, and a newer one for the keys that it shares', () => {
  const old = 'version: 1\nstatuses: [a, b]\npriorities: [p]\ndefaults: {status: a, priority: p}\nnext_id: 1\n';
  const board = makeBoard({ 'config.yml': old });
  expect([board.statuses(), board.claimTimeoutMs()]).toEqual([['a', 'b', 'archived'], 3_600_000]);
  writeFiles(board.dir, { 'config.yml': old.replace('version: 1', 'version: 13\ntui: {wide: true}') });
  expect([board.create({ title: 'a' }).id, board.statuses()]).toEqual([1, ['a', 'b']]);
  expect(readFileSync(join(board.dir, 'config.yml'), 'utf8')).toMatch(/^version: 13\ntui: \{wide: true\}\n/);
  writeFiles(board.dir, { 'config.yml': old.replace('version: 1', 'version: 14').replace('[a, b]', '{a: b}') });
  expect(() => board.list()).toThrow('config.yml:2: `statuses`');
});

test.each([0, 12, 200])('a config of which %i bytes are written so far is read again', async (bytes) => {
  const board = makeBoard({});
  const [file, statuses] = [join(board.dir, 'config.yml'), board.statuses()];
  const whole = readFileSync(file, 'utf8');
  writeFiles(board.dir, { 'config.yml': whole.slice(0, bytes), rest: whole.slice(bytes) });
  const writer = spawn('sh', ['-c', 'sleep 0.4; cat rest >> config.yml'], { cwd: board.dir });
  expect(board.statuses()).toEqual(statuses);
  await once(writer, 'exit');
});

test('the activity log is cut back to its last 10,000 lines as it grows', () => {
  const board = makeBoard({ 'activity.jsonl': `${'{"action":"old"}'.padEnd(63)}\n`.repeat(10_239) });
  board.create({ title: 'a' });
  expect(activity(board)).toHaveLength(10_000);
  expect(activity(board).at(-1)).toBe('create 1 a');
});
