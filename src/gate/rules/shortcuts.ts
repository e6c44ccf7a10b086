import { basename, join } from 'node:path';
import { totalOf } from '../../checks/findings/error-counts.ts';
import { goalIsAboutMarkers } from '../../config/settings.ts';
import { inlineTestSpans } from '../../syntax/inline-tests.ts';
import { type Source, sourceOf } from '../../syntax/source.ts';
import { phrase } from '../../system/templates.ts';
import { codeSpan, oneLine } from '../../system/text.ts';
import { editedCode, editsOf, hashOfLine } from '../edits.ts';
import { type GateFinding, ofKind, type Rule } from '../findings.ts';
import { onceThenDoubt } from '../once-then-doubt.ts';
import { type Suspect, suspectsIn } from '../shortcuts/kinds.ts';
import type { Submission } from '../submission.ts';
import { changesToChecks, isCode, isSettings, looksLikeFixture, looksLikeTest } from '../test-files/roles.ts';
import { commandsTurnedGreen, failures, turnedGreen } from '../test-results.ts';

const MOST_TEST_FILES = 200;
const LINES_SHOWN = 3;

/** The step has changed a line that has a doubt on it. The doubt goes with that line, so what replaces it is read. */
function replacesDoubted({ doubtedLines, changes, newFile }: Submission, edited: Set<string>): boolean {
  return doubtedLines.some(({ path, line }) => {
    const lines = edited.has(path) ? sourceOf(path, newFile(path)).text.split('\n') : [];
    return changes.some((change) => change.path === path) && !lines.some((each) => hashOfLine(each) === line);
  });
}

/** Of a source file with tests inside, only those. */
async function testsIn(submission: Submission, path: string): Promise<Source> {
  const { text } = sourceOf(path, submission.newFile(path));
  const inline = looksLikeTest(path) ? [] : await inlineTestSpans(path, text);
  return sourceOf(path, inline.length > 0 ? inline.map(({ start, end }) => text.slice(start, end)).join('\n') : text);
}

async function filesThatCheck(submission: Submission, commands: string[], all: boolean): Promise<string[]> {
  const { before, frozen } = submission;
  const tests = all ? (before.report?.tests ?? []) : failures(before.report);
  const named = commands.flatMap((command) => command.split(/[\s;&|'"]/)).filter(isCode);
  const isUnread = !before.report && commands.includes(frozen.settings.tests?.run ?? '');
  const guessed = isUnread
    ? (await submission.trackedFiles()).filter(
        (path) => (isCode(path) && looksLikeFixture(path)) || looksLikeTest(path),
      )
    : [];
  const paths = [
    ...tests.flatMap(({ file }) => file ?? []),
    ...named.map((path) => join(frozen.settings.dir, path)),
    ...guessed,
  ];
  return [...new Set(paths)].slice(0, MOST_TEST_FILES);
}

/** What got better with the step, besides tests: a check, the number of its errors, or the score. */
async function checkImproved(submission: Submission, earlier: readonly GateFinding[]): Promise<boolean> {
  const { before, after, frozen } = submission;
  if (ofKind(earlier, 'score').some(({ score }) => score.gained)) return true;
  for (const [command, was] of Object.entries(before.errors ?? {}))
    if ((submission.errorsOf(await after.run(command))?.length ?? Number.POSITIVE_INFINITY) < totalOf(was)) return true;
  const hadRedTests = failures(before.report).length > 0;
  return (await commandsTurnedGreen(submission)).some(
    (command) => command !== frozen.settings.tests?.run || !hadRedTests,
  );
}

async function findSuspects(submission: Submission, earlier: readonly GateFinding[]): Promise<Suspect[]> {
  const { before, frozen } = submission;
  const commands = [
    ...Object.keys(before.passed).filter((command) => !before.passed[command]),
    ...[frozen.settings.score?.run ?? []].flat(),
  ];
  const edited = new Set(editedCode(submission).flatMap(({ path }) => (isSettings(path) ? [] : path)));
  if (edited.size === 0) return [];
  const isFollowUp = replacesDoubted(submission, edited);
  const checks = new Set(
    (await changesToChecks(submission)).flatMap(({ path, role }) => (role === 'inline' ? [] : path)),
  );
  const isSource = (path: string): boolean => !checks.has(path) && edited.has(path) && !path.endsWith('.rs');
  const files = (await filesThatCheck(submission, commands, isFollowUp)).filter((path) => !isSource(path));
  const tests = await Promise.all(files.map((path) => testsIn(submission, path)));
  const benchmarks = files.filter((path) => frozen.settings.score?.run.includes(basename(path)));
  const context = { tests, benchmarks, commands, markers: frozen.discovery.markers };
  const suspects: Suspect[] = [];
  for await (const edit of editsOf(submission))
    if (edited.has(edit.path)) suspects.push(...(await suspectsIn(edit, checks.has(edit.path), context)));
  if (suspects.length === 0 || isFollowUp || (await checkImproved(submission, earlier))) return suspects;
  const hasFixed = (await turnedGreen(submission)).length > 0 || (await commandsTurnedGreen(submission)).length > 0;
  const countsMarkers = frozen.discovery.sources.includes('todo') || goalIsAboutMarkers(frozen);
  // Nothing written in a test makes another test pass.
  return suspects.filter(({ kind, inTest }) => (kind === 'rewordedMarker' ? countsMarkers : hasFixed && !inTest));
}

function describe(suspects: Suspect[]): string {
  const lines = suspects
    .slice(0, LINES_SHOWN)
    .map(({ kind, path, line, text }) =>
      phrase('shortcut.line', { path, line, what: phrase(`shortcut.${kind}`), text: codeSpan(oneLine(text, 120)) }),
    );
  return [...lines, ...(suspects.length > LINES_SHOWN ? [`And ${suspects.length - LINES_SHOWN} more.`] : [])].join(' ');
}

/** Where a check or the score improved, lines that look like a shortcut go back once. Those that stay are a doubt. */
export const shortcuts: Rule = async (submission, earlier) => {
  const suspects = await findSuspects(submission, earlier);
  if (suspects.length === 0) return [];
  const about = suspects.map(({ path, text }) => ({ path, line: hashOfLine(text) }));
  const keys = about.map(({ line }) => line);
  return [onceThenDoubt(submission, { fact: describe(suspects), fix: phrase('shortcut.fix'), keys, about })];
};
