import type { TaskList } from '../task.ts';
import { itemsOf } from './items.ts';
import { type Line, textOf } from './outline.ts';
import { isBackground, titleOf } from './sections.ts';

const NUMBERED = /^\**(\d+(?:\.\d+)+|\d+(?=\.))\.?\**\s+(?:\(P\)\s+)?(.*)/s;

/** Kiro's tasks.md. A task's number gives its parent, whatever its indent. */
export function readKiro(lines: Line[]): TaskList | undefined {
  const boxes = lines.filter(({ box }) => box);
  const outer = boxes.filter(({ indent }) => indent === 0);
  if (outer.filter(({ words }) => NUMBERED.test(words)).length * 2 <= outer.length) return undefined;
  const title = titleOf(lines);
  const { items, rest } = itemsOf(
    lines,
    (line, above) => line.box !== undefined && (NUMBERED.test(line.words) || !(above || isBackground(line, title))),
  );
  for (const item of items) {
    const [, id, words = item.title] = NUMBERED.exec(item.line.words) ?? [];
    const parent = items.findLast((other) => other.id && other.id === id?.replace(/\.?\d+$/, ''));
    Object.assign(item, { id, title: words.replace(/^([^*]+)\*\*$/, '$1'), parent });
    // A parent with steps of its own is the work, and its parts add to it.
    if (parent?.body.replace(/^.*_Requirements:.*$/gm, '').trim()) item.follows = [parent];
    if (parent?.state === 'later' && item.state === 'open') item.state = 'later';
  }
  return { format: 'Kiro', tasks: items, context: textOf(rest), hasGroups: true };
}
