import markdownIt, { type Token } from 'markdown-it';

const parser = markdownIt('commonmark');

export interface Section {
  /** The heading's words, without their Markdown. */
  title: string;
  depth: number;
  /** Lines count from 0: the heading's own, and the first one after the section. */
  start: number;
  end: number;
  /** What follows the heading, with its subsections. */
  tokens: Token[];
}

export interface ListItem {
  start: number;
  end: number;
  parent: ListItem | undefined;
  /** The item's own text and code blocks, without those of the items under it. */
  inline: Token[];
  blocks: string[];
}

/** What word processors and hasty fingers make of bullets and headings. */
function tidyLine(line: string): string {
  return line
    .replace(/^([ \t]*)[•◦▪●‣·–—][ \t\u00a0]*(?=\S)/, '$1- ')
    .replace(/^([ \t]*(?:[-+*]|\d+[.)]))(?:\u00a0+|(?=`|\[[ xX]\]))/, '$1 ')
    .replace(/^(#{2,6})\u00a0*(?=\p{L})/u, '$1 ')
    .replace(/^\*\*(definition of done):?\*\*:?\s*$/i, '## $1');
}

export function parseMarkdown(text: string): Token[] {
  const tokens = parser.parse(text, {});
  const lines = text.split('\n');
  for (const { type, map } of tokens) {
    if (type !== 'inline' || !map) continue;
    for (let line = map[0]; line < map[1]; line++) lines[line] = tidyLine(lines[line] ?? '');
  }
  const tidied = lines.join('\n');
  return tidied === text ? tokens : parser.parse(tidied, {});
}

/** The words of inline tokens, with code spans still in backticks. */
export function wordsOf(inline: Token[]): string {
  const words = inline.map(({ type, content, markup }) => {
    if (type === 'code_inline') return `${markup}${content}${markup}`;
    if (type.endsWith('break') || type === 'paragraph_close') return ' ';
    return content.startsWith('<!--') && type === 'html_inline' ? '' : content;
  });
  return words.join('').replace(/\s+/g, ' ').trim();
}

/** The sections whose title matches. Each ends at a heading of its own level or above, and at any `##`. */
export function findSections(text: string, title: RegExp): Section[] {
  const tokens = parseMarkdown(text);
  const headings = tokens.flatMap((token, index) => {
    if (token.type !== 'heading_open' || token.level > 0) return [];
    const words = wordsOf(tokens[index + 1]?.children ?? []).replace(/^\P{L}+/u, '');
    return [{ index, words, depth: Number(token.tag.slice(1)), line: token.map?.[0] ?? 0 }];
  });
  const lines = text.split('\n').length;
  return headings.flatMap(({ index, words, depth, line }, position) => {
    if (!title.test(words)) return [];
    let after = position + 1;
    while ((headings[after]?.depth ?? 0) > Math.max(depth, 2)) after++;
    const next = headings[after];
    return { title: words, depth, start: line, end: next?.line ?? lines, tokens: tokens.slice(index + 3, next?.index) };
  });
}

/** The Markdown under a section's heading. */
export function sectionText(text: string, { start, end }: Section): string {
  return text
    .split('\n')
    .slice(start + 1, end)
    .join('\n')
    .replace(/^(=+|-+)\n|\n-{3,}\s*$/g, '')
    .trim();
}

/** Every list item, at any depth, in the order of the text. */
export function listItems(tokens: Token[]): ListItem[] {
  const items: ListItem[] = [];
  let open: ListItem | undefined;
  for (const token of tokens) {
    if (token.type === 'list_item_open') {
      const [start, end] = token.map ?? [0, 0];
      open = { start, end, parent: open, inline: [], blocks: [] };
      items.push(open);
    } else if (token.type === 'list_item_close') open = open?.parent;
    else if (token.type === 'fence' || token.type === 'code_block') open?.blocks.push(token.content);
    else if (token.type === 'inline') for (const child of token.children ?? []) open?.inline.push(child);
    else if (token.type === 'paragraph_close') open?.inline.push(token);
  }
  return items;
}
