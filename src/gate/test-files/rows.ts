import type { TestCase, TestRun } from '../../checks/test-report.ts';
import type { Submission } from '../submission.ts';
import { editedTests } from './edited-tests.ts';
import { oldForms } from './old-forms.ts';

/** The last part of a test's name. */
export function ownName({ name }: TestCase): string {
  return name.split(/ > |::/).at(-1) ?? name;
}

/** The same for all rows of a table that are told apart by number. */
export function tableOf({ file, name }: TestCase): string {
  return `${file}::${name.replace(/\d+/g, '#')}`;
}

function byTable(tests: TestCase[]): Map<string, TestCase[]> {
  const tables = new Map<string, TestCase[]>();
  for (const test of tests.filter(({ wholeFile }) => !wholeFile)) {
    const rows = tables.get(tableOf(test)) ?? [];
    tables.set(tableOf(test), rows);
    rows.push(test);
  }
  return tables;
}

const redIn = (rows: TestCase[]): number => rows.filter(({ status }) => status === 'failed').length;

/**
 * The suite's run with the step. A row that joins or leaves a table renumbers the others, so where a table has as many
 * red rows as before, its rows get the ids of the old ones that ended as they did.
 */
export async function testsNow(submission: Submission): Promise<TestRun | undefined> {
  const run = await submission.after.tests();
  const earlier = submission.before.report?.tests;
  if (!run?.report || !earlier || (await oldForms(submission)).length === 0) return run;
  const { old, now } = await editedTests(submission);
  const titles = new Set([...old, ...now].map(({ title }) => title));
  const tables = byTable(earlier);
  const ids = new Map<TestCase, string>();
  for (const [table, rows] of byTable(run.report.tests)) {
    const was = tables.get(table) ?? [];
    const isShifted = was.length > 0 && was.length !== rows.length && redIn(was) === redIn(rows);
    if (!isShifted || [...was, ...rows].some((row) => titles.has(ownName(row)))) continue;
    for (const row of rows) {
      const index = was.findIndex(({ status }) => status === row.status);
      ids.set(row, (index >= 0 && was.splice(index, 1)[0]?.id) || `${row.id} (new)`);
    }
  }
  const tests = run.report.tests.map((test) => ({ ...test, id: ids.get(test) ?? test.id }));
  return ids.size === 0 ? run : { ...run, report: { ...run.report, tests } };
}
