import type { Span } from './comments.ts';
import {
  CALLS,
  calleeOf,
  FUNCTIONS,
  field,
  isLiteral,
  nodesOfType,
  partsOfNode,
  spanOf,
  statementsIn,
} from './nodes.ts';
import { type Node, readTree } from './trees.ts';

/** A function, or a handler of errors, that does no work. */
export interface IdleCode extends Span {
  /** A function's own name, or what it is assigned to. */
  name: string;
  /** The constant that it gives, if any. */
  value: string;
  /** It gets every error of some code. */
  catchesAll: boolean;
}

const HANDLERS = ['catch_clause', 'except_clause', 'rescue'];
const EVERY_ERROR =
  /^(catch|except|rescue)\s*(\(?\s*(\w+(: (any|unknown))?|\\?(Base|Runtime)?Exception\b.*|\\?Throwable\b.*)\s*\)?|StandardError.*|=>.*)?\s*:?$/;
const COLLECTIONS = /^(array|object|list|dictionary|hash|tuple|array_creation_expression)$/;
const WRAPPERS =
  /^(return|return_statement|expression_statement|expression_list|argument_list|parenthesized_expression|unary_expression)$/;

function isConstant(node: Node): boolean {
  if (isLiteral(node)) return !/\$\{|#\{|^f/.test(node.text) || node.text === 'false';
  return COLLECTIONS.test(node.type) && partsOfNode(node).every((part) => isConstant(field(part, 'value') ?? part));
}

/** What a statement gives or assigns, where that takes no work. Undefined where it does. */
function idleValue(statement: Node | undefined): string | undefined {
  if (!statement || /^(pass|continue)_statement$|^ellipsis$/.test(statement.type)) return '';
  if (isConstant(statement)) return statement.text;
  if (/^assignment(_expression)?$/.test(statement.type)) return idleValue(field(statement, 'right')) && '';
  const parts = partsOfNode(statement);
  return WRAPPERS.test(statement.type) && parts.length <= 1 ? idleValue(parts[0]) : undefined;
}

function nameOf(node: Node): string {
  const { parent } = node;
  const name = field(node, 'name') ?? field(parent, 'name') ?? field(parent, 'key') ?? field(parent, 'left');
  return name?.text.split('.').at(-1) ?? '';
}

function catchesAll(node: Node, body: Node | undefined): boolean {
  if (HANDLERS.includes(node.type)) {
    const head = node.text
      .slice(0, (body?.startIndex ?? node.endIndex) - node.startIndex)
      .replace(/#.*|\/\/.*/g, '')
      .trim();
    // Only in JavaScript is a lone word the error's name, and not its type.
    return EVERY_ERROR.test(head) && !/^(except|rescue) \(?(?!(Base)?Exception|StandardError)\w/.test(head);
  }
  const call = node.parent?.parent;
  if (!call || !CALLS.includes(call.type)) return false;
  return calleeOf(call).endsWith('.catch') || /^process\.on\(.(uncaughtException|unhandledRejection)/.test(call.text);
}

export async function idleCodeIn(path: string, text: string): Promise<IdleCode[]> {
  const found = await readTree(path, text, (root) =>
    nodesOfType(root, [...FUNCTIONS, ...HANDLERS]).flatMap((node): IdleCode[] => {
      const body = field(node, 'body') ?? partsOfNode(node).find(({ type }) => type === 'block');
      const isDocString = (statement: Node): boolean => /^("""|''')/.test(statement.text);
      const statements = statementsIn(body).filter((statement) => !isDocString(statement));
      const value = statements.length <= 1 ? idleValue(statements[0]) : undefined;
      return value === undefined
        ? []
        : [{ ...spanOf(node), name: nameOf(node), value, catchesAll: catchesAll(node, body) }];
    }),
  );
  return found ?? [];
}
