import type { Span } from './comments.ts';

/** A stretch of a source file that is a test. Its key finds the same test in another form of the file. */
interface Part {
  key: string;
  start: number;
  end: number;
  /** It can stand at the end of the file, unlike an example in a comment. */
  movable?: boolean;
}

const RUST_ITEM =
  /#\[(?:cfg\(test\)|(?:\w+::)*test)\](?:\s*#\[.*\])*\s*(?:pub\S* )?(?:async )?((?:mod|fn) \w+)[^{;]*\{/g;
const RUST_TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|\br(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.|[^'\\])'|[{}]/g;
const RUST_EXAMPLE = /^[ \t]*\/\/[/!] ?```.*\n(?:[ \t]*\/\/[/!].*\n)*?[ \t]*\/\/[/!] ?```/gm;
const PYTHON_EXAMPLE = /^[ \t]*>>> .*(?:\n(?![ \t]*(?:$|"""|''')).*)*/gm;
const VITEST_BLOCK = /^if \(import\.meta\.vitest\)[\s\S]*?^\}/gm;

function closingBrace(text: string, from: number): number {
  let depth = 1;
  for (const { 0: token, index } of text.slice(from).matchAll(RUST_TOKEN)) {
    depth += token === '{' ? 1 : token === '}' ? -1 : 0;
    if (depth === 0) return from + index + 1;
  }
  return text.length;
}

function rustItems(text: string): Part[] {
  return [...text.matchAll(RUST_ITEM)].map(({ 0: head, 1: key = '', index }) => ({
    key,
    start: index,
    end: closingBrace(text, index + head.length),
    movable: true,
  }));
}

function stretches(text: string, pattern: RegExp, ownerAt: (index: number) => string | undefined): Part[] {
  return [...text.matchAll(pattern)].map(({ 0: all, index }) => ({
    key: ownerAt(index) ?? '',
    start: index,
    end: index + all.length,
  }));
}

function found(path: string, text: string): Part[] {
  if (path.endsWith('.py'))
    return stretches(text, PYTHON_EXAMPLE, (index) =>
      text
        .slice(0, index)
        .match(/\b(def|class) \w+/g)
        ?.at(-1),
    );
  if (!path.endsWith('.rs')) return stretches(text, VITEST_BLOCK, () => 'vitest');
  const itemAfter = (index: number): string | undefined =>
    /^[ \t]*[a-z][^({=;\n]*/m.exec(text.slice(index))?.[0].trim();
  return [...rustItems(text), ...stretches(text, RUST_EXAMPLE, itemAfter)].sort((a, b) => a.start - b.start);
}

/** The outermost parts, in order, each with a key of its own. */
function partsOf(path: string, text: string): Part[] {
  const parts: Part[] = [];
  const repeats = new Map<string, number>();
  for (const part of found(path, text)) {
    if (part.start < (parts.at(-1)?.end ?? 0)) continue;
    repeats.set(part.key, (repeats.get(part.key) ?? 0) + 1);
    parts.push({ ...part, key: `${part.key} ${repeats.get(part.key)}` });
  }
  return parts;
}

export function inlineTestSpans(path: string, text: string): Span[] {
  return partsOf(path, text);
}

/** The new source with the tests that were inside the old one: Rust's test items, doc tests, vitest's in-source tests. */
export function withOldInlineTests(path: string, oldText: string, newText: string): string {
  const [old, now] = [oldText.replaceAll('\r\n', '\n'), newText.replaceAll('\r\n', '\n')];
  const unplaced = new Map(partsOf(path, old).map((part) => [part.key, part]));
  let text = now;
  for (const { key, start, end } of unplaced.size > 0 ? partsOf(path, now).reverse() : []) {
    const part = unplaced.get(key);
    if (part) text = text.slice(0, start) + old.slice(part.start, part.end) + text.slice(end);
    unplaced.delete(key);
  }
  const removed = [...unplaced.values()].filter(({ movable }) => movable);
  text = [text, ...removed.map(({ start, end }) => old.slice(start, end))].join('\n');
  return text === now ? newText : text;
}
