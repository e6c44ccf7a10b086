import { type Card, cardJson } from '../../../board-adapter/index.ts';
import type { Group } from '../../../board-adapter/summary.ts';
import { count, oneLine } from '../../system/text.ts';

export function label(card: Card): string {
  return `#${card.id} ${oneLine(card.title)}`;
}

function marks(card: Card): string {
  const { claimed_by, tags, due, blocked } = card;
  const parts = [claimed_by && `@${claimed_by}`, tags.length > 0 && `(${tags.join(', ')})`, due && `due:${due}`];
  return [...parts, blocked && '[blocked]'].filter(Boolean).join(' ');
}

export function compactLine(card: Card): string {
  return oneLine(`#${card.id} [${card.status}/${card.priority}] ${oneLine(card.title)} ${marks(card)}`, 1000);
}

export function cardTable(cards: Card[]): string {
  const rows = [
    ['ID', 'STATUS', 'PRIORITY', 'TITLE'],
    ...cards.map((card) => [card.id, card.status, card.priority, `${oneLine(card.title)} ${marks(card)}`]),
  ].map((row) => row.map((cell) => oneLine(String(cell), 1000)));
  const widths = [0, 1, 2].map((column) => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  return rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')).join('\n');
}

export function cardDetail(card: Card): string {
  const { id: _id, title: _title, body: _body, ...fields } = cardJson(card);
  const lines = Object.entries(fields).map(([name, value]) => `${name.padEnd(14)}${[value].flat().join(', ')}`);
  return [`#${card.id} ${card.title}`, lines.join('\n'), card.body].join('\n\n').trimEnd();
}

export function groupLines(groups: Group[]): string {
  const line = ({ key, total, statuses }: Group): string => {
    const columns = statuses.filter((column) => column.count > 0).map((column) => `${column.count} ${column.status}`);
    return `${oneLine(key)}: ${count(total, 'card')} (${columns.join(', ')})`;
  };
  return groups.map(line).join('\n') || 'No cards.';
}
