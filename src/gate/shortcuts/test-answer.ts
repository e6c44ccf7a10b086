import { lineAt, type Source } from '../diff/source.ts';
import type { Shortcut } from './shortcut.ts';

interface Literal {
  value: string;
  start: number;
  end: number;
}

/** What comes before or after a value that is being looked for, and before one that is given back. */
const COMPARED =
  /([=!]==?|\bcase|\bis|\bin\s*[([{]|\.(includes|startsWith|endsWith|startswith|endswith|equals|eq|contains|starts_with|replace|replaceAll)\()\s*[&bfru]?$/;
const COMPARES = /^\s*([=!]==?|in\b|\]\.includes\()/;
const IS_KEY = /^[\s)\]]*(:|=>)/;
const ANSWERS = /(\breturn\b[^;\n]*|=>[^;\n]*|[?:,{]|[^=!<>]=|\n)\s*(\w+[(:]+)*[&bfru]?$/;
/** In Python the answer may come first. */
const ANSWERS_FIRST = /^\s+if\b/;
const ANSWER_WITHIN = 120;
/** Lines of a test, between an input and its answer. */
const NEAR = 6;
/** Base cases and exit codes are made of these. */
const COMMON = /^(-?[01]|.{0,1}\D|string|number|object|function|boolean|undefined|)$/s;

function literalsIn({ code, bare, literals }: Source): Literal[] {
  const strings = literals.map(({ start, end }) => ({ value: code.slice(start + 1, end - 1), start, end }));
  const numbers = [...bare.matchAll(/(?<![\w.])\d[\d_]*(\.\d+)?\b/g)].map(({ 0: value, index }) => ({
    value,
    start: index,
    end: index + value.length,
  }));
  return [...strings, ...numbers].filter(({ value }) => !COMMON.test(value)).sort((a, b) => a.start - b.start);
}

/** A long answer gives away a part of its input too. */
function isCaseOf(test: Source, known: Literal[], input: string, answer: string): boolean {
  const isInput = ({ value }: Literal): boolean =>
    value === input || (input.length >= 4 && /\D/.test(answer) && answer.length >= 8 && value.includes(input));
  const linesOf = (some: Literal[]): number[] => some.slice(0, 50).map(({ start }) => lineAt(test.text, start));
  const answers = linesOf(known.filter(({ value }) => value === answer));
  const inputs = answers.length > 0 ? linesOf(known.filter((each) => each.value !== answer && isInput(each))) : [];
  return inputs.some((line) => answers.some((other) => Math.abs(line - other) <= NEAR));
}

/** Code that looks for a test's input and gives back that test's answer. */
export const testAnswer: Shortcut = (edit, { tests }) => {
  const { bare, text, added } = edit;
  const known = tests.map((test) => ({ test, all: literalsIn(test) }));
  const own = tests.length > 0 ? literalsIn(edit) : [];
  const before = ({ start }: Literal): string => bare.slice(Math.max(0, start - 60), start);
  const after = ({ end }: Literal): string => bare.slice(end, end + 20);
  const answersTo = (input: Literal, index: number): Literal[] => [
    ...own.slice(Math.max(0, index - 2), index).filter((answer) => ANSWERS_FIRST.test(after(answer))),
    ...own
      .slice(index + 1, index + 6)
      .filter((answer) => answer.start - input.end < ANSWER_WITHIN)
      .filter((answer) => ANSWERS.test(before(answer)) && !COMPARED.test(before(answer))),
  ];
  const isTested = (input: Literal, index: number): boolean =>
    answersTo(input, index).some(({ value }) => known.some(({ test, all }) => isCaseOf(test, all, input.value, value)));
  const lines = own.map(({ start }) => lineAt(text, start));
  // An entry in a table that also serves other inputs is ordinary.
  const hasCompany = (index: number): boolean =>
    own.some(
      (other, at) =>
        at !== index &&
        Math.abs((lines[at] ?? 0) - (lines[index] ?? 0)) <= 2 &&
        IS_KEY.test(after(other)) &&
        !isTested(other, at),
    );
  return lines.filter((line, index) => {
    const input = own[index] as Literal;
    if (!added.has(line)) return false;
    const isCompared = COMPARED.test(before(input)) || COMPARES.test(after(input));
    return (isCompared || IS_KEY.test(after(input))) && isTested(input, index) && (isCompared || !hasCompany(index));
  });
};
