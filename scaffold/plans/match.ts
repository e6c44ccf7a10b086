import type { Card } from '../../board-adapter/index.ts';
import { isOpen } from '../../src/cards/kinds.ts';
import { labelOf, plainKey } from '../../src/cards/label.ts';
import type { ImportedTask } from '../../src/state/entries.ts';
import { shortHash } from '../../src/system/hash.ts';
import { oneLine } from '../../src/system/text.ts';
import type { Task } from './task.ts';

const MAX_TITLE_BYTES = 500;

export function wordsOf({ id, title: whole, body }: Task): { title: string; body: string } {
  const title = oneLine(whole, MAX_TITLE_BYTES);
  const parts = [Buffer.byteLength(whole) > MAX_TITLE_BYTES && whole, body, id && `Task ${oneLine(id)} of the plan.`];
  return { title, body: parts.filter(Boolean).join('\n\n') };
}

export const hashOf = ({ title, body }: { title: string; body: string }): string => shortHash(title, body.trim());

/**
 * The card that each task has already. Titles count before ids, since a task that is put in renumbers the rest. An id
 * alone is not enough for a card that is finished: the same file may hold the next feature by now.
 */
export function matchCards(tasks: Task[], cards: Card[], known: Map<number, ImportedTask>): Map<Task, Card> {
  const matched = new Map<Task, Card>();
  const openFirst = tasks.toSorted((a, b) => Number(b.state === 'open') - Number(a.state === 'open'));
  const free = new Set(cards.filter((card) => !labelOf(card).fingerprint));
  const match = (ofTask: (task: Task) => string | undefined, ofCard: (card: Card) => string | undefined): void => {
    const waiting = new Map<string | undefined, Card[]>();
    for (const card of free) waiting.set(ofCard(card), [...(waiting.get(ofCard(card)) ?? []), card]);
    for (const task of openFirst) {
      const card = matched.has(task) || !ofTask(task) ? undefined : waiting.get(ofTask(task))?.shift();
      if (card && free.delete(card)) matched.set(task, card);
    }
  };
  const title = (task: Task): string => wordsOf(task).title;
  const written = (card: Card): string => known.get(card.id)?.title ?? card.title;
  match(
    (task) => task.id && `${title(task)}\n${plainKey(task.id)}`,
    (card) => `${written(card)}\n${labelOf(card).key}`,
  );
  match(
    (task) => `${title(task)}\n${shortHash(task.body)}`,
    (card) => `${written(card)}\n${known.get(card.id)?.body}`,
  );
  match(title, (card) => (known.has(card.id) || !labelOf(card).key ? written(card) : undefined));
  match(
    ({ id }) => id,
    (card) => (isOpen(card) ? known.get(card.id)?.id : undefined),
  );
  match(
    ({ id, body }) => id && `${id}\n${shortHash(body)}`,
    (card) => `${known.get(card.id)?.id}\n${known.get(card.id)?.body}`,
  );
  return matched;
}
