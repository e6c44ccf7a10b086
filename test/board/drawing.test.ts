import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { drawBoard } from '../../src/app/terminal/board.ts';
import { cardText, goldenBoard, makeBoard } from './support.ts';

const draw = (board, width) => drawBoard(board.list().cards, board.config(), width);

test.each([20, 60, 80, 100, 200])('no line is wider than a terminal of %i columns', (width) => {
  const lines = draw(goldenBoard('lived-in').board, width).split('\n');
  expect(lines.filter((line) => stringWidth(line) > width)).toEqual([]);
  expect(lines.join('\n')).toContain('in-progress (2/5)');
});

test('columns stay in line beside wide characters', () => {
  const board = makeBoard();
  board.create({ title: '日本語のとても長いタイトルが続きます 🌱' });
  board.create({ title: 'Right', status: 'todo' });
  const lines = draw(board, 90).split('\n');
  const columnOf = (text) => stringWidth(lines.find((line) => line.includes(text)).split(text)[0]);
  expect(columnOf('#2')).toBe(columnOf('todo (1)'));
  expect(columnOf('#2')).toBeGreaterThan(18);
});

test('with no width the columns are stacked, a long one is cut short, and an unknown status still shows', () => {
  const board = makeBoard({ 'tasks/001-a.md': cardText(1).replace('todo', 'doing') });
  for (let n = 0; n < 14; n++) board.create({ title: 'a' });
  const lines = draw(board, undefined).split('\n');
  expect(lines).toEqual(expect.arrayContaining(['backlog (14)', '… 2 more', 'todo (0)', 'doing (1)', '#1 Card 1']));
});
