import { type Line, textOf } from '../../../src/config/outline.ts';
import type { Task, TaskList } from '../task.ts';
import { priorityOf } from './sections.ts';

export interface Item extends Task {
  line: Line;
}

const LEADING_ID = /^(?:\*\*|\[)(#\d+|[A-Z]{1,8}-?\d+(?:\.\d+)*):?(?:\*\*|\]):?\s+(?:[-–—]\s+)?|^([A-Z]{1,8}-\d+):\s+/;
const NAMED_ID = /#?\b(?:[A-Za-z]{1,8}-?)?\d+(?:\.\d+)*\b/g;

/** The ids after "depends on" and the like. Which of them are tasks is for the caller to see. */
export function namedDependencies(text: string): string[] {
  const said = text.matchAll(
    /(?:\bdepends on|\bblocked by|^[-*_ ]*(?:depends|dependencies)(?=[*_]*:))[:*_ ]*((?:(?:tasks?|and|[,&]|#?(?:[a-z]{1,8}-?)?\d+(?:\.\d+)*\b) *)+)/gim,
  );
  return [...said].flatMap(([, ids = '']) => ids.match(NAMED_ID) ?? []);
}

function stateOfItem({ box, words, isOptional }: Line): Task['state'] {
  if (box === 'ticked' || /^~~.*~~$/.test(words)) return 'done';
  return isOptional ? 'later' : 'open';
}

/** A Markdown plan as one reader sees it. */
export interface Reading extends Omit<TaskList, 'context' | 'tasks'> {
  tasks: Item[];
  /** The lines that belong to no task, and those of them that are worth showing to an agent. */
  rest: Line[];
  context?: Line[];
}

/** Has each group of open tasks wait for the one before it. */
export function inOrder(groups: Task[][]): void {
  const open = groups.map((group) => group.filter(({ state }) => state === 'open')).filter((group) => group.length > 0);
  for (const [index, group] of open.entries())
    for (const task of group) task.follows = [...(task.follows ?? []), ...(open[index - 1] ?? [])];
}

/** The items that are tasks, each with what is indented under it as its body, and the lines that belong to none. */
export function itemsOf(
  lines: Line[],
  isTask: (line: Line, above: Line | undefined) => boolean,
): { items: Item[]; rest: Line[] } {
  const bodies = new Map<Item, Line[]>();
  const rest: Line[] = [];
  let open: Item | undefined;
  for (const line of lines) {
    if (line.kind === 'heading') open = undefined;
    else if (line.kind === 'item' || line.kind === 'prose')
      while (open && open.line.indent >= line.indent) open = open.parent as Item | undefined;
    if (line.words && isTask(line, open?.line)) {
      const [lead = '', marked, bare] = LEADING_ID.exec(line.words) ?? [];
      const words = line.words.slice(lead.length).replace(/^\*\*([^*]+)\*\*$/, '$1');
      open = {
        line,
        id: marked ?? bare,
        title: words,
        body: '',
        after: [],
        parent: open,
        state: stateOfItem(line),
        priority: priorityOf(line),
      };
      bodies.set(open, []);
    } else (open ? bodies.get(open) : rest)?.push(line);
  }
  for (const [item, body] of bodies) item.body = textOf(body);
  return { items: [...bodies.keys()], rest };
}
