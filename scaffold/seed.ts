import { isMap } from 'yaml';
import type { Board } from '../board-adapter/index.ts';
import { refusalAt } from '../src/anchor/front-matter.ts';
import { goalProse } from '../src/anchor/prose.ts';
import { Refusal } from '../src/system/errors.ts';
import { statIfPresent } from '../src/system/files.ts';
import { readFrontMatter } from '../src/system/front-matter.ts';
import { oneLine, plain, readPersonsText } from '../src/system/text.ts';

const MAX_BYTES = 2 << 20;
const MAX_CARDS = 10_000;
const MAX_TITLE_BYTES = 500;
const ITEM = /^(?:(?:[-*+]|\d+[.)])(?:\s+|$|(?=\[))|[•◦▪●‣–—]\s*)?(?:(\[[ xX]?\]|[☐☑☒✅✓✔])\uFE0F?(?:\s+|$))?/u;
const HEADING_OR_RULE = /^(#{1,6}(\s|$)|([-*_=] *){3,}$)/;

export interface Seed {
  title: string;
  body: string;
}

/** Tasks between two rules are no front matter. */
function withoutFrontMatter(text: string): string {
  const read = readFrontMatter(text);
  if ('fault' in read || !isMap(read.document.contents)) return text;
  return read.document.contents.items.every(({ key }) => /^\w+$/.test(String(key))) ? read.body : text;
}

/** A card a line. In Markdown, headings and ticked items are none, and what is indented under an item is its body. */
function parseSeeds(text: string): Seed[] {
  const markdown = goalProse(withoutFrontMatter(text));
  const lines = markdown.split('\n');
  const seeds: (Seed & { ticked: boolean; listed: boolean; indent: number })[] = [];
  let fence: string | undefined;
  for (const [index, line] of lines.entries()) {
    const words = line.trim();
    const indent = line.search(/\S|$/);
    const last = seeds.at(-1);
    const [mark = '', box] = words.match(ITEM) ?? [];
    const opens = fence ? undefined : words.match(/^(`{3,}(?!.*`)|~{3,})/)?.[0];
    if (fence || opens || (last?.listed && !mark && indent > last.indent)) {
      if (last) last.body += `${line.replace(/^( {1,2}|\t)/, '')}\n`;
      fence = opens ?? (fence && words.startsWith(fence) ? undefined : fence);
      continue;
    }
    const underlined = !mark && /^={3,}\s*$/.test(lines[index + 1] ?? '');
    const whole = words.slice(mark.length);
    const title = oneLine(whole, MAX_TITLE_BYTES);
    if (!title || underlined || HEADING_OR_RULE.test(words)) continue;
    const body = Buffer.byteLength(whole) > MAX_TITLE_BYTES ? `${whole}\n` : '';
    seeds.push({ title, body, ticked: /[^[\] ☐]/.test(box ?? ''), listed: mark !== '', indent });
  }
  return seeds.filter(({ ticked }) => !ticked).map(({ title, body }) => ({ title, body: body.trim() }));
}

export function readSeeds(path: string): Seed[] {
  if (!statIfPresent(path)) throw new Refusal(`${path} is not there. Give --seed-backlog a file with a title a line.`);
  const text = readPersonsText(path, MAX_BYTES);
  if (text.includes('\0')) throw refusalAt(path, 1, 'this is not text. Give a text file with a title a line.');
  const seeds = parseSeeds(plain(text).replaceAll('\u00a0', ' '));
  if (seeds.length > MAX_CARDS) {
    throw new Refusal(`${path} has ${seeds.length} cards, over the limit of ${MAX_CARDS}. Split it between loops.`);
  }
  return seeds;
}

/** Puts in todo, in their order, the cards whose title is nowhere on the board, and answers how many. */
export function seedBoard(board: Board, seeds: Seed[]): number {
  if (seeds.length === 0) return 0;
  return board.locked(() => {
    const known = new Set(board.list().cards.map(({ title }) => title));
    const fresh = seeds.filter(({ title }) => !known.has(title) && known.add(title));
    for (const { title, body } of fresh) board.create({ title, body, status: 'todo' });
    return fresh.length;
  });
}
