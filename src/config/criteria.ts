import { codeSpan, fenced, oneLine } from '../system/text.ts';
import { type Parts, refusalAt } from './front-matter.ts';
import { findSections, type ListItem, listItems, type Section, wordsOf } from './markdown.ts';
import type { Criterion } from './settings.ts';

export const DOD_HEADING = /^(definition[ _-]of[ _-]done|dod)\s*($|[^\p{L}\s])/iu;
const CHECKBOX = /^\[[ xX]?\]\s*/;
const EXAMPLE = 'Write each criterion like this: - `npm test` passes';
/** `sh -c` takes the command as one argument, and Linux allows an argument 128 KB. */
const MAX_COMMAND_BYTES = 64 << 10;

export interface PlacedCriterion extends Criterion {
  line: number;
}

export function findDodSection(parts: Parts): Section {
  const [section, second] = findSections(parts.body, DOD_HEADING);
  if (!section) {
    const fix = 'Add the heading "## Definition of Done", with a list of commands under it.';
    throw refusalAt(parts.path, parts.bodyLine, `there is no Definition of Done. ${fix}`);
  }
  if (second) {
    throw refusalAt(parts.path, parts.bodyLine + second.start, 'this is a second Definition of Done. Join the two.');
  }
  return section;
}

/** The item's command and label; `several` where it is not clear which command is meant. */
function criterionOf({ inline, blocks }: ListItem): Criterion | 'none' | 'several' {
  const spans = inline.filter((token) => token.type === 'code_inline');
  const [span] = blocks.length > 0 ? [] : spans;
  const leads = span && wordsOf(inline.slice(0, inline.indexOf(span))).replace(CHECKBOX, '') === '';
  if (blocks.length > 1 || (span && spans.length > 1 && !leads)) return 'several';
  const command = (blocks[0] ?? span?.content ?? '').trim();
  const label = wordsOf(inline.filter((token) => token !== span))
    .replace(CHECKBOX, '')
    .replace(/ \(\)\.?$/, '')
    .replace(/^([\s:,.—–]|-(?= ))+/, '')
    .replace(/[\s:,—–]{1,9}$| -$/, '');
  return command ? { command, label } : 'none';
}

/** A command that stands outside the list would never run, and the loop would end without it. */
function verifyNoStrayCommand(parts: Parts, { tokens }: Section): void {
  const stray = tokens.find(({ type, level, children }) => {
    if (type === 'fence' || type === 'code_block') return level === 0;
    return type === 'inline' && level === 1 && children?.[0]?.type === 'code_inline';
  });
  if (!stray) return;
  const message = `this command is not in a list item. Indent a code block under its item. ${EXAMPLE}`;
  throw refusalAt(parts.path, parts.bodyLine + (stray.map?.[0] ?? 0), message);
}

export function readCriteria(parts: Parts): PlacedCriterion[] {
  const section = findDodSection(parts);
  verifyNoStrayCommand(parts, section);
  const criteria: PlacedCriterion[] = [];
  const explained = new Set<ListItem>();
  const items = listItems(section.tokens);
  const found = new Map(items.map((item) => [item, criterionOf(item)]));
  for (const [item, criterion] of found) {
    for (let above = item.parent; above && criterion !== 'none'; above = above.parent) explained.add(above);
  }
  for (const [item, criterion] of found) {
    const line = parts.bodyLine + item.start;
    const refuse = (message: string): never => {
      throw refusalAt(parts.path, line, message);
    };
    if (criterion === 'several') {
      refuse('this item has more than one command. Start it with the one to run, or give each an item.');
    } else if (criterion !== 'none') {
      if (Buffer.byteLength(criterion.command) > MAX_COMMAND_BYTES) {
        refuse('this command is over the limit of 64 KB. Move it into a script.');
      }
      criteria.push({ ...criterion, line });
    } else if (!explained.has(item) && !(item.parent && found.get(item.parent) !== 'none')) {
      // Neither the title of a group of criteria, nor a note under one.
      refuse(`"${oneLine(wordsOf(item.inline), 60)}" has no command in backticks. ${EXAMPLE}`);
    }
  }
  return criteria;
}

/** The list item that `readCriteria` reads back as this criterion. */
export function criterionItem(criterion: Criterion, bullet = '-'): string {
  const command = criterion.command.replace(/\r\n?/g, '\n').trim();
  const label = oneLine(criterion.label, 2000).replace(/[\\`*_[\]<&]/g, '\\$&');
  if (!command.includes('\n')) return `${bullet} ${codeSpan(command)}${label && ` — ${label}`}`;
  const block = fenced(command, 'sh').split('\n');
  const lead = label.replace(/^(\d*)([^\p{L}\d\\])/u, (all, digits, sign) =>
    /[-+#>~=.)]/.test(sign) ? `${digits}\\${sign}` : all,
  );
  const indent = ' '.repeat(bullet.length + 1);
  return `${bullet} ${(lead ? [lead, ...block] : block).join(`\n${indent}`)}`;
}
