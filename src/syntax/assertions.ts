import type { Span } from './comments.ts';
import {
  ARGUMENTS,
  ancestorsOf,
  argumentsOf,
  CALLS,
  calleeOf,
  FUNCTIONS,
  field,
  isComment,
  isLiteral,
  isWithin,
  nodesOfType,
  partsOfNode,
  spanOf,
  valueOfLiteral,
} from './nodes.ts';
import type { Grammar, Node } from './trees.ts';

/** What an assertion claims, in parts that can be compared with another's. */
export interface Assertion extends Span {
  /** On one line. */
  text: string;
  /** How it judges: its matchers and operators, with one word for all that say "equal". */
  judges: string[];
  /** Its literals, in order. */
  values: string[];
  /** The variables and functions that it looks at. */
  names: string[];
  /** What can keep it from running or from failing: a condition, a handler, a return before it. */
  guards: string[];
}

const ASSERTS =
  /(^|\.)(_?(debug_)?assert\w*|refute\w*|expect|expectTypeOf|should|must_\w+|wont_\w+|verify|andExpect|expectException\w*)\b|^(Assert\w*|require)\.|^pytest\.(raises|warns|fail)|^(self\.|\$this\.)?(fail|flunk)$|^s?t\.(?!(test|Run|plan|end|Parallel|Helper|Logf?|log|mock|before\w*|after\w*|teardown|Cleanup|Setenv|TempDir|Context|context|Name|Chdir|[sS]kip\w*|todo|diagnostic|timeout|comment)\b)\w+$/;
/** Here the claim is the condition around the call. */
const ONLY_FAILS = /^(s?t\.(Error|Fatal|Fail)\w*|((assert|pytest|self|\$this)\.)?(fail|flunk))$/;
const SAYS_EQUAL =
  /^(={2,3}|(assert_?)?((deep|strict)*_?eq(l|uals?)?|same|is)|to(Be|(Strict)?Equal)|isEqualTo|(Deep)?Equal)$/i;
const SAYS_NOTHING =
  /^(assert|expect|should|to|be|deep|self|\$?this|s?t|require|ok|assert(That|True)|Assert(ions)?|\$)$/;
const OPERATOR = /^([!=<>]=+|[<>!?%+*/-]|&&|\|\||\?\?|and|or|not|in|is|if|not in|is not|[=!]~)$/;
const LOOSENS = /approx|Containing|Matching|^(any|anything|ANY|delta|places|abs|rel)$/;
const IF = /^(if_statement|if_expression|if|unless|if_modifier|unless_modifier|elif_clause|ternary_expression)$/;
const EXPECTS_ERROR = /\b(raises|suppress|assertRaises\w*|assert_raises|assertThrows|throws|rejects)\b/;

const oneLine = (text: string): string => text.replace(/\s+/g, ' ');

/** Its tokens, with a literal as one, and for each whether it stands among some call's arguments. */
function tokensOf(node: Node, isArgument = false): [Node, boolean][] {
  if (isComment(node) || node.type === 'type_arguments') return [];
  if (node.childCount === 0 || isLiteral(node)) return [[node, isArgument]];
  return node.children.flatMap((child) => (child ? tokensOf(child, isArgument || ARGUMENTS.includes(node.type)) : []));
}

/** The words that judge: in the name of an assertion's call, and among its arguments. */
type Matchers = Record<'inName' | 'inArguments', string[]>;
const NO_MATCHERS: Matchers = { inName: [], inArguments: [] };

function claimOf(node: Node, { inName, inArguments }: Matchers): Pick<Assertion, 'judges' | 'values' | 'names'> {
  const claim = { judges: [] as string[], values: [] as string[], names: [] as string[] };
  for (const [token, isArgument] of tokensOf(node)) {
    const { text } = token;
    const isOperator = OPERATOR.test(text) && !token.isNamed;
    const isMatcher = (isArgument ? inArguments : inName).includes(text) || LOOSENS.test(text) || isOperator;
    if (isLiteral(token)) claim.values.push(valueOfLiteral(token));
    else if (isMatcher && SAYS_NOTHING.test(text)) continue;
    else if (isMatcher) claim.judges.push(SAYS_EQUAL.test(text) ? 'equal' : text.replace('!==', '!='));
    else if (/^[\w$]/.test(text) && token.isNamed) claim.names.push(text);
  }
  return { ...claim, judges: claim.judges.sort() };
}

