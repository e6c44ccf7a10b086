import type { TaskList } from '../task.ts';
import { itemsOf } from './items.ts';
import { type Line, textOf } from './outline.ts';
import { isAboutWork, isBackground, isRefused, titleOf } from './sections.ts';

/** Which lines are tasks: the first of these rules that finds any. */
function taskLines(lines: Line[], takesBareLines: boolean): [format: string, found: Line[]] | undefined {
  const title = titleOf(lines);
  const foreground = lines.filter((line) => !isBackground(line, title));
  const items = foreground.filter(({ kind }) => kind === 'item');
  const isAllList = foreground.every(({ kind, indent }) => kind !== 'prose' || indent > 0);
  const hasSections = lines.some(({ under }) => under.some((heading) => heading !== title));
  const rules: [string, Line[]][] = [
    ['a checklist', items.filter(({ box }) => box)],
    ['a list', items.filter(isAboutWork)],
    ['a checklist', lines.filter((line) => line.box && !isRefused(line, title))],
    ['a list', isAllList || !hasSections || takesBareLines ? items : []],
    ['a title a line', takesBareLines ? foreground.filter(({ kind }) => kind === 'prose') : []],
  ];
  return rules.find(([, found]) => found.length > 0);
}

/** A Markdown checklist, or a plain list. With `takesBareLines`, a line needs no bullet. */
export function readChecklist(lines: Line[], takesBareLines: boolean): TaskList | undefined {
  const [format, found] = taskLines(lines, takesBareLines) ?? [];
  if (!format) return undefined;
  const chosen = new Set(found);
  for (const [index, line] of takesBareLines ? lines.entries() : []) {
    const goesOn =
      line.indent === 0 &&
      chosen.has(lines.slice(Math.max(0, index - 20), index).findLast(({ indent }) => indent === 0) as Line);
    if (goesOn && (line.kind === 'item' || line.kind === 'prose')) chosen.add(line);
  }
  const isTask = (line: Line, above: Line | undefined): boolean =>
    chosen.has(line) && (!above || above.kind === 'prose' || line.box !== undefined);
  const { items, rest } = itemsOf(lines, isTask);
  for (const item of items)
    if ((item.parent as typeof item | undefined)?.line.kind === 'prose') item.parent = undefined;
  return { format, tasks: items, context: textOf(rest) };
}
