import type { TestCase } from '../../checks/test-report.ts';
import type { Declaration } from '../../syntax/tests.ts';

/** What pytest, JUnit and PHPUnit put after the name of a test with rows. */
const ROW = /(\([\w, ]*\))?\[.*\]$|\(\)$| with data set .*/s;
/** What a title has where its runner puts a row's values. */
const PLACEHOLDER = /\$\{[^}]*\}|%[a-zA-Z#]|\$[\w.]+/;

/** How much of a test's name the title accounts for. An own name counts for more than a suite's or a parent's. */
function fit(name: string, withoutRow: string, title: string): number {
  const endsIt = (each: string): boolean =>
    each.endsWith(title) && /(^| > |::)$/.test(each.slice(0, each.length - title.length));
  if (endsIt(name) || endsIt(withoutRow)) return 1000 + title.length;
  if (!name.includes(title) && !/[$%]/.test(title)) return 0;
  if (name.startsWith(`${title}/`) || name.includes(`${title} > `)) return title.length + 1;
  if (/^(test|Test)\w*$/.test(title) && title.length > 4) return 0;
  const pieces = title.split(PLACEHOLDER);
  return pieces.every((piece) => name.includes(piece)) ? pieces.join('').length + 0.5 : 0;
}

/** The declarations that a test of a run may come from: several, where they share a title. */
export function declarationsOf({ name }: Pick<TestCase, 'name'>, all: Declaration[]): Declaration[] {
  const own = name.replace(ROW, '');
  // Minitest makes a method's name of a title.
  const spelled = name.replace(/(?<= > )test_(\d{4}_)?/, '').replaceAll('_', ' ');
  const fits = all.map(({ title, file }) => fit(name, file.endsWith('.rb') ? spelled : own, title));
  const best = Math.max(0, ...fits);
  return all.filter((_, index) => best > 0 && fits[index] === best);
}
