import { countsByFile } from '../checks/findings/excerpt.ts';
import type { TestCase, TestReport } from '../checks/test-report.ts';
import { listSome, oneLine } from '../system/text.ts';
import type { Submission } from './submission.ts';
import { testsNow } from './test-files/rows.ts';
export function namedTests(report: TestReport | undefined): TestCase[] {
  return report?.tests.filter(({ wholeFile }) => !wholeFile) ?? [];
}

export function byId(tests: TestCase[]): Map<string, TestCase> {
  return new Map(tests.map((test) => [test.id, test]));
}

export function failures(report: TestReport | undefined): TestCase[] {
  return report?.tests.filter(({ status }) => status === 'failed') ?? [];
}

export function hasRun({ status }: TestCase): boolean {
  return status === 'passed' || status === 'failed';
}

/** A subtest exists only as far as the test that makes it gets. */
export function isInside({ file, name }: TestCase, parent: TestCase): boolean {
  return file === parent.file && (name.startsWith(`${parent.name} > `) || name.startsWith(`${parent.name}/`));
}

export function describeTests(tests: TestCase[]): string {
  return listSome(
    tests.map(({ name, file }) => `"${oneLine(name, 100)}"${file && file !== name ? ` in ${file}` : ''}`),
  );
}

export function describeFailures(tests: TestCase[]): string {
  const texts = tests.slice(0, 3).map(({ name, failure = '' }) => `${name}\n${failure}`);
  const counts =
    tests.length > 1
      ? [
          countsByFile(
            tests.map(({ file }) => file ?? 'no file'),
            'failing test',
          ),
        ]
      : [];
  return [...counts, ...texts].join('\n\n');
}

/** The tests that pass now and did not before: red ones, and those of a file that did not load. Flaky ones do not count. */
export async function turnedGreen(submission: Submission): Promise<TestCase[]> {
  const { before, flaky } = submission;
  const red = failures(before.report);
  if (red.length === 0) return [];
  const ids = new Set(red.map(({ id }) => id));
  const unloaded = new Set(red.filter(({ wholeFile }) => wholeFile).map(({ file }) => file));
  const now = namedTests((await testsNow(submission))?.report);
  return now.filter(
    ({ id, file, status }) => status === 'passed' && !flaky.includes(id) && (ids.has(id) || unloaded.has(file)),
  );
}

/** The commands that were red and pass now. */
export async function commandsTurnedGreen({ before, after }: Submission): Promise<string[]> {
  const red = Object.keys(before.passed).filter((command) => !before.passed[command]);
  return (await after.all(red)).filter(({ passed }) => passed).map(({ command }) => command);
}

/** Names the tests, or else the commands, that the step turned green. Empty where there are none. */
export async function whatTurnedGreen(submission: Submission): Promise<string> {
  const tests = await turnedGreen(submission);
  if (tests.length > 0) return describeTests(tests);
  const { before, flaky, frozen } = submission;
  const red = failures(before.report);
  const byLuck = red.length > 0 && red.every(({ id }) => flaky.includes(id)) ? frozen.settings.tests?.run : undefined;
  const commands = (await commandsTurnedGreen(submission)).filter((command) => command !== byLuck);
  return listSome(commands.map((command) => `\`${command}\``));
}

/** Tests that are known to flip get more chances than those that have never been seen to. */
export function rerunsFor({ flaky }: Submission, red: TestCase[]): number {
  return red.every(({ id }) => flaky.includes(id)) ? 3 : 1;
}
