import type { Card } from '../../../board-adapter/index.ts';
import { hasNoFinding } from '../../cards/kinds.ts';
import type { CheckResults } from '../../checks/results.ts';
import type { TestCase, TestRun } from '../../checks/test-report.ts';
import { isManifest } from '../../gate/migration.ts';
import type { Submission } from '../../gate/submission.ts';
import { changesToChecks, unitOf } from '../../gate/test-files/roles.ts';
import { byId, failures, isInside, namedTests } from '../../gate/test-results.ts';
import { cardsOf } from '../../loop/loop.ts';
import type { Verdict } from '../../state/verdict.ts';
import { withOldInlineTests } from '../../syntax/inline-tests.ts';
import { changedPaths, resolveCommit } from '../../system/git.ts';
import type { Overlay } from '../../workspace/copy/overlay.ts';
import type { Change } from '../../workspace/workspace.ts';
import type { StepContext } from '../verdict.ts';
import { submissionOfFiles } from './submission.ts';

/** The suite's run with the card's tests, and the code as it was before the card. */
export interface OldCodeRun {
  run: TestRun | undefined;
}

const MOST_SWAPPED_BYTES = 4 << 20;
const MOST_TESTS = 500;

function cardToProve({ loop, worker, open, start }: StepContext): Card | undefined {
  if (!open.frozen.settings.tests || !worker.workspace.inGit || start.merge) return undefined;
  return cardsOf(loop, open).find(hasNoFinding);
}

/** Each file that the card's steps have changed, with the commit before the first of them did. */
async function originsOf({ loop, worker, open, start, step }: StepContext): Promise<Map<string, string>> {
  const origins = new Map(step.changes.map(({ path }) => [path, start.base]));
  const { root } = worker.workspace;
  for (const commit of loop.ledger.read().cards[open.cards[0] ?? 0]?.commits.toReversed() ?? []) {
    const parent = await resolveCommit(root, `${commit}^`);
    for (const path of parent ? await changedPaths(root, parent, commit) : []) origins.set(path, parent as string);
  }
  return origins;
}

/** Takes back the card's code, and leaves its tests and the settings that they run under. Empty where it has no tests. */
async function oldCode(submission: Submission): Promise<Overlay> {
  const roles = new Map(changesToChecks(submission).map(({ path, role }) => [path, role]));
  const files = submission.changes.filter(({ path }) => (submission.newEntry(path)?.size ?? 0) <= MOST_SWAPPED_BYTES);
  const code = files.filter(
    ({ path }) => [undefined, 'script', 'inline'].includes(roles.get(path)) && !isManifest(path),
  );
  let hasTests = [...roles.values()].some((role) => role === 'test' || role === 'fixture');
  if (!hasTests && ![...roles.values()].includes('inline')) return [];
  const overlay: Overlay = [];
  for (const { path } of code) {
    const [old, now] = [await submission.oldFile(path), submission.newFile(path)];
    const isInline = now && roles.get(path) === 'inline';
    const withTests = isInline ? withOldInlineTests(path, `${now}`, `${old ?? ''}`) : undefined;
    hasTests ||= withTests !== undefined && withTests !== `${old ?? ''}`;
    const content = old && withTests !== undefined ? Buffer.from(withTests) : old;
    overlay.push({ path, content: content?.toString('base64'), mode: old && (await submission.oldMode(path)) });
  }
  return hasTests ? overlay : [];
}

/**
 * Where a step finishes a card that has tests of its own, runs them on the old code. That comes before the step's own
 * checks, so that whatever a run builds is built from the new code last.
 */
export async function runOnOldCode(context: StepContext, results: CheckResults): Promise<OldCodeRun | undefined> {
  const { loop, worker, open, start, turn } = context;
  if ((turn.report?.status ?? 'done') !== 'done' || turn.timedOut || !cardToProve(context)) return undefined;
  const origins = await originsOf(context);
  const changes = [...origins.keys()].map((path): Change => ({ path, kind: 'modified' }));
  const files = { changes, before: start.before, after: results };
  const submission = submissionOfFiles(loop, worker, files, (path) => origins.get(path) ?? start.base);
  const overlay = await oldCode(submission);
  if (overlay.length === 0) return undefined;
  const earlier = worker.cache.latest(open.frozen)?.runs.get(open.frozen.settings.tests?.run ?? '');
  const kinds = new Map(context.step.changes.map(({ path, kind }) => [path, kind]));
  const tests = changesToChecks(submission).map(({ path }): Change => ({ path, kind: kinds.get(path) ?? 'modified' }));
  const run = await results.lookingAt(overlay, earlier && { earlier, changes: tests }).tests();
  return { run };
}

/** Which tests fail in a run. One that never ran counts where its file did not load, or where nothing got to fail by name. */
function failsIn(run: TestRun | undefined, wasRed: Map<string, TestCase>): (test: TestCase) => boolean {
  const [seen, failed] = [byId(namedTests(run?.report)), failures(run?.report).filter(({ id }) => !wasRed.has(id))];
  const unloaded = new Set(failed.flatMap(({ wholeFile, file }) => (wholeFile ? [unitOf(file)] : [])));
  const didNotBuild =
    run?.result.ending === 'exited' &&
    !run.result.passed &&
    (seen.size === 0 || (failed.length > 0 && failed.every(({ wholeFile }) => wholeFile)));
  return (test) =>
    seen.has(test.id)
      ? seen.get(test.id)?.status === 'failed'
      : unloaded.has(unitOf(test.file)) || didNotBuild || failed.some((parent) => isInside(test, parent));
}

/** The tests that a step adds to its card's, and those of them all that prove the card. */
export function testsOfCard(
  context: StepContext,
  now: TestRun | undefined,
  old: OldCodeRun | undefined,
): Pick<Verdict, 'addedTests' | 'provingTests'> {
  const { loop, open, start } = context;
  if (!now?.report || !cardToProve(context)) return {};
  const { cards, flaky } = loop.ledger.read();
  const before = byId(namedTests(start.before.report));
  const added = namedTests(now.report)
    .filter(({ id }) => !before.has(id))
    .slice(0, MOST_TESTS)
    .map(({ id }) => id);
  const own = new Set([...(cards[open.cards[0] ?? 0]?.addedTests ?? []), ...added]);
  const fails = failsIn(old?.run, byId(failures(start.before.report).filter(({ id }) => !own.has(id))));
  const proving = namedTests(now.report).filter(
    (test) => test.status === 'passed' && own.has(test.id) && !flaky.includes(test.id) && fails(test),
  );
  return {
    addedTests: added.length > 0 ? added : undefined,
    provingTests: proving.length > 0 ? proving.map(({ id, name, file }) => ({ id, name, file })) : undefined,
  };
}
