import { EMPTYING, type Emptying, type Replacement } from './emptying.ts';
import { partsOfNode } from './nodes.ts';
import { type Node, readTree } from './trees.ts';

/** A function, or a value that the top of a file names. */
export interface Definition {
  kind: 'function' | 'value';
  name: string;
  line: number;
  /** Its code without layout, comments, and the definitions inside it. Two that do the same have the same. */
  code: string;
  /** Makes it do nothing. */
  emptied: Replacement;
}

function codeOf(node: Node, inner: Set<number>): string {
  if (node.type === 'comment') return '';
  if (node.childCount === 0 || node.type.includes('string')) return node.text;
  return node.children.map((child) => (child && !inner.has(child.id) ? codeOf(child, inner) : '')).join('');
}

function isInsideAny(node: Node, types: string[]): boolean {
  return node.parent !== null && (types.includes(node.parent.type) || isInsideAny(node.parent, types));
}

function read(root: Node, { functions, nameOf, emptyFunction, valuesIn, noValue }: Emptying): Definition[] {
  const named = root.descendantsOfType(functions).flatMap((node) => {
    const name = node && (nameOf(node) ?? (isInsideAny(node, functions) ? undefined : 'a function with no name'));
    return node && name ? { node, name } : [];
  });
  const ids = new Set(named.map(({ node }) => node.id));
  const describe = (node: Node): Pick<Definition, 'line' | 'code'> => ({
    line: node.startPosition.row + 1,
    code: codeOf(node, ids),
  });
  const values = partsOfNode(root)
    .flatMap(valuesIn)
    .filter(({ value }) => !ids.has(value.id));
  return [
    ...named.flatMap(({ node, name }): Definition[] => {
      const emptied = emptyFunction(node);
      return emptied ? [{ kind: 'function', name, ...describe(node), emptied }] : [];
    }),
    ...values.map(({ name, value }): Definition => {
      const emptied = { start: value.startIndex, end: value.endIndex, text: noValue(value) };
      return { kind: 'value', name, ...describe(value), emptied };
    }),
  ];
}

/** Those of a file in JavaScript, TypeScript, Python or Go. Any other has none. */
export async function definitionsIn(path: string, text: string): Promise<Definition[]> {
  const found = await readTree(path, text, (root, grammar) => EMPTYING[grammar] && read(root, EMPTYING[grammar]));
  return found ?? [];
}

export function withEmptied(text: string, { emptied }: Definition): string {
  return text.slice(0, emptied.start) + emptied.text + text.slice(emptied.end);
}
