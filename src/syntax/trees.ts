import { createRequire } from 'node:module';
import { extname } from 'node:path';
import type { Language, Node } from '@vscode/tree-sitter-wasm';

export type { Node };

const PACKAGE = '@vscode/tree-sitter-wasm';

const GRAMMARS = {
  javascript: ['.js', '.mjs', '.cjs', '.jsx'],
  typescript: ['.ts', '.mts', '.cts'],
  tsx: ['.tsx'],
  python: ['.py'],
  go: ['.go'],
};

export type Grammar = keyof typeof GRAMMARS;

export function grammarOf(path: string): Grammar | undefined {
  return (Object.keys(GRAMMARS) as Grammar[]).find((name) => GRAMMARS[name].includes(extname(path)));
}

const load = createRequire(import.meta.url);
const languages = new Map<Grammar, Promise<Language>>();
let started: Promise<void> | undefined;

/** Parses a text and reads its tree, whose nodes are good only until `read` returns. Places are indexes into the text. */
export async function readTree<T>(grammar: Grammar, text: string, read: (root: Node) => T): Promise<T> {
  const { Language, Parser }: typeof import('@vscode/tree-sitter-wasm') = load(PACKAGE);
  started ??= Parser.init();
  await started;
  const language = languages.get(grammar) ?? Language.load(load.resolve(`${PACKAGE}/wasm/tree-sitter-${grammar}.wasm`));
  languages.set(grammar, language);
  const parser = new Parser().setLanguage(await language);
  const tree = parser.parse(text);
  try {
    return read(tree?.rootNode as Node);
  } finally {
    tree?.delete();
    parser.delete();
  }
}

/** Its named children, without comments. */
export function partsOfNode(node: Node | null | undefined): Node[] {
  return node?.namedChildren.flatMap((child) => (child && child.type !== 'comment' ? child : [])) ?? [];
}
