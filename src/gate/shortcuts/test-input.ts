import type { Source } from '../../syntax/source.ts';
import type { Shortcut } from './shortcut.ts';

/* Values are read from tokens, and not from a tree, so that this serves in every language whose strings are known. */

/** A number or a string. A string that only lists numbers, such as "4,4,2", counts as those. */
interface Value {
  value: string;
  start: number;
  end: number;
}

const NUMBER = /(?<![\w.])\d+(\.\d+)?\b/g;
const LISTS_NUMBERS = /^.[[(]?\d+(?:[, ]+\d+)+[\])]?.$/;
/** What stands between the items of one list, arguments or record. */
const BETWEEN_ITEMS = /^\s*,\s*(\w+\s*(:|=>?)\s*)?-?$/;
/** What stands before a list that is compared as a whole or is a key, and what stands after. */
const COMPARED_WITH = /([=!]==?|\b(case|when)|\b\w*(Equal|equal|eq)\w*\(.*)\s*[\w\s.[\]!&]*[[({"]+\s*$/;
const COMPARES = /^\s*,?[\])}"]+\s*([=!]==?|=>|:\s*\S|\.equals)/;
const EQUALS = /(===?|\b(case|when|is))\s*-?$/;
/** What stands between a comparison and the constant that it leads to. */
const LEADS_TO = /^[\s)\]}]*([{:?]|=>|then|->)?\s*(return\s+)?-?$/;
const TRIVIAL = /^[01]?$/;

function valuesIn({ code, bare, literals }: Source): Value[] {
  const numbersIn = (text: string, offset: number): Value[] =>
    Array.from(text.matchAll(NUMBER), ({ 0: value, index }) => ({
      value,
      start: offset + index,
      end: offset + index + value.length,
    }));
  const strings = literals.flatMap(({ start, end }) => {
    const text = code.slice(start, end);
    return LISTS_NUMBERS.test(text) ? numbersIn(text, start) : [{ value: text.slice(1, -1), start, end }];
  });
  const isIndex = ({ start, end }: Value): boolean =>
    /[\w\]]\[$/.test(bare.slice(Math.max(0, start - 2), start)) && bare[end] === ']';
  return [...strings, ...numbersIn(bare, 0).filter((each) => !isIndex(each))].sort((a, b) => a.start - b.start);
}

/** The values in their lists. One that stands alone is a list of one. */
function listsIn(source: Source): Value[][] {
  const lists: Value[][] = [];
  for (const value of valuesIn(source)) {
    const last = lists.at(-1)?.at(-1);
    if (last && BETWEEN_ITEMS.test(source.code.slice(last.end, value.start))) lists.at(-1)?.push(value);
    else lists.push([value]);
  }
  return lists;
}

const keyOf = (values: Value[]): string => JSON.stringify(values.map(({ value }) => value));

/** Code that looks for a whole list of a test's values, for all the arguments of one of its calls, or for a benchmark's input. */
export const testInput: Shortcut = (edit, { tests, benchmarks }) => {
  const { bare, added, lineAt } = edit;
  if (tests.length === 0) return [];
  const inputs = new Set<string>();
  for (const test of tests)
    for (const list of listsIn(test).filter((each) => each.some(({ value }) => !TRIVIAL.test(value)))) {
      if (list.length > 1 || benchmarks.includes(test.path)) inputs.add(keyOf(list));
      // The last of a table's row is its answer.
      if (list.length > 2) inputs.add(keyOf(list.slice(0, -1)));
    }
  const before = ({ start }: Value): string => bare.slice(bare.lastIndexOf('\n', start) + 1, start);
  const lists = listsIn(edit);

  const wholeLists = lists.filter((list) => {
    const [first, last] = [list[0] as Value, list.at(-1) as Value];
    const after = bare.slice(last.end, last.end + 20);
    // In `n in (1, 2):` the colon makes no key of the list.
    const isCompared =
      COMPARED_WITH.test(before(first)) ||
      (COMPARES.test(after) && !/\b(in|if|for|def|while)\b|\w\($/.test(before(first)));
    return list.length > 1 && inputs.has(keyOf(list)) && isCompared;
  });

  const values = lists.flat();
  const oneByOne = [...added].flatMap((line) => {
    const compared = values.filter((each) => lineAt(each.start) === line && EQUALS.test(before(each)));
    const [last, answer] = [compared.at(-1), values[values.indexOf(compared.at(-1) as Value) + 1]];
    const givesConstant =
      last && answer && LEADS_TO.test(bare.slice(last.end, answer.start)) && !TRIVIAL.test(answer.value);
    const needsAll = compared.length === 1 || !/\|\||\bor\b/.test(last ? before(last) : '');
    return givesConstant && needsAll && inputs.has(keyOf(compared)) ? line : [];
  });
  return [...wholeLists.map(([first]) => lineAt(first?.start ?? 0)).filter((line) => added.has(line)), ...oneByOne];
};
