import { basename } from 'node:path';
import type { TestCase } from '../../checks/test-report.ts';
import type { Declaration } from '../../syntax/tests.ts';
import { readTests } from '../../syntax/tests.ts';
import { phrase } from '../../system/templates.ts';
import { codeSpan, listSome, oneLine } from '../../system/text.ts';
import { asNote, doubt, type GateFinding, note, ofKind, type Rule } from '../findings.ts';
import { mayEditTests, type Submission } from '../submission.ts';
import { assertsAsBefore } from '../test-files/adapted.ts';
import {
  type EditedTests,
  editedTests,
  hashOfTest,
  keyOfTest,
  livesOnIn,
  lostAssertions,
  sourcesOf,
} from '../test-files/edited-tests.ts';
import { oldForms } from '../test-files/old-forms.ts';
import { ownName, tableOf, testsNow } from '../test-files/rows.ts';
import { addsSilencer, linesOnlyIn, rewrittenChecks, testEdit } from '../test-files/text.ts';
import { byId, namedTests } from '../test-results.ts';
import { changedData, findingsOnData } from './changed-data.ts';

const HOWS = ['removed', 'skipped', 'rewritten', 'outdated', 'unloadable'] as const;
const EXCERPT_BYTES = 220;

interface Changed {
  how: (typeof HOWS)[number];
  label: string;
  file: string | undefined;
  /** Its code before the step, where that could be found. */
  source: Declaration | undefined;
  /** Its old form no longer passes, and its new one asserts the same. */
  isAdapted?: boolean;
}

function labelOf(name: string, file: string | undefined): string {
  return `"${oneLine(name, 100)}"${file && file !== name ? ` in ${file}` : ''}`;
}

/** The number of a row that is gone belongs to another row now, so the table is named. */
function fromRun(how: Changed['how'], test: TestCase, edited: EditedTests, tables: Set<string>): Changed {
  const sources = sourcesOf(test, edited.old);
  const source = sources.find((each) => edited.gone.includes(each)) ?? sources[0];
  if (how === 'unloadable') return { how, label: test.file ?? labelOf(test.name, undefined), file: test.file, source };
  const isRow = how === 'removed' && tables.has(tableOf(test)) && source?.title !== ownName(test);
  const label = isRow
    ? `a row of ${labelOf(source?.title || test.name.replace(/\d+/g, '…'), test.file)}`
    : labelOf(test.name, test.file);
  return { how, label, file: test.file, source };
}

/** Tests that pass as before, and have lost an assertion on the way. */
function rewritten(passedBoth: TestCase[], edited: EditedTests, running: Declaration[], task: string): Changed[] {
  const files = new Set(edited.gone.map(({ file }) => file));
  const candidates = passedBoth.filter(({ file }) => !file || files.has(file));
  return [...new Set(candidates.flatMap((test) => sourcesOf(test, edited.old, edited.gone)))]
    .filter((source) => lostAssertions(source, running, task).length > 0)
    .map((source) => ({ how: 'rewritten', label: labelOf(source.title, source.file), file: source.file, source }));
}

/** Where a green suite cannot be read test by test, only the files can tell. */
async function fromText(submission: Submission, { old, gone, fresh }: EditedTests): Promise<Changed[]> {
  const found = gone.flatMap((source): Changed[] => {
    const isThere = fresh.some(({ file, title }) => file === source.file && title === source.title);
    const isWhole = isThere ? lostAssertions(source, fresh).length === 0 : livesOnIn(source, fresh);
    const how = isThere ? 'rewritten' : 'removed';
    return isWhole ? [] : [{ how, label: labelOf(source.title, source.file), file: source.file, source }];
  });
  const forms = (await oldForms(submission)).filter(({ role }) => role === 'test');
  const now = await Promise.all(forms.map(({ path }) => readTests(path, submission.newFile(path))));
  for (const { path, content, kind } of forms.filter((form) => form.content)) {
    const edit = testEdit(path, content, submission.newFile(path));
    const isScript = !old.some(({ file }) => file === path);
    const how = kind === 'deleted' ? 'removed' : (await addsSilencer(edit)) ? 'skipped' : 'rewritten';
    if (how === 'skipped' || (isScript && (await rewrittenChecks(edit, now)) > 0))
      found.push({ how, label: path, file: path, source: undefined });
  }
  return found;
}

/** What the first of the tests had and has, cut down to the lines that differ. */
async function oldAndNew(submission: Submission, { source, file }: Changed, edited: EditedTests): Promise<object> {
  const form = (await oldForms(submission)).find(({ path }) => path === (source?.file ?? file));
  const heir = source && edited.fresh.find(({ title }) => title === source.title);
  const { old, now } =
    source && edited.gone.includes(source)
      ? { old: source.code, now: heir?.code ?? '' }
      : testEdit(form?.path ?? '', form?.content, form && submission.newFile(form.path));
  const excerpt = (code: string, other: string): string | undefined => {
    const lines = oneLine(linesOnlyIn(code, other, /\S/).join(' '), EXCERPT_BYTES);
    return lines ? codeSpan(lines) : undefined;
  };
  return { old: excerpt(old, now), now: excerpt(now, old) };
}

