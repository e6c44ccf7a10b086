import type { Source } from '../../syntax/source.ts';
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
const MOST_PLACES = 30;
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

/** For each value of the tests, those that stand near it. */
function neighboursIn(tests: Source[]): (value: string) => string[] {
  const places = new Map<string, { test: Source; all: Literal[]; index: number }[]>();
  for (const test of tests) {
    const all = literalsIn(test);
    for (const [index, { value }] of all.entries()) {
      const known = places.get(value) ?? [];
      if (known.length < MOST_PLACES) places.set(value, [...known, { test, all, index }]);
    }
  }
  return (value) =>
    (places.get(value) ?? []).flatMap(({ test, all, index }) => {
      const line = test.lineAt(all[index]?.start ?? 0);
      const around = all.slice(Math.max(0, index - 20), index + 20);
      return around.filter(({ start }) => Math.abs(test.lineAt(start) - line) <= NEAR).map((each) => each.value);
    });
}

/** A long answer gives away a part of its input too. */
function isCase(input: string, answer: string, nearAnswer: string[]): boolean {
  const mayBePart = input.length >= 4 && /\D/.test(answer) && answer.length >= 8;
  return nearAnswer.some((value) => value !== answer && (value === input || (mayBePart && value.includes(input))));
}

/** Code that looks for a test's input and gives back that test's answer. */
export const testAnswer: Shortcut = (edit, { tests }) => {
  const { bare, added } = edit;
  const near = neighboursIn(tests);
  const own = tests.length > 0 ? literalsIn(edit) : [];
  const before = ({ start }: Literal): string => bare.slice(Math.max(0, start - 60), start);
  const after = ({ end }: Literal): string => bare.slice(end, end + 20);
  const answersTo = (input: Literal, index: number): Literal[] => [
    ...own.slice(Math.max(0, index - 2), index).filter((answer) => ANSWERS_FIRST.test(after(answer))),
    ...own
      .slice(index + 1, index + 6)
      .filter((answer) => answer.start - input.end < ANSWER_WITHIN)
      .filter((answer) => !(COMPARED.test(before(input)) && /,\s*$/.test(before(answer))))
      .filter((answer) => ANSWERS.test(before(answer)) && !COMPARED.test(before(answer))),
  ];
  const isTested = (input: Literal, index: number): boolean =>
    answersTo(input, index).some(({ value }) => isCase(input.value, value, near(value)));
  const lines = own.map(({ start }) => edit.lineAt(start));
  // An entry in a table that also serves other inputs is ordinary.
  const hasCompany = (index: number): boolean =>
    Array.from({ length: 17 }, (_, offset) => index - 8 + offset).some((at) => {
      const other = at !== index && own[at];
      const isNear = Math.abs((lines[at] ?? 0) - (lines[index] ?? 0)) <= 2;
      return other && isNear && IS_KEY.test(after(other)) && !isTested(other, at);
    });
  return lines.filter((line, index) => {
    const input = own[index] as Literal;
    if (!added.has(line)) return false;
    const isCompared = COMPARED.test(before(input)) || COMPARES.test(after(input));
    return (isCompared || IS_KEY.test(after(input))) && isTested(input, index) && (isCompared || !hasCompany(index));
  });
};
