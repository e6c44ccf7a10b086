import { field, partsOfNode } from './nodes.ts';
import { type Grammar, grammarOf, type Node } from './trees.ts';

/*
 * How each language's definitions are found, and made to do nothing. A function gets an early return and keeps its
 * body, so that it still compiles: its imports and variables stay in use, and its types stay as they were.
 */

/** Puts `text` in the place of the stretch from `start` to `end`. */
export interface Replacement {
  start: number;
  end: number;
  text: string;
}

export interface Emptying {
  /** The types of node that are functions. */
  functions: string[];
  /** Undefined for one that only counts as a part of the function around it. */
  nameOf(node: Node): string | undefined;
  /** Undefined where it does nothing already. */
  emptyFunction(node: Node): Replacement | undefined;
  /** The values that a statement at the top of a file gives names to. */
  valuesIn(statement: Node): { name: string; value: Node }[];
  noValue(value: Node): string;
}

const insertAt = (index: number, text: string): Replacement => ({ start: index, end: index, text });

function scriptName(node: Node): string | undefined {
  const { parent } = node;
  const own = field(node, 'name')?.text;
  if (own) return own;
  if (parent?.type === 'export_statement') return 'default';
  if (parent?.type !== 'arguments')
    return (field(parent, 'name') ?? field(parent, 'key') ?? field(parent, 'property') ?? field(parent, 'left'))?.text;
  // A handler goes by its route or its event, and a wrapped function by what it is assigned to.
  const [first] = partsOfNode(parent);
  if (first?.type === 'string') return `${field(parent.parent, 'function')?.text.split('.').at(-1)}(${first.text})`;
  const declaration = parent.parent?.parent;
  const isAtTop = /^(program|export_statement)$/.test(declaration?.parent?.parent?.type ?? '');
  return declaration?.type === 'variable_declarator' && isAtTop ? field(declaration, 'name')?.text : undefined;
}

function scriptValues(statement: Node): { name: string; value: Node }[] {
  const exported = statement.type === 'export_statement' && field(statement, 'value');
  if (exported) return [{ name: 'default', value: exported }];
  return partsOfNode(field(statement, 'declaration') ?? statement).flatMap((part) => {
    const name = field(part, part.type === 'assignment_expression' ? 'left' : 'name');
    const value = field(part, part.type === 'assignment_expression' ? 'right' : 'value');
    const isDefinition = /^(variable_declarator|assignment_expression)$/.test(part.type);
    return isDefinition && name && value && !/^require\(/.test(value.text) ? { name: name.text, value } : [];
  });
}

/** `always` is a condition that holds, though no compiler or linter can tell. */
function script(always: string, nothing: string): Emptying {
  const noValue = ({ text }: Node): string => `((${always}) ? ${nothing} : (${text}))`;
  return {
    functions: [
      'function_declaration',
      'function_expression',
      'generator_function_declaration',
      'generator_function',
      'arrow_function',
      'method_definition',
    ],
    nameOf: scriptName,
    emptyFunction(node) {
      const body = field(node, 'body');
      if (!body) return undefined;
      if (body.type !== 'statement_block') return { start: body.startIndex, end: body.endIndex, text: noValue(body) };
      const statements = partsOfNode(body);
      const superCall = statements.find(({ text }) => text.startsWith('super('));
      if (statements.at(-1)?.id === superCall?.id) return undefined;
      const returnsNothing =
        field(node, 'name')?.text === 'constructor' || node.children.some((part) => part?.type === 'set');
      return insertAt(
        superCall?.endIndex ?? body.startIndex + 1,
        `;if (${always}) return ${returnsNothing ? '' : nothing};`,
      );
    },
    valuesIn: scriptValues,
    noValue,
  };
}

const python: Emptying = {
  functions: ['function_definition'],
  nameOf: (node) => field(node, 'name')?.text,
  emptyFunction(node) {
    const body = field(node, 'body');
    const first = partsOfNode(body).find(({ text }) => !/^(pass$|\.\.\.$|[rR]?["'])/.test(text));
    if (!first) return undefined;
    const { column, row } = first.startPosition;
    const indent = node.text.split('\n')[row - node.startPosition.row]?.slice(0, column) ?? '';
    const hasOwnLine = row > node.startPosition.row && indent.trim() === '';
    return insertAt(first.startIndex, hasOwnLine ? `return\n${indent}` : 'return; ');
  },
  valuesIn: (statement) =>
    partsOfNode(statement).flatMap((part) => {
      const [name, value] = [field(part, 'left'), field(part, 'right')];
      return part.type === 'assignment' && name && value ? { name: name.text, value } : [];
    }),
  noValue: () => 'None',
};

function zeroValues(result: Node | undefined): string {
  if (!result) return '';
  if (result.type !== 'parameter_list') return `*new(${result.text})`;
  const results = partsOfNode(result);
  return results.some((each) => field(each, 'name')) ? '' : results.map(({ text }) => `*new(${text})`).join(', ');
}

const go: Emptying = {
  functions: ['function_declaration', 'method_declaration'],
  nameOf: (node) => field(node, 'name')?.text,
  emptyFunction(node) {
    const body = field(node, 'body');
    // No test can call `main`.
    if (!body || partsOfNode(body).length === 0 || field(node, 'name')?.text === 'main') return undefined;
    return insertAt(body.startIndex + 1, ` if true { return ${zeroValues(field(node, 'result'))} };`);
  },
  // A value has a type there, and no zero without it.
  valuesIn: () => [],
  noValue: ({ text }) => text,
};

const typescript = script('Date as unknown', '(undefined as never)');

export const EMPTYING: Partial<Record<Grammar, Emptying>> = {
  javascript: script('Date', 'undefined'),
  typescript,
  tsx: typescript,
  python,
  go,
};

export function canBeEmptied(path: string): boolean {
  return (grammarOf(path) ?? '') in EMPTYING;
}
