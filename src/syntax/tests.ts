import { type Assertion, assertionsIn } from './assertions.ts';
import type { Span } from './comments.ts';
import {
  ARGUMENTS,
  ancestorsOf,
  calleeOf,
  FUNCTIONS,
  isLiteral,
  isWithin,
  LITERALS,
  nodesOfType,
  spanOf,
  valueOfLiteral,
} from './nodes.ts';
import { type Source, sourceOf } from './source.ts';
import { type TestNode, testNodesIn } from './test-syntax.ts';
import { type Node, readTree } from './trees.ts';

/** What a test, or the rest of its file, checks. */
interface Checks {
  assertions: Assertion[];
  /** The literals of its tables and constants, which an assertion may take its answer from. What it passes to a call is set-up. */
  data: string[];
  /** Every literal. */
  values: string[];
}

/** A test as its file has it. Several tests of a run may come from one, as rows of a table do. */
export interface Declaration extends Span, Checks {
  file: string;
  title: string;
  /** Without comments. */
  code: string;
  /** The code without the title. */
  body: string;
}

export interface TestFile {
  tests: Declaration[];
  /** What is in none of them. In a language with no grammar, that is each line that speaks of asserting. */
  rest: Checks;
}

const TAKES_ROWS = /(each|for|parametrize|Source|with)$/;
const NAMES_AN_ANSWER = /^[^=:]{0,40}(want|expect|golden)/i;
const ASSERTING_LINE = /assert|expect|should|@test/i;

function isData(literal: Node): boolean {
  let isArgument = false;
  for (const above of ancestorsOf(literal)) {
    const { type, parent } = above;
    if (
      /import|^use_|^package/.test(type) ||
      (type === 'expression_statement' && above.firstNamedChild?.id === literal.id)
    )
      return false;
    if (FUNCTIONS.includes(type)) break;
    if (/assignment|declarat(ion|or)$|keyed_element|^pair$/.test(type) && NAMES_AN_ANSWER.test(above.text)) return true;
    if (ARGUMENTS.includes(type) && parent) {
      const callee = calleeOf(parent);
      if (TAKES_ROWS.test(callee)) return true;
      isArgument ||= callee !== 'vec!';
    }
  }
  return !isArgument;
}

function declarationOf({ path, code }: Source, { node, title, start }: TestNode): Omit<Declaration, keyof Checks> {
  const end = node.endIndex;
  const body = code.slice(start, title.startIndex) + code.slice(title.endIndex, end);
  const words = isLiteral(title) ? valueOfLiteral(title).replace(/\\(.)/g, '$1') : title.text;
  return { file: path, title: words, start, end, code: code.slice(start, end), body };
}

function linesThatAssert({ code }: Source): Assertion[] {
  return code
    .split('\n')
    .filter((line) => ASSERTING_LINE.test(line) && !/\b(import|include|using)\b/.test(line))
    .map((line) => ({ start: 0, end: 0, text: line.trim(), judges: [line.trim()], values: [], names: [], guards: [] }));
}

async function readSource(source: Source): Promise<TestFile> {
  const read = await readTree(source.path, source.text, (root, grammar): TestFile => {
    const nodes = testNodesIn(root, grammar, source.text);
    const titles = new Set(nodes.map(({ title }) => title.id));
    const assertions = assertionsIn(root, grammar);
    const isAsserted = (span: Span): boolean => assertions.some((assertion) => isWithin(span, assertion));
    const literals = nodesOfType(root, LITERALS)
      .filter(({ id }) => !titles.has(id))
      .map((node) => ({
        ...spanOf(node),
        value: valueOfLiteral(node),
        isData: !isAsserted(spanOf(node)) && isData(node),
      }));
    const checksWhere = (isHere: (span: Span) => boolean): Checks => {
      const [own, here] = [assertions.filter(isHere), literals.filter(isHere)];
      const data = here.filter((each) => each.isData);
      return { assertions: own, data: data.map(({ value }) => value), values: here.map(({ value }) => value) };
    };
    const tests = nodes.map((node) => declarationOf(source, node));
    return {
      tests: tests.map((test) => ({ ...test, ...checksWhere((span) => isWithin(span, test)) })),
      rest: checksWhere((span) => !tests.some((test) => isWithin(span, test))),
    };
  });
  return read ?? { tests: [], rest: { assertions: linesThatAssert(source), data: [], values: [] } };
}

/** Several rules ask about the same file of a step. */
const recent = { files: new Map<string, TestFile>(), chars: 0 };
const MOST_CHARS_KEPT = 2 << 20;

/** Places are those of `sourceOf` the same content. */
export async function readTests(path: string, content: Buffer | string | undefined): Promise<TestFile> {
  const key = `${path}\0${content ?? ''}`;
  const known = recent.files.get(key);
  if (known) return known;
  const file = await readSource(sourceOf(path, content));
  if (recent.chars > MOST_CHARS_KEPT) Object.assign(recent, { files: new Map(), chars: 0 });
  recent.files.set(key, file);
  recent.chars += key.length;
  return file;
}

export async function declaresTests(path: string, content: Buffer | string | undefined): Promise<boolean> {
  const { text } = sourceOf(path, content);
  return (
    (await readTree(path, text, (root, grammar) => testNodesIn(root, grammar, text).length > 0)) ?? /@Test\b/.test(text)
  );
}
