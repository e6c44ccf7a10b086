import { createRequire } from 'node:module';
import { extname } from 'node:path';
import type { Language, Node } from '@vscode/tree-sitter-wasm';

export type { Node };

const PACKAGE = '@vscode/tree-sitter-wasm';
const LONGEST_PARSED = 500_000;

const GRAMMARS = {
  javascript: ['.js', '.mjs', '.cjs', '.jsx'],
  typescript: ['.ts', '.mts', '.cts', '.vue', '.svelte'],
  tsx: ['.tsx'],
  python: ['.py'],
  go: ['.go'],
  rust: ['.rs'],
  java: ['.java'],
  ruby: ['.rb'],
  php: ['.php'],
};

export type Grammar = keyof typeof GRAMMARS;

export function grammarOf(path: string): Grammar | undefined {
  return (Object.keys(GRAMMARS) as Grammar[]).find((name) => GRAMMARS[name].includes(extname(path)));
}

const load = createRequire(import.meta.url);
const languages = new Map<Grammar, Promise<Language>>();
let started: Promise<void> | undefined;

/** With spaces for all that is outside its `<script>` elements. */
function scriptsOf(component: string): string {
  const parts = component.split(/(?<=<script\b[^>]{0,200}>)([\s\S]*?)(?=<\/script>)/);
  return parts.map((part, index) => (index % 2 === 1 ? part : part.replace(/[^\n]/g, ' '))).join('');
}

/**
 * Parses a file and reads its tree, whose nodes are good only until `read` returns. Places are indexes into the text.
 * Undefined for a language with no grammar, and for a file too long to have been written by hand.
 */
export async function readTree<T>(
  path: string,
  text: string,
  read: (root: Node, grammar: Grammar) => T,
): Promise<T | undefined> {
  const grammar = grammarOf(path);
  if (!grammar || text.length > LONGEST_PARSED) return undefined;
  const { Language, Parser }: typeof import('@vscode/tree-sitter-wasm') = load(PACKAGE);
  started ??= Parser.init();
  await started;
  const language = languages.get(grammar) ?? Language.load(load.resolve(`${PACKAGE}/wasm/tree-sitter-${grammar}.wasm`));
  languages.set(grammar, language);
  const parser = new Parser().setLanguage(await language);
  const tree = parser.parse(/\.(vue|svelte)$/.test(path) ? scriptsOf(text) : text);
  try {
    return read(tree?.rootNode as Node, grammar);
  } finally {
    tree?.delete();
    parser.delete();
  }
}
