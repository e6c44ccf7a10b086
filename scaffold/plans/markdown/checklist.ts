import type { Line } from '../../../src/config/outline.ts';
import { type Item, inOrder, itemsOf, namedDependencies, type Reading } from './items.ts';
import { isAside, phaseOf, sectionsOf, titleOf } from './sections.ts';

const WORK = /^(work|tasks|to[- ]?dos?|steps|backlog)\W*$/i;
const TAG_OR_TABLE = /^(<\/?\w|\|)/;
const NUMBERED = /^\s*\d+[.)]/;

const isBareTitle = (line: Line): boolean => line.indent === 0 && !phaseOf(line) && !TAG_OR_TABLE.test(line.words);

/** Numbered items go one after another, and so do phases, unless the plan names its own dependencies. */
function keepOrder(items: Item[]): void {
  if (items.some(({ title, body }) => namedDependencies(`${title}\n${body}`).length > 0)) return;
  const numbered = items.filter(({ line }) => NUMBERED.test(line.text));
  for (const parent of new Set(numbered.map((item) => item.parent)))
    inOrder(numbered.flatMap((item) => (item.parent === parent ? [[item]] : [])));
  const phases = new Set(items.flatMap(({ line }) => phaseOf(line) ?? []));
  inOrder([...phases].map((phase) => items.filter(({ line, parent }) => !parent && phaseOf(line) === phase)));
}

/** Checkboxes, or else a plain list, with one level of headings at most. With `takesBareLines`, a line needs no bullet. */
export function readChecklist(lines: Line[], takesBareLines: boolean): Reading | undefined {
  const title = titleOf(lines);
  const hasBoxes = lines.some(({ box }) => box);
  const isInList = (line: Line): boolean =>
    takesBareLines ? !isAside(line, title) : sectionsOf(line, title).every(({ words }) => WORK.test(words));
  const isTask = (line: Line, above: Line | undefined): boolean => {
    if (line.box) return true;
    if (above && above.kind !== 'prose') return false;
    if (line.kind === 'prose') return takesBareLines && isBareTitle(line) && isInList(line);
    return line.kind === 'item' && (takesBareLines || !hasBoxes) && isInList(line);
  };
  const { items, rest } = itemsOf(lines, isTask);
  const isPlain =
    items.every(({ line }) => sectionsOf(line, title).length <= 1) &&
    !rest.some((line) => line.kind === 'item' && !isAside(line, title)) &&
    !rest.some(({ kind, words }) => kind === 'prose' && TAG_OR_TABLE.test(words));
  // Among prose, a list that no heading calls work may as well be of anything else.
  const isListInProse =
    !hasBoxes &&
    items.some(({ line }) => sectionsOf(line, title).length === 0) &&
    rest.some(({ kind }) => kind === 'prose');
  if (items.length === 0 || !isPlain || isListInProse) return undefined;
  for (const item of items) if ((item.parent as Item | undefined)?.line.kind === 'prose') item.parent = undefined;
  keepOrder(items);
  return { format: hasBoxes ? 'a checklist' : 'a list', tasks: items, rest };
}
