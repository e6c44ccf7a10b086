import { readFileSync, realpathSync } from 'node:fs';
import { isMap, isScalar, parseDocument } from 'yaml';
import { writeAtomic } from '../system/files.ts';
import { decodeText } from '../system/text.ts';
import { criterionItem, findDodSection, readCriteria } from './criteria.ts';
import { readDocument } from './documents.ts';
import { type Parts, splitDocument, verifiedYaml } from './front-matter.ts';
import { readSettings } from './loop-settings.ts';
import { listItems } from './markdown.ts';
import { goalMarkdown, goalProse } from './prose.ts';
import type { Criterion } from './settings.ts';

/** The line of templates/LOOP.md that stands where the list is empty. */
const PLACEHOLDER = /^<!-- No criteria\b.*-->\s*$/;

/** Keeps the file's line endings. */
function rewrite(path: string, text: string): void {
  const crlf = decodeText(readFileSync(path)).includes('\r\n');
  writeAtomic(realpathSync(path), crlf ? text.replaceAll('\n', '\r\n') : text);
}

/** Writes only what can be read back. */
function editLoop(anchor: string, edit: (parts: Parts, text: string) => string): void {
  const { path, text } = readDocument(anchor, 'LOOP.md');
  const edited = edit(splitDocument(path, text), text);
  if (edited === text) return;
  const parts = splitDocument(path, edited);
  readSettings(parts);
  readCriteria(parts);
  rewrite(path, edited);
}

/** Replaces the goal's words in GOAL.md. Its settings and comments stay. */
export function setGoal(anchor: string, goal: string): void {
  const { path, text } = readDocument(anchor, 'GOAL.md');
  const { body } = splitDocument(path, text);
  const [old, written] = [goalMarkdown(goalProse(body)), goalMarkdown(goal)];
  const comments = body.match(/(?<!\\)<!--[\s\S]*?-->/g) ?? [];
  const edited =
    old && body.includes(old) ? body.replace(old, () => written) : `${['# Goal', written, ...comments].join('\n\n')}\n`;
  rewrite(path, text.slice(0, text.length - body.length) + edited);
}

/** Appends to the Definition of Done those criteria whose command it does not have yet. */
export function addCriteria(anchor: string, criteria: Criterion[]): void {
  editLoop(anchor, (parts, text) => {
    const known = new Set(readCriteria(parts).map(({ command }) => command));
    const added = criteria.filter(({ command }) => !known.has(command.trim()) && known.add(command.trim()));
    if (added.length === 0) return text;
    const section = findDodSection(parts);
    const last = listItems(section.tokens).findLast((item) => !item.parent);
    const lines = parts.body.split('\n');
    const [, number, sign = '-'] = (last && lines[last.start]?.match(/^ *(\d*)([-+*.)]) /)) ?? [];
    const bullet = (index: number): string => (number ? `${Number(number) + index + 1}${sign}` : sign);
    const items = added.map((criterion, index) => criterionItem(criterion, bullet(index)));

    const within = (line: string, index: number): boolean =>
      index > section.start && index < section.end && PLACEHOLDER.test(line);
    const placeholder = last ? -1 : lines.findIndex(within);
    if (placeholder >= 0) lines.splice(placeholder, lines[placeholder + 1] === '' ? 2 : 1);
    let at = placeholder >= 0 ? placeholder : (last?.end ?? section.end);
    while (lines[at - 1]?.trim() === '') at--;
    lines.splice(at, 0, ...(last ? [] : ['']), ...items, ...(lines[at] === '' ? [] : ['']));
    return text.slice(0, text.length - parts.body.length) + lines.join('\n');
  });
}

/** Puts another command in the place of a criterion's, or with none takes it out. */
export function replaceCriterion(anchor: string, old: string, criterion?: Criterion): void {
  editLoop(anchor, (parts, text) => {
    const placed = readCriteria(parts).find(({ command }) => command === old);
    const item = listItems(findDodSection(parts).tokens).find(({ start }) => parts.bodyLine + start === placed?.line);
    if (!placed || !item) return text;
    const lines = parts.body.split('\n');
    const [, indent = '', bullet] = lines[item.start]?.match(/^( *)(\S+)/) ?? [];
    let { end } = item;
    while (lines[end - 1]?.trim() === '') end--;
    const written = criterion ? [criterionItem({ ...criterion, label: criterion.label || placed.label }, bullet)] : [];
    lines.splice(item.start, end - item.start, ...written.map((each) => each.replace(/^/gm, indent)));
    return text.slice(0, text.length - parts.body.length) + lines.join('\n');
  });
}

/** Sets keys of LOOP.md's front matter, named as in the file. Undefined removes one. */
export function setSettings(anchor: string, values: Record<string, unknown>): void {
  editLoop(anchor, (parts) => {
    verifiedYaml(parts);
    const document = parseDocument(parts.yaml.replace(/^\n/, ''));
    if (!isMap(document.contents)) document.contents = parseDocument('format: 1').contents;
    for (const [key, value] of Object.entries(values)) {
      if (value !== undefined) {
        document.set(key, value);
        continue;
      }
      const items = isMap(document.contents) ? document.contents.items : [];
      const index = items.findIndex((pair) => String(pair.key) === key);
      const [removed, next] = [items[index]?.key, items[index + 1]?.key];
      // A comment above a key belongs to that key's node, but may well be about more than the key.
      const above = isScalar(removed) ? removed.commentBefore : undefined;
      if (above && isScalar(next)) next.commentBefore = [above, next.commentBefore].filter(Boolean).join('\n');
      else if (above) document.comment = [above, document.comment].filter(Boolean).join('\n');
      document.delete(key);
    }
    return `---\n${document.toString({ lineWidth: 0, flowCollectionPadding: false })}---\n${parts.body}`;
  });
}
