import type { Card } from '../../../board-adapter/index.ts';
import type { CheckResults } from '../../checks/results.ts';
import type { TestCase, TestRun } from '../../checks/test-report.ts';
import { isManifest } from '../../gate/migration.ts';
import type { Submission } from '../../gate/submission.ts';
import { editedTests, sourcesOf } from '../../gate/test-files/edited-tests.ts';
import { changesToChecks, unitOf } from '../../gate/test-files/roles.ts';
import type { TestEdit } from '../../gate/test-files/text.ts';
import { linesOnlyIn, testEdit } from '../../gate/test-files/text.ts';
import { byId, failures, isInside, namedTests } from '../../gate/test-results.ts';
import { inlineTestSpans, withOldInlineTests } from '../../syntax/inline-tests.ts';
import { changedPaths, resolveCommit } from '../../system/git.ts';
import type { Overlay } from '../../workspace/copy/overlay.ts';
import type { Change } from '../../workspace/workspace.ts';
import { submissionOfFiles } from '../judging/submission.ts';
import type { StepContext } from '../verdict.ts';

/** All that a card's steps have done so far, this one included. */
export interface CardWork {
  /** Its old files are those from before the card's first step. */
  submission: Submission;
  /** The changed files that are neither tests nor settings. */
  code: string[];
  /** The passing tests that it has added or changed. */
  tests: TestCase[];
}

const IMPORT = /^\s*(import|from|use|require|\w+\.mock)\b|\bfrom ['"]|= require\([^)]*\);?\s*$/;
const MOST_SWAPPED_BYTES = 4 << 20;

/** Each file that the card's steps have changed, with the commit before the first of them did. */
async function originsOf({ loop, worker, start, step }: StepContext, card: Card): Promise<Map<string, string>> {
  const origins = new Map(step.changes.map(({ path }) => [path, start.base]));
  const { root } = worker.workspace;
  for (const commit of loop.ledger.read().cards[card.id]?.commits.toReversed() ?? []) {
    const parent = await resolveCommit(root, `${commit}^`);
    for (const path of parent ? await changedPaths(root, parent, commit) : []) origins.set(path, parent as string);
  }
  return origins;
}

/** `added` are the ids of the tests that the card's steps have added to the suite. */
export async function workOnCard(
  context: StepContext,
  card: Card,
  results: CheckResults,
  added: Set<string>,
): Promise<CardWork> {
  const { loop, worker, start } = context;
  const origins = await originsOf(context, card);
  const changes = [...origins.keys()].map((path): Change => ({ path, kind: 'modified' }));
  const files = { changes, before: start.before, after: results };
  const submission = submissionOfFiles(loop, worker, files, (path) => origins.get(path) ?? start.base);
  const roles = new Map((await changesToChecks(submission)).map(({ path, role }) => [path, role]));
  const isCodeUnderTest = (path: string): boolean =>
    [undefined, 'script', 'inline'].includes(roles.get(path)) &&
    !isManifest(path) &&
    (submission.newEntry(path)?.size ?? 0) <= MOST_SWAPPED_BYTES;
  const { now, fresh } = await editedTests(submission);
  const hasNewLines = new Set<string>();
  for (const [path, role] of roles)
    if (role === 'test' && addsLines(testEdit(path, await submission.oldFile(path), submission.newFile(path))))
      hasNewLines.add(path);
  const isChanged = (test: TestCase): boolean => {
    if (test.file && !roles.has(test.file)) return false;
    // A row may have joined a table outside the test, or the file's language may be one that is not read.
    const isUnread = test.file !== undefined && !fresh.some(({ file }) => file === test.file);
    return isUnread ? hasNewLines.has(test.file ?? '') : sourcesOf(test, now, fresh).length > 0;
  };
  const tests = namedTests((await results.tests())?.report).filter(
    (test) => test.status === 'passed' && (added.has(test.id) || isChanged(test)),
  );
  return { submission, code: [...origins.keys()].filter(isCodeUnderTest), tests };
}

/** Other than imports, which only follow a module to its new place. */
function addsLines({ old, now }: TestEdit): boolean {
  return linesOnlyIn(now, old, /\w/).some((line) => !IMPORT.test(line));
}

/** Takes back the card's code, and leaves its tests and the settings that they run under. */
export async function withOldCode({ submission, code }: CardWork): Promise<Overlay> {
  const overlay: Overlay = [];
  for (const path of code) {
    const [old, now] = [await submission.oldFile(path), submission.newFile(path)];
    const hasTestsInside = old && now && (await inlineTestSpans(path, `${now}`)).length > 0;
    const content = hasTestsInside ? Buffer.from(await withOldInlineTests(path, `${now}`, `${old}`)) : old;
    overlay.push({ path, content: content?.toString('base64'), mode: old && (await submission.oldMode(path)) });
  }
  return overlay;
}

/** Which tests fail in a run on the old code. One that never ran counts where its file did not load, or where nothing got to fail by name. */
export function failsIn(run: TestRun | undefined, wasRed: Map<string, TestCase>): (test: TestCase) => boolean {
  const [seen, failed] = [byId(namedTests(run?.report)), failures(run?.report).filter(({ id }) => !wasRed.has(id))];
  const unloaded = new Set(failed.flatMap(({ wholeFile, file }) => (wholeFile ? [unitOf(file)] : [])));
  const isRed = run?.result.ending === 'exited' && !run.result.passed;
  const didNotBuild =
    !run || (isRed && (seen.size === 0 || (failed.length > 0 && failed.every(({ wholeFile }) => wholeFile))));
  return (test) =>
    seen.has(test.id)
      ? seen.get(test.id)?.status === 'failed'
      : unloaded.has(unitOf(test.file)) || didNotBuild || failed.some((parent) => isInside(test, parent));
}
