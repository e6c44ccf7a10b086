import type { TestCase } from '../../../checks/test-report.ts';
import type { Declaration } from '../../../syntax/tests.ts';
import type { Submission } from '../../submission.ts';
import { editedTests, livesOnIn, lostAssertions, sourcesOf } from '../../test-files/edited-tests.ts';
import { oldForms } from '../../test-files/old-forms.ts';
import { ownName, tableOf } from '../../test-files/rows.ts';

export interface Vanished {
  /** Red tests that pass under a new name. */
  fixed: TestCase[];
  /** New names of tests that were red and still are. */
  stillRed: TestCase[];
  /** Red tests that are red in another file, with other code. */
  altered: TestCase[];
  unexplained: TestCase[];
}

/** Finds where each test that is gone lives on: under another title, in another file, or merged with another. */
export async function explainVanished(
  gone: TestCase[],
  fresh: TestCase[],
  present: TestCase[],
  submission: Submission,
): Promise<Vanished> {
  const result: Vanished = { fixed: [], stillRed: [], altered: [], unexplained: [] };
  if (gone.length === 0) return result;
  const edited = await editedTests(submission);
  const files = new Set(edited.fresh.map(({ file }) => file));
  const homes = new Map(
    present
      .filter(({ file }) => !file || files.has(file))
      .map((test) => [test, sourcesOf(test, edited.now, edited.fresh)]),
  );
  const running = (status: TestCase['status']): Declaration[] => [
    ...new Set([...homes].flatMap(([test, sources]) => (test.status === status ? sources : []))),
  ];
  const [passing, red] = [running('passed'), running('failed')];
  // A name that changes while no test was edited is made from data: a port, a date, a value of the code.
  const byData = submission.inGit && (await oldForms(submission)).length === 0;
  const free = new Map(fresh.map((test) => [test, { own: ownName(test), table: tableOf(test) }]));
  const take = (fits: (test: TestCase) => boolean): TestCase | undefined => {
    for (const test of free.keys()) if (fits(test) && free.delete(test)) return test;
    return undefined;
  };

  for (const test of gone) {
    const sources = sourcesOf(test, edited.old, edited.gone);
    const livesOn = (others: Declaration[]): boolean =>
      sources.length > 0 && sources.every((source) => livesOnIn(source, others));
    const [own, table] = [ownName(test), tableOf(test)];
    const isNamesake = (next: TestCase): boolean => free.get(next)?.own === own || free.get(next)?.table === table;
    const isHeir = (next: TestCase): boolean => isNamesake(next) || (byData && next.file === test.file);
    if (test.status !== 'failed') {
      const others = test.status === 'passed' ? passing : edited.fresh;
      const asserts = sources.every((source) => lostAssertions(source, others).length === 0);
      const heir = asserts && take((next) => [test.status, 'passed'].includes(next.status) && isHeir(next));
      if (!heir && !livesOn(others)) result.unexplained.push(test);
      continue;
    }
    const heir = take((next) => next.status === 'failed' && (isHeir(next) || livesOn(homes.get(next) ?? [])));
    if (heir) result.stillRed.push(heir);
    if (heir && sources.length > 0 && !livesOn(red)) result.altered.push(test);
    if (!heir) (livesOn(passing) ? result.fixed : result.unexplained).push(test);
  }
  return result;
}
