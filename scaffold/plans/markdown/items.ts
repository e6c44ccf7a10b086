import type { Task } from '../task.ts';
import { type Line, textOf } from './outline.ts';
import { progressOf, titleOf } from './sections.ts';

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

/** The items that are tasks, each with what is indented under it as its body, and the lines that belong to none. */
export function itemsOf(
  lines: Line[],
  isTask: (line: Line, above: Line | undefined) => boolean,
): { items: Item[]; rest: Line[] } {
  const title = titleOf(lines);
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
      open = { line, id: marked ?? bare, title: words, body: '', after: [], parent: open, ...progressOf(line, title) };
      bodies.set(open, []);
    } else (open ? bodies.get(open) : rest)?.push(line);
  }
  for (const [item, body] of bodies) item.body = textOf(body);
  return { items: [...bodies.keys()], rest };
}
