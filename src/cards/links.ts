import type { Board, Card } from '../../board-adapter/index.ts';

/** What a card is to wait for, and what it is a part of. */
export interface Link {
  card: number;
  after: number[];
  /** Dependencies that it is to lose. */
  drop?: number[];
  parent?: number | undefined;
}

/** Some nodes that wait for each other, with the first repeated at the end. */
export function findCircle<T>(nodes: T[], after: (node: T) => T[]): T[] | undefined {
  const unseen = new Set(nodes);
  for (const start of unseen) {
    const [path, ahead] = [[start], [[...after(start)]]];
    const onPath = new Set(path);
    while (path.length > 0) {
      const next = ahead.at(-1)?.pop();
      if (next === undefined) {
        const done = path.pop() as T;
        for (const set of [unseen, onPath]) set.delete(done);
        ahead.pop();
      } else if (onPath.has(next)) return [...path.slice(path.indexOf(next)), next];
      else if (unseen.has(next)) {
        path.push(next);
        onPath.add(next);
        ahead.push([...after(next)]);
      }
    }
  }
  return undefined;
}

/** The cards that these wait for, however indirectly, and they themselves. */
function reachedFrom(start: number, edges: Map<number, number[]>): Set<number> {
  const reached = new Set([start]);
  for (const id of reached) for (const next of edges.get(id) ?? []) reached.add(next);
  return reached;
}

/** Writes the links in their order, and leaves out a dependency that would close a circle. It may be repeated. */
export function linkCards(board: Board, links: Link[]): void {
  const cards = new Map(board.list().cards.map((card) => [card.id, card]));
  const edges = new Map([...cards.values()].map(({ id, depends_on }) => [id, depends_on]));
  const parents = new Map<number, number>();
  for (const { card, drop = [] } of links) edges.set(card, edges.get(card)?.filter((id) => !drop.includes(id)) ?? []);
  for (const { card, after, parent } of links) {
    if (parent !== undefined && parent !== card) parents.set(card, parent);
    const safe = after.filter((id) => !reachedFrom(id, edges).has(card));
    edges.set(card, [...new Set([...(edges.get(card) ?? []), ...safe])]);
  }
  for (const id of new Set(links.map(({ card }) => card))) {
    const { depends_on: was, parent } = cards.get(id) as Card;
    const change = { depends_on: edges.get(id), parent: parents.get(id) ?? parent };
    if (`${was}` !== `${change.depends_on}` || parent !== change.parent) board.update(id, () => change);
  }
}
