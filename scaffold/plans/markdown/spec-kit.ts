import { type Line, textOf } from '../../../src/config/outline.ts';
import { paragraphs, type Task } from '../task.ts';
import type { Reading } from './items.ts';
import { itemsOf } from './items.ts';

const TASK = /^\**(T(?:\d{3,}[a-z]?|XXX))\**:?\s+((?:\[[\w?]+\]\s*)*)(.*)/s;
/** What its template tells whoever writes or runs the list. */
const INSTRUCTIONS = /^(format|parallel|implementation strategy|dependencies)/i;

/** The tasks.md of spec-kit. Tasks go one after the other, and neighbours that are marked [P] side by side. */
export function readSpecKit(lines: Line[]): Reading | undefined {
  const boxes = lines.filter(({ box, indent }) => box && indent === 0);
  if (boxes.filter(({ words }) => TASK.test(words)).length * 2 <= boxes.length) return undefined;
  const { items, rest } = itemsOf(lines, ({ box, words }) => box !== undefined && TASK.test(words));
  const phaseOf = ({ under }: Line): object | undefined => under.find(({ depth }) => depth > 1);
  let [earlier, wave]: [Task[], Task[]] = [[], []];
  let parallelUnder: unknown;
  for (const item of items) {
    const [, id, marks = '', title = ''] = TASK.exec(item.line.words) ?? [];
    const about = rest.filter((line) => line.kind === 'prose' && phaseOf(line) === phaseOf(item.line) && phaseOf(line));
    const phase = item.line.under.filter(({ depth }) => depth > 1).map(({ words }) => words);
    Object.assign(item, { id: id === 'TXXX' ? undefined : id, title, priority: undefined });
    item.body = paragraphs(['', item.body], ['', [phase.join(': '), textOf(about)].join('\n')]);
    if (item.state !== 'open') continue;
    const isParallel = marks.includes('[P]');
    if (!isParallel || parallelUnder !== item.line.under) [earlier, wave] = [wave, []];
    parallelUnder = isParallel && item.line.under;
    item.follows = earlier;
    wave.push(item);
  }
  const phases = new Set(items.map(({ line }) => phaseOf(line)).filter(Boolean));
  const context = rest.filter(
    (line) => !phases.has(phaseOf(line)) && !line.under.some(({ words }) => INSTRUCTIONS.test(words)),
  );
  return { format: 'spec-kit', tasks: items, rest, context };
}