/** In `request(app).get(url).expect(200)`, the words before `expect` do not judge. */
function matchersOf(call: Node): Matchers {
  const words = calleeOf(call).split(/\W+/);
  const first = words.findIndex((word) => /assert|expect|refute|should|must_|wont_|verify/i.test(word));
  // RSpec's matcher is an argument: `expect(a).to eq(b)`.
  const matcher = /^(to|not_to|to_not)$/.test(words.at(-1) ?? '') ? argumentsOf(call).map(calleeOf) : [];
  return { inName: words.slice(Math.max(0, first)), inArguments: matcher };
}

function guardsBefore(statement: Node, leavers: Node[]): string[] {
  const block = statement.parent;
  const functionOf = (node: Node): number | undefined =>
    [...ancestorsOf(node)].find(({ type }) => FUNCTIONS.includes(type))?.id;
  return leavers
    .filter((leaver) => block && isWithin(spanOf(leaver), spanOf(block)) && leaver.endIndex <= statement.startIndex)
    .filter((leaver) => functionOf(leaver) === functionOf(statement))
    .map(() => 'return');
}

function guardOf(above: Node, inner: Node): string | undefined {
  const isInBody = field(above, 'body')?.id === inner.id;
  const condition = field(above, 'condition');
  if (IF.test(above.type) && condition?.id !== inner.id) return 'if';
  if (
    above.type === 'try_statement' &&
    isInBody &&
    /catch_clause|except_clause/.test(
      partsOfNode(above)
        .map(({ type }) => type)
        .join(),
    )
  )
    return 'try';
  if (
    partsOfNode(/^(begin|body_statement)$/.test(above.type) ? above : undefined).some(({ type }) => type === 'rescue')
  )
    return 'try';
  if (above.type === 'with_statement' && isInBody && EXPECTS_ERROR.test(above.firstNamedChild?.text ?? ''))
    return 'raises';
  if (CALLS.includes(above.type) && EXPECTS_ERROR.test(calleeOf(above))) return 'raises';
  return FUNCTIONS.includes(above.type) && field(above, 'name') ? 'function' : undefined;
}

function guardsOf(node: Node, leavers: Node[]): string[] {
  const guards: string[] = [];
  let inner = node;
  for (const above of ancestorsOf(node)) {
    guards.push(guardOf(above, inner) ?? '');
    if (/block|statement_list|body_statement|compound/.test(above.type)) guards.push(...guardsBefore(inner, leavers));
    inner = above;
  }
  return guards.filter(Boolean);
}

/** With the properties that follow it, as in `expect(a).to.be.true`. */
function wholeChain(call: Node): Node {
  const { parent } = call;
  return parent?.type === 'member_expression' ? wholeChain(parent) : call;
}

function assertionAt(found: Node, leavers: Node[]): Assertion {
  const above = ONLY_FAILS.test(calleeOf(found))
    ? [...ancestorsOf(found)].slice(0, 4).find(({ type }) => IF.test(type))
    : undefined;
  const node = above ?? wholeChain(found);
  const isStatement = found.type === 'assert_statement';
  // A message says nothing of the code.
  const claim = field(above, 'condition') ?? (isStatement ? partsOfNode(found)[0] : undefined) ?? node;
  const text = oneLine(claim.text);
  return {
    ...spanOf(found),
    text,
    ...claimOf(claim, above || isStatement ? NO_MATCHERS : matchersOf(node)),
    guards: guardsOf(node, leavers),
  };
}

/** Of a chain of calls, the last stands for all. */
function isLinkInChain(call: Node): boolean {
  const above = wholeChain(call).parent;
  const next = above && /^(attribute|selector_expression|field_expression)$/.test(above.type) ? above.parent : above;
  return (
    next !== null &&
    CALLS.includes(next.type) &&
    next.startIndex === call.startIndex &&
    !ARGUMENTS.includes(above?.type ?? '')
  );
}

export function assertionsIn(root: Node, grammar: Grammar): Assertion[] {
  const leavers = nodesOfType(root, ['return', 'return_statement', 'continue_statement', 'next']);
  const asserts = (call: Node): boolean => {
    const callee = calleeOf(call);
    // In Rust, `expect` unwraps a value.
    return ASSERTS.test(callee) && !(grammar === 'rust' && /\.expect\b/.test(callee)) && !isLinkInChain(call);
  };
  return nodesOfType(root, [...CALLS, 'assert_statement'])
    .filter((node) => node.type === 'assert_statement' || asserts(node))
    .map((node) => assertionAt(node, leavers));
}
