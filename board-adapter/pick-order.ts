import type { Card } from './card.ts';
import type { BoardConfig } from './config.ts';

export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** Class, then the due date among fixed-date cards, then priority, then file name (so 1000 comes before 101). */
export function inPickOrder(cards: Card[], { classes, priorities }: BoardConfig): Card[] {
  const ranks = new Map(classes.map(({ name }, rank) => [name, rank]));
  const classRank = (card: Card): number => ranks.get(card.class ?? '') ?? ranks.get('standard') ?? -1;
  const byDue = (a: Card, b: Card): number =>
    a.class === 'fixed-date' && b.class === 'fixed-date' ? compareText(a.due ?? 'never', b.due ?? 'never') : 0;
  return cards.toSorted(
    (a, b) =>
      classRank(a) - classRank(b) ||
      byDue(a, b) ||
      priorities.indexOf(b.priority) - priorities.indexOf(a.priority) ||
      compareText(a.file, b.file),
  );
}
