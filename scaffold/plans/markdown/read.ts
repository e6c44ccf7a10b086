import { count, listSome } from '../../../src/system/text.ts';
import type { TaskList } from '../task.ts';
import { readChecklist } from './checklist.ts';
import { namedDependencies } from './items.ts';
import { readKiro } from './kiro.ts';
import { outlineOf } from './outline.ts';
import { readSpecKit } from './spec-kit.ts';
import { readTaskHeadings } from './task-headings.ts';

/** Markdown has no key for dependencies: a task says "depends on T3", or the text has a chain such as `#1 → #2`. */
function addDependencies({ tasks, context }: TaskList): void {
  const bare = (id = ''): string => id.replace('#', '').toLowerCase();
  const byId = new Map(tasks.flatMap((task) => (task.id ? [[bare(task.id), task]] : [])));
  for (const task of tasks) {
    const named = namedDependencies(`${task.title}\n${task.body}`).flatMap((id) => byId.get(bare(id))?.id ?? []);
    task.after = named.filter((id) => id !== task.id);
  }
  for (const [, first, second] of context.matchAll(/([#A-Z][\w-]{0,20}\d*) *(?:→|->) *(?=([#A-Z][\w-]{0,20}))/g)) {
    const [earlier, later] = [byId.get(bare(first)), byId.get(bare(second))];
    if (earlier && later) later.follows = [...(later.follows ?? []), earlier];
  }
}

export function readMarkdownPlan(text: string, takesBareLines: boolean): TaskList | undefined {
  const lines = outlineOf(text);
  const list = readSpecKit(lines) ?? readTaskHeadings(lines) ?? readKiro(lines) ?? readChecklist(lines, takesBareLines);
  if (!list) return undefined;
  addDependencies(list);
  const others = outlineOf(list.context).filter(({ kind, box }) => kind === 'item' && box !== 'ticked');
  const sections = [...new Set(others.map(({ under }) => `"${under.at(-1)?.words ?? 'the top'}"`))];
  const note = `${count(others.length, 'list item is', 'list items are')} context, not work: under ${listSome(sections, 6)}.`;
  return { ...list, notes: others.length > 0 ? [note] : [] };
}