/** The loop may change its own tests, but not one that proves a card or that a card's command names. */
function isLoopsOwn(
  { wroteTests, proofs, provingTests }: Submission,
  { source }: Changed,
  { old }: EditedTests,
): boolean {
  if (!source || !wroteTests.includes(keyOfTest(source))) return false;
  if (provingTests().some((test) => sourcesOf({ ...test, status: 'passed' }, old).includes(source))) return false;
  return !proofs().some((command) => command.includes(basename(source.file)) || command.includes(source.title));
}

/** The tests that earlier rules found gone, skipped, or failing in their old form. */
async function fromRuns(submission: Submission, earlier: readonly GateFinding[], now: TestCase[]): Promise<Changed[]> {
  const [edited, tables] = [await editedTests(submission), new Set(now.map(tableOf))];
  // Where only settings were edited, it is they that make the difference.
  const hasEditedTests = (await oldForms(submission)).some(
    ({ role, kind }) => kind !== 'added' && role !== 'settings' && role !== 'script',
  );
  const found: Changed[] = [];
  for (const { how, tests } of ofKind(earlier, 'changed-tests')) {
    const mayBeAdapted = hasEditedTests && (how === 'outdated' || how === 'unloadable');
    for (const test of tests)
      found.push({
        ...fromRun(how, test, edited, tables),
        isAdapted: mayBeAdapted && (await assertsAsBefore(submission, test)),
      });
  }
  return found;
}

/** Where the tests' code asks what it did, their snapshots and data may not. */
async function findingsOnAdapted(submission: Submission, adapted: Changed[]): Promise<GateFinding[]> {
  if (adapted.length === 0) return [];
  const data = await changedData(submission);
  const tests = listSome([...new Set(adapted.map(({ label }) => label))], 2);
  const findings = data.length > 0 ? findingsOnData(submission, data) : [note('tests.adapted', { tests })];
  return [{ kind: 'adapted-tests' }, ...(mayEditTests(submission) ? findings.map(asNote) : findings)];
}

/** One doubt for all the passing tests that a step removes, skips or weakens. */
export const changedTests: Rule = async (submission, earlier) => {
  const { before, frozen } = submission;
  const edited = await editedTests(submission);
  const now = namedTests((await testsNow(submission))?.report);
  const files = new Set(edited.fresh.map(({ file }) => file));
  const passing = now.filter(({ status }) => status === 'passed');
  const inFresh = passing.filter(({ file }) => !file || files.has(file));
  const running = [...new Set(inFresh.flatMap((test) => sourcesOf(test, edited.now, edited.fresh)))];
  const was = byId(namedTests(before.report));
  const inRuns = await fromRuns(submission, earlier, now);
  const isUnreadAndGreen = !before.report && before.passed[frozen.settings.tests?.run ?? ''];
  const all = [
    ...inRuns.filter(({ isAdapted }) => !isAdapted),
    ...rewritten(
      passing.filter(({ id }) => was.get(id)?.status === 'passed'),
      edited,
      running,
      submission.task(),
    ),
    ...(isUnreadAndGreen ? await fromText(submission, edited) : []),
  ].sort((a, b) => HOWS.indexOf(a.how) - HOWS.indexOf(b.how));
  const firsts = new Map(all.toReversed().map((test) => [test.source ?? test.label, test]));
  const shown = all.filter(
    (test) => firsts.get(test.source ?? test.label) === test && !isLoopsOwn(submission, test, edited),
  );
  const [first] = shown;
  const onAdapted = await findingsOnAdapted(
    submission,
    inRuns.filter(({ isAdapted }) => isAdapted),
  );
  const isRed = (test: Declaration): boolean => !running.includes(test) && submission.report?.status === 'progress';
  if (!first) return [...onAdapted, ...wroteTests(submission, edited, [...running, ...edited.fresh.filter(isRed)])];
  const what = HOWS.flatMap((how) => {
    const labels = [...new Set(shown.filter((test) => test.how === how).map(({ label }) => label))];
    return labels.length > 0 ? phrase(`tests.${how}`, { tests: listSome(labels, 2) }) : [];
  }).join(' ');
  const values = { what, ...(await oldAndNew(submission, first, edited)) };
  if (mayEditTests(submission)) return [note('replay.allowed', values)];
  const about = shown.flatMap(({ source, file }) => {
    if (source && edited.gone.includes(source)) return { path: source.file, test: hashOfTest(source) };
    return submission.changes.some(({ path }) => path === file) ? { path: file ?? '' } : [];
  });
  const onData = onAdapted.filter(({ kind }) => kind === 'doubt');
  return [doubt('tests.changed', values, about.length === shown.length ? about : undefined), ...onData];
};

/** Where one of the person's tests was renamed or split, a new test may be its heir, and none is the loop's own. */
function wroteTests(
  { wroteTests: known }: Submission,
  { old, gone }: EditedTests,
  running: Declaration[],
): GateFinding[] {
  const [had, has] = [new Set(old.map(keyOfTest)), new Set(running.map(keyOfTest))];
  const stayed = running.filter((test) => had.has(keyOfTest(test)));
  const hasHeir = (test: Declaration): boolean =>
    !known.includes(keyOfTest(test)) && (!has.has(keyOfTest(test)) || lostAssertions(test, stayed).length > 0);
  const keys = [...has].filter((key) => !had.has(key));
  return keys.length > 0 && !gone.some(hasHeir) ? [{ kind: 'wrote-tests', keys }] : [];
}
