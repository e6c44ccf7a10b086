import { posix } from 'node:path';
import type { Settings } from '../../config/settings.ts';
import { shellWord } from '../../system/text.ts';
import type { Change } from '../../workspace/workspace.ts';
import type { Selection, TestRun } from '../test-report.ts';
import { isTelling, withEarlierResults } from './merge.ts';
import { isPlaceableByName, relevantChanges, selectionFor, testFilesOf } from './place.ts';

/** An earlier run of the suite, and how the files differ from those that it saw. */
export interface Basis {
  earlier: TestRun;
  changes: Change[];
  /** Test files that run whatever has changed. */
  own?: string[];
  /** The files are the same, and `changes` only names the tests to ask again. */
  isRepeat?: boolean;
  /** A new failure in the test files that the step changed, or that were red, is answer enough. */
  stopsEarly?: boolean;
}

type Run = (command: string, selection?: Selection) => Promise<TestRun>;

const SLOW_SUITE_MS = 20_000;
/** With fewer, a second start of the runner costs more than an early answer saves. */
const MANY_FILES = 5;

export function selects({ tests }: Settings, earlier: TestRun): boolean {
  const { affected } = tests ?? {};
  return !earlier.needsWhole && Boolean(affected ?? (earlier.wholeMs ?? earlier.result.durationMs) > SLOW_SUITE_MS);
}

export function asChanges(files: string[]): Change[] {
  return [...new Set(files)].map((path) => ({ path, kind: 'modified' }));
}

/** The person's own command, with the changed paths as its last arguments. */
async function runOwnCommand(
  command: string,
  dir: string,
  { earlier, changes }: Basis,
  run: Run,
): Promise<TestRun | undefined> {
  if (!changes.every(isPlaceableByName) || earlier.report?.tests.some(({ file }) => !file)) return undefined;
  const changed = changes.map(({ path }) => path);
  const ran = await run(
    [command, ...changed.map((path) => shellWord(posix.relative(dir, path).replace(/^-/, './-')))].join(' '),
  );
  const selection = { changed, skip: earlier.report ? [...testFilesOf(earlier.report)] : [] };
  return isTelling(ran, earlier, selection) ? withEarlierResults(ran, earlier, selection) : undefined;
}

/** The tests that are the step's own, where they are few among those that it reaches. */
function ownFirst({ earlier: { report }, stopsEarly }: Basis, { changed, skip }: Selection): Selection | undefined {
  if (!stopsEarly || !report?.loads || ![...testFilesOf(report)].every((file) => report.loads?.[file]))
    return undefined;
  const skipped = new Set(skip);
  const red = new Set(report.tests.flatMap(({ file, status }) => (status === 'failed' ? file : [])));
  const reached = [...testFilesOf(report)].filter((file) => !skipped.has(file));
  const rest = reached.filter((file) => !changed.includes(file) && !red.has(file));
  const hasOwn = rest.length < reached.length || changed.some((path) => /test|spec/.test(path));
  return hasOwn && rest.length >= MANY_FILES ? { changed, skip: [...skip, ...rest] } : undefined;
}

function failsAnew({ report }: TestRun, { earlier, changes }: Basis): boolean {
  const was = new Map(earlier.report?.tests.map(({ id, status }) => [id, status]));
  const isWritten = (file: string | undefined): boolean =>
    changes.some(({ path, kind }) => path === file && kind === 'added');
  return (
    report?.tests.some(
      ({ id, file, status }) => status === 'failed' && (was.get(id) === 'passed' || isWritten(file)),
    ) ?? false
  );
}

/** `untold` is a result that says too little. A runner that ignores the selection gives a whole one. */
async function runSelection(
  command: string,
  basis: Basis,
  selection: Selection,
  run: Run,
): Promise<TestRun | { untold: TestRun }> {
  const { earlier } = basis;
  const first = ownFirst(basis, selection);
  const ran = await run(command, first ?? selection);
  if (!ran.report?.selected) return ran;
  if (!isTelling(ran, earlier, selection))
    return first ? runSelection(command, { ...basis, stopsEarly: false }, selection, run) : { untold: ran };
  const merged = withEarlierResults(ran, earlier, first ?? selection);
  if (!first || failsAnew(ran, basis) || ran.report.selected === 'packages') return merged;
  const done = testFilesOf(ran.report);
  const rest = { changed: selection.changed.filter((path) => !done.has(path)), skip: [...selection.skip, ...done] };
  return runSelection(command, { ...basis, earlier: merged, stopsEarly: false }, rest, run);
}

/** The suite's result, from the tests that the changes can reach where that is safe, and otherwise from all. */
export async function runAffected(settings: Settings, given: Basis, run: Run): Promise<TestRun> {
  const { run: command = '', affected } = settings.tests ?? {};
  const basis = { ...given, changes: relevantChanges(given.changes) };
  const { earlier, changes, isRepeat } = basis;
  const named = (ran: TestRun): TestRun => ({
    ...ran,
    result: { ...ran.result, command },
    isPartial: ran.isPartial && (!isRepeat || earlier.isPartial),
  });
  const whole = async (needsWhole = earlier.needsWhole): Promise<TestRun> => ({ ...(await run(command)), needsWhole });
  if (!selects(settings, earlier) || (isRepeat && changes.length === 0)) return whole();
  if (changes.length === 0) return earlier.result.passed || earlier.report ? { ...earlier, isPartial: true } : whole();
  if (typeof affected === 'string')
    return named((await runOwnCommand(affected, settings.dir, basis, run)) ?? (await whole()));
  const own = asChanges(basis.own ?? []).filter(({ path }) => !changes.some((change) => change.path === path));
  const selection = earlier.report && selectionFor(earlier.report, [...changes, ...own]);
  const ran = selection ? await runSelection(command, basis, selection, run) : await whole();
  if (!('untold' in ran)) return named(ran);
  const all = await whole();
  // A coverage threshold fails every selection.
  return {
    ...all,
    needsWhole: all.result.passed && !ran.untold.result.passed && ran.untold.report?.tests.length !== 0,
  };
}
