import type { Line } from '../../../src/config/outline.ts';
import { outlineOf, textOf } from '../../../src/config/outline.ts';
import { count, listSome } from '../../../src/system/text.ts';
import type { TaskList } from '../task.ts';
import { readChecklist } from './checklist.ts';
import type { Reading } from './items.ts';
import { namedDependencies } from './items.ts';
import { readKiro } from './kiro.ts';
import { isAside, phaseOf, titleOf } from './sections.ts';
import { readSpecKit } from './spec-kit.ts';
import { readStories } from './stories.ts';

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

/** Whether the reading accounts for the whole file: no open box or phase is left over, and no task may be a mere note. */
function isWhole({ tasks, rest }: Reading, lines: Line[]): boolean {
  const title = titleOf(lines);
  const phases = new Set(tasks.map(({ line }) => phaseOf(line)));
  // As in ralphex, whose task headings follow whichever section came last.
  const isOneRunOfHeadings = tasks.every(
    ({ line }) => line.kind === 'heading' && line.under.at(-1) === tasks[0]?.line.under.at(-1),
  );
  return (
    !rest.some((line) => line.box === 'open' || (phaseOf(line) && !phases.has(phaseOf(line)))) &&
    (isOneRunOfHeadings || !tasks.some(({ line, state }) => state === 'open' && isAside(line, title)))
  );
}

/** Undefined where the shape is mixed or unknown. */
export function readMarkdownPlan(text: string, takesBareLines: boolean): TaskList | undefined {
  const lines = outlineOf(text);
  const reading = readSpecKit(lines) ?? readStories(lines) ?? readKiro(lines) ?? readChecklist(lines, takesBareLines);
  if (!reading || !isWhole(reading, lines)) return undefined;
  for (const task of reading.tasks) task.phase = (phaseOf(task.line) ?? task.line.under.at(-1))?.words;
  const { rest, context = rest, ...found } = reading;
  const list = { ...found, context: textOf(context) };
  addDependencies(list);
  const others = context.filter(({ kind, box }) => kind === 'item' && !box);
  const sections = [...new Set(others.map(({ under }) => `"${under.at(-1)?.words ?? 'the top'}"`))];
  const note = `${count(others.length, 'list item is', 'list items are')} context, not work: under ${listSome(sections, 6)}.`;
  return { ...list, notes: others.length > 0 ? [note] : [] };
}
