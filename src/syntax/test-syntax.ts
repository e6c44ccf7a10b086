import { argumentsOf, CALLS, calleeOf, field, nodesOfType } from './nodes.ts';
import type { Grammar, Node } from './trees.ts';

/** How a language declares a test: as a call with a title, or as a function with a name or a mark. */
interface TestSyntax {
  /** What such a call calls. */
  call?: RegExp;
  /** The types of such a function, and what its name or its marks must be. */
  functions?: string[];
  name?: RegExp;
  mark?: RegExp;
}

const SCRIPT: TestSyntax = {
  call: /^(x?test|x?it|specify|(t|st|tap|Deno)\.test)(\.(?!describe|step|before|after|use|extend|set)\w+)*$|^require$/,
};

const TEST_SYNTAX: Record<Grammar, TestSyntax> = {
  javascript: SCRIPT,
  typescript: SCRIPT,
  tsx: SCRIPT,
  python: { functions: ['function_definition'], name: /^test/ },
  go: { functions: ['function_declaration', 'method_declaration'], name: /^(Test(?!Main$)|Example|Fuzz)/ },
  rust: { functions: ['function_item'], mark: /#\[(\w+::)*(rs)?test\b/ },
  java: { functions: ['method_declaration'], mark: /@(\w+\.)*\w*Test\b/ },
  ruby: { call: /^(x?it|specify|test|scenario|example)$/, functions: ['method'], name: /^test_/ },
  php: { call: /^(it|test)$/, functions: ['method_declaration'], name: /^test/, mark: /@test\b|#\[\S*Test\b/ },
};

/** A test's node, the one that holds its title, and where it starts with its marks, which may hold its rows. */
export interface TestNode {
  node: Node;
  title: Node;
  start: number;
}

/** Where the decorators, attributes or doc comment above a function start. */
export function markedFrom(node: Node): number {
  if (node.parent?.type === 'decorated_definition') return node.parent.startIndex;
  const above = node.previousNamedSibling;
  return above &&
    (above.type === 'attribute_item' || /^\/\*\*[\s\S]*@test\b/.test(above.type === 'comment' ? above.text : ''))
    ? markedFrom(above)
    : node.startIndex;
}

function asCall(node: Node, { call }: TestSyntax): TestNode | undefined {
  // Of `test.each(rows)(title, body)`, only the outer call is the test.
  if (field(node.parent, 'function')?.id === node.id || !call?.test(calleeOf(node))) return undefined;
  const [title] = argumentsOf(node);
  const isBareRequire = field(node, 'function')?.text === 'require';
  const isTestModule = !node.text.startsWith('require') || /^require\(.(node:test|tape|ava).\)/.test(node.text);
  return title && !isBareRequire && isTestModule ? { node, title, start: node.startIndex } : undefined;
}

function asFunction(node: Node, { name, mark }: TestSyntax, text: string): TestNode | undefined {
  const [title, start] = [field(node, 'name'), markedFrom(node)];
  const isTest = title && (name?.test(title.text) || mark?.test(text.slice(start, title.startIndex)));
  return isTest ? { node, title, start } : undefined;
}

export function testNodesIn(root: Node, grammar: Grammar, text: string): TestNode[] {
  const syntax = TEST_SYNTAX[grammar];
  const types = [...(syntax.call ? CALLS : []), ...(syntax.functions ?? [])];
  return nodesOfType(root, types).flatMap(
    (node) => (CALLS.includes(node.type) ? asCall(node, syntax) : asFunction(node, syntax, text)) ?? [],
  );
}
