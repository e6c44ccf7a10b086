import type { Span } from './comments.ts';
import type { Node } from './trees.ts';

/* The kinds of node that all the grammars have, each under its own names. */

export const CALLS: string[] = [
  ...['call_expression', 'call', 'method_invocation', 'macro_invocation'],
  ...['function_call_expression', 'member_call_expression', 'scoped_call_expression'],
];
export const ARGUMENTS: string[] = ['arguments', 'argument_list', 'token_tree', 'annotation_argument_list'];
export const FUNCTIONS: string[] = [
  ...['function_declaration', 'function_expression', 'arrow_function', 'method_definition', 'function_definition'],
  ...['lambda', 'method_declaration', 'func_literal', 'function_item', 'closure_expression', 'lambda_expression'],
  ...['method', 'singleton_method', 'do_block', 'anonymous_function'],
];
export const LITERALS: string[] = [
  ...['string', 'template_string', 'regex', 'number', 'true', 'false', 'null', 'undefined', 'integer', 'float', 'none'],
  ...['nil', 'simple_symbol', 'heredoc_body', 'boolean', 'encapsed_string', 'heredoc', 'nowdoc', 'string_literal'],
  ...[
    'raw_string_literal',
    'interpreted_string_literal',
    'int_literal',
    'float_literal',
    'rune_literal',
    'char_literal',
  ],
  ...['integer_literal', 'boolean_literal', 'null_literal', 'character_literal', 'decimal_integer_literal'],
  ...['decimal_floating_point_literal', 'hex_integer_literal'],
];
const NOT_OF_THE_NAME = [...ARGUMENTS, ...FUNCTIONS, ...LITERALS, 'block', 'type_arguments'];

export function field(node: Node | null | undefined, name: string): Node | undefined {
  return node?.childForFieldName(name) ?? undefined;
}

export function isComment({ type }: Node): boolean {
  return type.endsWith('comment');
}

/** Its named children, without comments. */
export function partsOfNode(node: Node | null | undefined): Node[] {
  return node?.namedChildren.flatMap((child) => (child && !isComment(child) ? child : [])) ?? [];
}

/** In the order of the text. A type's keyword, such as `string`, is not among them. */
export function nodesOfType(root: Node, types: string[]): Node[] {
  return root.descendantsOfType(types).flatMap((node) => (node?.isNamed ? node : []));
}

/** From the parent outwards. */
export function* ancestorsOf(node: Node): Generator<Node> {
  for (let above = node.parent; above; above = above.parent) yield above;
}

export function spanOf({ startIndex, endIndex }: Node): Span {
  return { start: startIndex, end: endIndex };
}

export function isWithin(inner: Span, outer: Span): boolean {
  return inner.start >= outer.start && inner.end <= outer.end;
}

export function isLiteral(node: Node): boolean {
  return LITERALS.includes(node.type) && node.isNamed;
}

/** Whatever its quotes. */
export function valueOfLiteral({ text }: Node): string {
  return text.replace(/^[a-z]{0,2}("""|'''|["'`])([\s\S]*)\1$/i, '$2').replace(/\\(["'`])/g, '$1');
}

/** What is called, without any arguments: `expect.not.toBe` for `expect(a).not.toBe(b)`. */
export function calleeOf(node: Node): string {
  if (NOT_OF_THE_NAME.includes(node.type) || isComment(node)) return '';
  if (node.childCount === 0 || node.type === 'variable_name') return node.text.replace(/^(->|::|\?\.)$/, '.');
  return node.children.map((child) => (child ? calleeOf(child) : '')).join('');
}

export function argumentsOf(call: Node): Node[] {
  return partsOfNode(field(call, 'arguments')).map((each) => (each.type === 'argument' && each.lastNamedChild) || each);
}

/** The statements of a function's or a handler's body, or its one expression. */
export function statementsIn(body: Node | undefined): Node[] {
  if (!body) return [];
  if (!/^(statement_block|block|compound_statement|body_statement|statement_list|then)$/.test(body.type)) return [body];
  return partsOfNode(body).flatMap((part) => (part.type === 'statement_list' ? partsOfNode(part) : part));
}
