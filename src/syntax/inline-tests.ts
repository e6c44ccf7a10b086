import type { Span } from './comments.ts';
import { field, nodesOfType, partsOfNode, spanOf } from './nodes.ts';
import { markedFrom } from './test-syntax.ts';
import { type Node, readTree } from './trees.ts';

/** A stretch of a source file that is a test. Its key finds the same test in another form of the file. */
interface Part {
  key: string;
  start: number;
  end: number;
  /** It can stand at the end of the file, unlike an example in a comment. */
  movable?: boolean;
}

const RUST_EXAMPLE = /^[ \t]*\/\/[/!] ?```.*\n(?:[ \t]*\/\/[/!].*\n)*?[ \t]*\/\/[/!] ?```/gm;
const PYTHON_EXAMPLE = /^[ \t]*>>> .*(?:\n(?![ \t]*(?:$|"""|''')).*)*/gm;

function rustItems(root: Node, text: string): Part[] {
  return nodesOfType(root, ['mod_item', 'function_item']).flatMap((node): Part[] => {
    const [start, name] = [markedFrom(node), field(node, 'name')?.text];
    const isTest = /#\[(cfg\(test\)|(\w+::)*test)\]/.test(text.slice(start, node.startIndex)) && field(node, 'body');
    return isTest ? [{ key: `${node.type} ${name}`, start, end: node.endIndex, movable: true }] : [];
  });
}

function vitestBlocks(root: Node): Part[] {
  const blocks = partsOfNode(root).filter((node) => field(node, 'condition')?.text === '(import.meta.vitest)');
  return blocks.map((node) => ({ key: 'vitest', ...spanOf(node) }));
}

function stretches(text: string, pattern: RegExp, ownerAt: (index: number) => string | undefined): Part[] {
  return [...text.matchAll(pattern)].map(({ 0: all, index }) => ({
    key: ownerAt(index) ?? '',
    start: index,
    end: index + all.length,
  }));
}

async function found(path: string, text: string): Promise<Part[]> {
  if (path.endsWith('.py'))
    return stretches(text, PYTHON_EXAMPLE, (index) =>
      text
        .slice(0, index)
        .match(/\b(def|class) \w+/g)
        ?.at(-1),
    );
  if (!path.endsWith('.rs'))
    return (text.includes('import.meta.vitest') && (await readTree(path, text, vitestBlocks))) || [];
  const itemAfter = (index: number): string | undefined =>
    /^[ \t]*[a-z][^({=;\n]*/m.exec(text.slice(index))?.[0].trim();
  const items = (await readTree(path, text, (root) => rustItems(root, text))) ?? [];
  return [...items, ...stretches(text, RUST_EXAMPLE, itemAfter)].sort((a, b) => a.start - b.start);
}

/** The outermost parts, in order, each with a key of its own. */
async function partsOf(path: string, text: string): Promise<Part[]> {
  const parts: Part[] = [];
  const repeats = new Map<string, number>();
  for (const part of await found(path, text)) {
    if (part.start < (parts.at(-1)?.end ?? 0)) continue;
    repeats.set(part.key, (repeats.get(part.key) ?? 0) + 1);
    parts.push({ ...part, key: `${part.key} ${repeats.get(part.key)}` });
  }
  return parts;
}

export function inlineTestSpans(path: string, text: string): Promise<Span[]> {
  return partsOf(path, text);
}

/** The new source with the tests that were inside the old one: Rust's test items, doc tests, vitest's in-source tests. */
export async function withOldInlineTests(path: string, oldText: string, newText: string): Promise<string> {
  const [old, now] = [oldText.replaceAll('\r\n', '\n'), newText.replaceAll('\r\n', '\n')];
  const unplaced = new Map((await partsOf(path, old)).map((part) => [part.key, part]));
  let text = now;
  for (const { key, start, end } of unplaced.size > 0 ? (await partsOf(path, now)).reverse() : []) {
    const part = unplaced.get(key);
    if (part) text = text.slice(0, start) + old.slice(part.start, part.end) + text.slice(end);
    unplaced.delete(key);
  }
  const removed = [...unplaced.values()].filter(({ movable }) => movable);
  text = [text, ...removed.map(({ start, end }) => old.slice(start, end))].join('\n');
  return text === now ? newText : text;
}
