import { isMap } from 'yaml';
import { readFrontMatter } from '../system/front-matter.ts';
import { oneLine } from '../system/text.ts';
import { goalProse } from './prose.ts';

export interface Heading {
  depth: number;
  words: string;
}

/** Read line by line and not as CommonMark, since plans are typed in haste and their indents are seldom exact. */
export interface Line {
  text: string;
  kind: 'blank' | 'code' | 'heading' | 'item' | 'prose';
  indent: number;
  /** Without a heading's or an item's marks. */
  words: string;
  /** The headings that it stands under, the outermost first. A heading's own comes last. */
  under: Heading[];
  /** An item's checkbox. */
  box?: 'open' | 'ticked' | undefined;
  /** Kiro's mark, `[ ]*`. */
  isOptional?: boolean;
}

const ITEM =
  /^(?:(?:[-*+]|\d+[.)])(?:\s+|$|(?=\[))|[•◦▪●‣–—]\s*)?(?:(\[[ xX~/-]?\]|[☐☑☒✅✓✔])\uFE0F?(\\?\*)?(?:\s+|$))?/u;
const RULE = /^([-*_=] *){3,}$/;

/** Tasks between two rules are no front matter. */
function withoutFrontMatter(text: string): string {
  const read = readFrontMatter(text);
  if ('fault' in read || !isMap(read.document.contents)) return text;
  return read.document.contents.items.every(({ key }) => /^[\w-]+$/.test(String(key))) ? read.body : text;
}

function headingIn(words: string, isAlone: boolean, next: string): Heading | undefined {
  const [, marks, title = ''] = /^(#{1,6})(?:\s+(.*?)(?:\s+#+)?)?$/.exec(words) ?? [];
  if (marks) return { depth: marks.length, words: title.replaceAll('**', '') };
  if (/^={3,}$/.test(next)) return { depth: 1, words };
  return isAlone && /^-{3,}$/.test(next) ? { depth: 2, words } : undefined;
}

export function outlineOf(markdown: string): Line[] {
  // The comment keeps a first heading named Goal.
  const texts = goalProse(`.\n${withoutFrontMatter(markdown)}`)
    .split('\n')
    .slice(1);
  let under: Heading[] = [];
  let fence: string | undefined;
  return texts.map((text, index): Line => {
    const words = text.trim();
    const line = { text, words, under, indent: text.replaceAll('\t', '    ').search(/\S|$/) };
    const opens = fence ? undefined : words.match(/^(`{3,}(?!.*`)|~{3,})/)?.[0];
    if (fence || opens) {
      fence = opens ?? (fence && words.startsWith(fence) && /^[`~]+$/.test(words) ? undefined : fence);
      return { ...line, kind: 'code' };
    }
    if (!words || RULE.test(words)) return { ...line, kind: 'blank', text: '' };
    const [mark = '', box, star] = words.match(ITEM) ?? [];
    if (mark) {
      const ticked = /[xX☑☒✅✓✔]/u.test(box ?? '') ? 'ticked' : 'open';
      return {
        ...line,
        kind: 'item',
        words: words.slice(mark.length),
        box: box ? ticked : undefined,
        isOptional: Boolean(star),
      };
    }
    const isAlone = index > 0 && !texts[index - 1]?.trim();
    const heading = line.indent < 2 && headingIn(words, isAlone || index === 0, texts[index + 1]?.trim() ?? '');
    if (!heading) return { ...line, kind: 'prose' };
    under = [...under.filter(({ depth }) => depth < heading.depth), heading];
    return { ...line, kind: 'heading', words: heading.words, under };
  });
}

/** The lines as Markdown, moved to the left margin, without headings that have nothing under them, but for a title. */
export function textOf(lines: Line[]): string {
  const filled = new Set(lines.flatMap(({ kind, under }) => (kind === 'blank' || kind === 'heading' ? [] : under)));
  const first = lines.find(({ kind }) => kind !== 'blank')?.under.at(-1);
  if (first?.depth === 1) filled.add(first);
  const kept = lines.filter(({ kind, under }) => kind !== 'heading' || filled.has(under.at(-1) as Heading));
  const margin = kept.reduce((least, { text }) => (text.trim() ? Math.min(least, text.search(/\S/)) : least), Infinity);
  return kept
    .map(({ text }) => text.slice(margin))
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

/** The words of each open checkbox. */
export function openBoxesIn(text: string): string[] {
  return outlineOf(text).flatMap(({ box, words }) => (box === 'open' && words ? oneLine(words, 300) : []));
}
