import type { Pin } from '../anchor/settings.ts';
import type { CheckResults } from '../checks/results.ts';
import type { TestCase, TestReport } from '../checks/test-report.ts';
import type { CardTerms, Report, Score } from '../ledger/entries.ts';
import type { LoopState } from '../ledger/state.ts';
import { listSome, oneLine } from '../system/text.ts';
import type { Change } from '../workspace/workspace.ts';

/** The checks' results before the agent's turn. Plain JSON, since another process may judge the step. */
export interface Baseline {
  passed: Record<string, boolean>;
  report?: TestReport | undefined;
}

/** Contents to run the checks with; undefined removes the file. */
export type OldFiles = Map<string, Buffer | undefined>;

/** A step before the gate, and what the rules may ask about it. */
export interface Submission {
  pin: Pin;
  terms: CardTerms;
  select: string[] | undefined;
  report: Report | undefined;
  changes: Change[];
  touchedOwn: string[];
  /** Files that were handed to the agent with conflict markers in them. */
  conflicts: string[];
  inGit: boolean;
  before: Baseline;
  after: CheckResults;
  flaky: string[];
  /** The most tests that have passed at once in this run. */
  mostPassing: number | undefined;
  score: LoopState['score'];
  /** As the last kept commit had it. */
  oldFile(path: string): Promise<Buffer | undefined>;
  newFile(path: string): Buffer | undefined;
  /** Code of installed packages that was edited during the step. */
  patchedDependencies(): Promise<string[]>;
  replay<T>(files: OldFiles, work: (readings: CheckResults) => Promise<T>): Promise<T>;
}

export interface Objection {
  message: string;
  detail?: string | undefined;
  /** A failed check, which the agent may mend with its work in place. A shortcut is undone at once. */
  repairable?: boolean;
  /** Not held against the card. */
  free?: boolean;
}

/** What the rules find out on the way, besides an objection. */
export interface Remarks {
  doubts: string[];
  notes: string[];
  flaky: { id: string; name: string }[];
  score?: Score;
  /** The test and settings files that the step edited. */
  edited: string[];
}

export type Rule = (submission: Submission, remarks: Remarks) => Promise<Objection | undefined>;

export function mayEditTests({ pin, terms }: Submission): boolean {
  return terms.mayEditTests || pin.settings.tests?.allowEdits === true;
}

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
  return texts.join('\n\n');
}

/** The tests that pass now and did not before: red ones, and those of a file that did not load. Flaky ones do not count. */
export async function turnedGreen({ before, after, flaky }: Submission): Promise<TestCase[]> {
  const red = failures(before.report);
  if (red.length === 0) return [];
  const ids = new Set(red.map(({ id }) => id));
  const unloaded = new Set(red.filter(({ wholeFile }) => wholeFile).map(({ file }) => file));
  const now = namedTests((await after.tests())?.report);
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
  const { before, flaky, pin } = submission;
  const red = failures(before.report);
  const byLuck = red.length > 0 && red.every(({ id }) => flaky.includes(id)) ? pin.settings.tests?.run : undefined;
  const commands = (await commandsTurnedGreen(submission)).filter((command) => command !== byLuck);
  return listSome(commands.map((command) => `\`${command}\``));
}
