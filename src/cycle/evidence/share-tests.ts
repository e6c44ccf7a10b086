import type { ProvingTest, Report } from '../../state/verdict.ts';

/** A name without its rows, in parts: file, suites, title. */
const partsOf = (name: string): string =>
  `|${name
    .replace(/\[.*\]$/s, '')
    .split(/ > |::|\//)
    .join('|')}|`;

/** The agent may give a test's title, its whole name, or the suite or file that it is in. */
const isNamed = ({ id }: ProvingTest, given: string): boolean => partsOf(id).includes(partsOf(given));

/** Gives each of a step's proving tests to the card that the report names it for. No test proves two cards. */
export function shareTests(
  tests: ProvingTest[],
  cards: number[],
  report: Report | undefined,
): Record<number, ProvingTest[]> {
  const shares: Record<number, ProvingTest[]> = {};
  for (const test of tests) {
    const card = cards.find((id) => report?.tests?.[id]?.some((given) => isNamed(test, given)));
    if (card) shares[card] = [...(shares[card] ?? []), test];
  }
  return shares;
}
