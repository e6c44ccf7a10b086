import type { Line } from '../../../src/config/outline.ts';
import type { Item, Reading } from './items.ts';
import { inOrder, itemsOf } from './items.ts';

const NUMBERED = /^\**(\d+(?:\.\d+)+|\d+(?=\.))\.?\**\s+(?:\(P\)\s+)?(.*)/s;

/** One after another, except neighbours that are marked (P). */
function inWaves(items: Item[]): Item[][] {
  const isParallel = (item: Item | undefined): boolean => /^\S+\s+\(P\)/.test(item?.line.words ?? '');
  const waves: Item[][] = [];
  for (const [index, item] of items.entries()) {
    if (isParallel(item) && isParallel(items[index - 1])) waves.at(-1)?.push(item);
    else waves.push([item]);
  }
  return waves;
}

/** Kiro's tasks.md. A task's number gives its parent, whatever its indent. */
export function readKiro(lines: Line[]): Reading | undefined {
  const boxes = lines.filter(({ box }) => box);
  const outer = boxes.filter(({ indent }) => indent === 0);
  if (outer.filter(({ words }) => NUMBERED.test(words)).length * 2 <= outer.length) return undefined;
  const { items, rest } = itemsOf(
    lines,
    (line, above) => line.box !== undefined && (NUMBERED.test(line.words) || !above),
  );
  for (const item of items) {
    const [, id, words = item.title] = NUMBERED.exec(item.line.words) ?? [];
    const parent = items.findLast((other) => other.id && other.id === id?.replace(/\.?\d+$/, ''));
    Object.assign(item, { id, title: words.replace(/^([^*]+)\*\*$/, '$1'), parent });
    // A parent with steps of its own is the work, and its parts add to it.
    if (parent?.body.replace(/^.*_Requirements:.*$/gm, '').trim()) item.follows = [parent];
    if (parent?.state === 'later' && item.state === 'open') item.state = 'later';
  }
  for (const parent of new Set(items.map((item) => item.parent)))
    inOrder(inWaves(items.filter((item) => item.parent === parent)));
  return { format: 'Kiro', tasks: items, rest, hasGroups: true };
}
