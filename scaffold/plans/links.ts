import type { Card } from '../../board-adapter/index.ts';
import { isOpen } from '../../src/cards/kinds.ts';
import type { Link } from '../../src/cards/links.ts';
import type { ImportedTask } from '../../src/state/entries.ts';
import { taskFinder } from './read.ts';
import type { Task, TaskList } from './task.ts';

/** Named dependencies first, so that only one that was inferred is left out to avoid a circle. */
export function linksOf(
  { tasks }: TaskList,
  cards: Map<Task, Card>,
  fresh: Set<Card>,
  known: Map<number, ImportedTask>,
): Link[] {
  const find = taskFinder(tasks);
  const ids = (some: (Task | undefined)[]): number[] =>
    some.flatMap((task) => (task?.state === 'open' && cards.get(task)?.id) || []);
  const open = [...cards].filter(([task, card]) => task.state === 'open' && isOpen(card));
  const waitsFor = (task: Task | undefined): number[] =>
    ids([...(task?.after.map(find) ?? []), ...(task?.follows ?? [])]);
  const inherited = (task: Task): number[] => {
    const above = new Set([task.parent]);
    for (const each of above) above.add(each?.parent);
    return [...above].flatMap(waitsFor);
  };
  return [
    ...open.map(([task, { id }]) => ({
      card: id,
      after: ids(task.after.map(find)),
      drop: known.get(id)?.after,
      parent: ids([task.parent])[0],
    })),
    ...open.map(([task, { id }]) => ({ card: id, after: waitsFor(task) })),
    ...open.flatMap(([task, { id }]) => ids([task.parent]).map((parent) => ({ card: parent, after: [id] }))),
    ...open.map(([task, { id }]) => ({ card: id, after: inherited(task) })),
    // Cards go by their number, so one for a task that was put in would come last.
    ...open.flatMap(([task, card], index) =>
      fresh.has(card) && fresh.size < open.length
        ? open
            .slice(index)
            .flatMap(([later, old]) =>
              !fresh.has(old) && old.priority === card.priority && later !== task.parent && old.status === 'todo'
                ? { card: old.id, after: [card.id] }
                : [],
            )
        : [],
    ),
  ];
}
