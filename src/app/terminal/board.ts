import stringWidth from 'string-width';
import { ARCHIVED, type BoardConfig, type Card, isTerminal } from '../../../board-adapter/index.ts';
import { inPickOrder } from '../../../board-adapter/pick-order.ts';
import { count, oneLine } from '../../system/text.ts';
import { bold, cyan, dim, red, yellow } from './style.ts';

const GAP = '  ';
const NARROWEST_COLUMN = 18;
const WIDEST_COLUMN = 48;
const CARDS_SHOWN = 12;
const TITLE_LINES = 3;

interface Column {
  heading: string;
  cards: Card[];
  /** What to say of the cards that are not shown. */
  rest: string[];
}

const graphemes = new Intl.Segmenter();

/** The longest start of the text that fits. */
function startOf(text: string, width: number): string {
  let start = '';
  let used = 0;
  for (const { segment } of graphemes.segment(text)) {
    used += stringWidth(segment);
    if (used > width) break;
    start += segment;
  }
  return start;
}

function fit(text: string, width: number): string {
  return stringWidth(text) <= width ? text : `${startOf(text, width - 1).trimEnd()}…`;
}

/** Breaks at a space where one lies in the second half of the line. */
function wrap(text: string, width: number, lines: number): string[] {
  if (lines === 1 || stringWidth(text) <= width) return [fit(text, width)];
  const start = startOf(text, width);
  const space = text.lastIndexOf(' ', start.length);
  const end = space > start.length / 2 ? space : start.length;
  return [text.slice(0, end), ...wrap(text.slice(end).trimStart(), width, lines - 1)];
}

/** The next card to be picked comes first, and in a closed column the latest. A status that the config lacks shows too. */
function columnsOf(cards: Card[], config: BoardConfig): Column[] {
  const statuses = new Set([...config.statuses, ...cards.map(({ status }) => status)]);
  statuses.delete(ARCHIVED);
  return [...statuses].map((status) => {
    const inColumn = cards.filter((card) => card.status === status);
    const ordered = isTerminal(config, status)
      ? inColumn.sort((a, b) => Date.parse(b.completed ?? b.updated) - Date.parse(a.completed ?? a.updated))
      : inPickOrder(inColumn, config);
    const limit = new Map(config.wipLimits).get(status);
    return {
      heading: `${oneLine(status)} (${ordered.length}${limit ? `/${limit}` : ''})`,
      cards: ordered.slice(0, CARDS_SHOWN),
      rest: ordered.length > CARDS_SHOWN ? [`… ${ordered.length - CARDS_SHOWN} more`] : [],
    };
  });
}

function cardLines(card: Card, config: BoardConfig, width: number, idWidth: number): string[] {
  const room = Math.max(2, width - idWidth);
  const [first, ...more] = wrap(oneLine(card.title, 1000), room, TITLE_LINES);
  const mark = (paint: (text: string) => string, text: string | false | undefined): string[] =>
    text ? wrap(oneLine(text), room, 2).map(paint) : [];
  const urgency = [
    card.class !== config.defaults.class && card.class,
    card.priority !== config.defaults.priority && card.priority,
    card.due && `due ${card.due}`,
  ];
  const below = [
    ...more,
    ...mark(yellow, !isTerminal(config, card.status) && urgency.filter(Boolean).join(' · ')),
    ...mark(cyan, card.claimed_by && `@${card.claimed_by}`),
    ...mark(red, card.blocked && ['blocked', card.block_reason].filter(Boolean).join(': ')),
  ];
  return [`${dim(`#${card.id}`.padEnd(idWidth))}${first}`, ...below.map((line) => ' '.repeat(idWidth) + line)];
}

function columnLines({ heading, cards, rest }: Column, config: BoardConfig, width: number): string[] {
  const idWidth = Math.max(...cards.map(({ id }) => `#${id} `.length));
  const title = fit(heading, width);
  return [
    bold(title),
    dim('─'.repeat(width)),
    ...cards.flatMap((card) => cardLines(card, config, width, idWidth)),
    ...rest.map(dim),
  ];
}

/** An empty column takes only the room of its heading. Undefined where the others would be too narrow. */
function sideBySide(columns: Column[], config: BoardConfig, width: number): string[] | undefined {
  const empty = columns.filter(({ cards }) => cards.length === 0);
  const taken = empty.reduce((sum, { heading }) => sum + stringWidth(heading), GAP.length * (columns.length - 1));
  const share = Math.min(WIDEST_COLUMN, Math.floor((width - taken) / (columns.length - empty.length)));
  if (!(share >= NARROWEST_COLUMN)) return undefined;
  const drawn = columns.map((column) => {
    const own = empty.includes(column) ? stringWidth(column.heading) : share;
    return { own, lines: columnLines(column, config, own) };
  });
  const cell = (line: string, own: number): string => line + ' '.repeat(Math.max(0, own - stringWidth(line)));
  return Array.from({ length: Math.max(...drawn.map(({ lines }) => lines.length)) }, (_, row) =>
    drawn
      .map(({ own, lines }) => cell(lines[row] ?? '', own))
      .join(GAP)
      .trimEnd(),
  );
}

function stacked(columns: Column[], config: BoardConfig, width: number): string[] {
  const lines = (column: Column): string[] =>
    column.cards.length > 0 ? columnLines(column, config, width) : [dim(fit(column.heading, width))];
  return columns.flatMap((column) => ['', ...lines(column)]).slice(1);
}

/** The columns stand side by side where they fit, and one below the other in a narrow terminal or one of no width. */
export function drawBoard(cards: Card[], config: BoardConfig, width?: number): string {
  const columns = columnsOf(cards, config);
  const room = width ?? 100;
  const drawn = (width && sideBySide(columns, config, width)) || stacked(columns, config, room);
  const note = (text: string): string[] => ['', ...wrap(text, room, TITLE_LINES).map(dim)];
  return [
    bold(fit(`${oneLine(config.name)} · ${count(cards.length, 'card')}`, room)),
    '',
    ...drawn,
    ...(cards.length === 0 ? note('Add a card with: goal-loop board create "Title"') : []),
    ...(columns.some(({ rest }) => rest.length > 0) ? note('See every card with: goal-loop board list') : []),
  ].join('\n');
}
