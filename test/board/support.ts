import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Board } from '../../board-adapter/index.ts';
import { makeRepo, PROJECT_ROOT, scratch, writeFiles } from '../support/repo.ts';

export const GOLDEN = join(PROJECT_ROOT, 'test/fixtures/kanban-golden');

export const read = (file) => readFileSync(file, 'utf8');
export const cardText = (id, more = '', body = '') =>
  `---\nid: ${id}\ntitle: Card ${id}\nstatus: todo\n${more}---\n${body}`;

/** A new board with the files, whose paths start at the board's folder. */
export function makeBoard(files = {}, dir = join(scratch(), 'kanban')) {
  Board.init(dir, 'test');
  writeFiles(dir, files);
  return new Board(dir);
}

export function activity(board) {
  const lines = read(join(board.dir, 'activity.jsonl')).trim().split('\n');
  return lines.map((line) => JSON.parse(line)).map(({ action, task_id, detail }) => `${action} ${task_id} ${detail}`);
}

/** The built CLI, pointed at a copy of a golden board. */
export function goldenBoard(name = 'fresh') {
  const repo = makeRepo({}, { git: false });
  cpSync(join(GOLDEN, name, 'kanban'), repo.path('kanban'), { recursive: true });
  const cli = (...args) => repo.cli('board', '--dir', 'kanban', ...args);
  const json = async (...args) => JSON.parse((await cli(...args, '--json')).stdout);
  return { repo, board: new Board(repo.path('kanban')), cli, json };
}
