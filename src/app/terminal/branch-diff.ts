import { count, listSome, oneLine, plain } from '../../system/text.ts';
import type { Change } from '../views/diff/change.ts';
import type { Folder } from '../views/diff/file-tree.ts';
import { treeOfFiles } from '../views/diff/file-tree.ts';
import type { ShownLine } from '../views/diff/lines.ts';
import { bold, cyan, dim, green, red, yellow } from './style.ts';

type File = Change['files'][number];

const MARKS: Record<File['status'], string> = { added: 'A', deleted: 'D', renamed: 'R', modified: 'M', unchanged: ' ' };

const cardsWords = (cards: number[] = []): string =>
  cards.length > 0 ? `${cards.length > 1 ? 'cards' : 'card'} ${listSome(cards.map(String), 8)}` : '';

function branchLines({ folders, files }: Folder<File>, indent: string): string[] {
  return [
    ...folders.flatMap((folder) => [`${indent}${oneLine(folder.name)}/`, ...branchLines(folder, `${indent}  `)]),
    ...files.map(({ name, file: { status, old_path, added, removed, cards, doubts, feedback } }) => {
      const facts = [old_path && `was ${oneLine(old_path)}`, `+${added} -${removed}`, cardsWords(cards)];
      const mark = doubts.length + feedback.length > 0 ? yellow('  !') : '';
      return `${indent}${bold(MARKS[status])} ${oneLine(name)}  ${dim(facts.filter(Boolean).join(', '))}${mark}`;
    }),
  ];
}

export function treeLines({ from, to, files }: Change): string[] {
  const sum = (side: 'added' | 'removed'): number => files.reduce((total, file) => total + file[side], 0);
  const heading = `${count(files.length, 'file')}, +${sum('added')} -${sum('removed')}, from ${from.slice(0, 7)} to ${to.slice(0, 7)}`;
  return [bold(heading), ...branchLines(treeOfFiles(files), '  ')];
}

const PAINTS: Record<ShownLine['kind'], (text: string) => string> = {
  added: (text) => green(`+${text}`),
  removed: (text) => red(`-${text}`),
  same: (text) => ` ${text}`,
  note: cyan,
};

/** A line above each run of changes names the card that made them. */
export function fileDiffLines(
  { path, old_path, binary }: File,
  lines: ShownLine[],
  titles: Map<number, string>,
): string[] {
  const printed = ['', bold(`diff --git a/${oneLine(old_path ?? path, 1000)} b/${oneLine(path, 1000)}`)];
  let above: string | undefined;
  for (const { kind, text, cards, doubts = [], feedback = [] } of lines) {
    if (kind === 'note') above = undefined;
    if (cards && `${cards}` !== above) {
      const title = cards.length === 1 ? `: ${oneLine(titles.get(cards[0] ?? 0) ?? '', 100)}` : '';
      printed.push(dim(`# ${cardsWords(cards) || 'no card'}${title}`));
      above = `${cards}`;
    }
    printed.push(PAINTS[kind](plain(text.replace(/\r$/, ''))));
    for (const doubt of doubts) printed.push(yellow(`! doubt: ${oneLine(doubt, 1200)}`));
    for (const { card, title } of feedback) printed.push(yellow(`! card ${card}: ${oneLine(title)}`));
  }
  return binary ? [...printed, dim('This file is not text.')] : printed;
}
