import { type CheckResults, readsBoard } from '../../checks/results.ts';
import { NOTHING } from '../../checks/run-checks.ts';
import type { TestRun } from '../../checks/test-report.ts';
import { isSettings, isSnapshot, looksLikeFixture, looksLikeTest } from '../../gate/test-files/roles.ts';
import { readStep } from '../../loop/step-start.ts';
import { freshResults, versionAt } from '../../loop/worker.ts';
import { pathMatcher } from '../../system/patterns.ts';
import { writeOverlay } from '../../workspace/copy/overlay.ts';
import type { Step, Write } from '../../workspace/workspace.ts';
import { knowledgeFor } from '../selection/baseline.ts';
import type { StepContext } from '../verdict.ts';
import { noteCheckArtifacts } from './check-artifacts.ts';
import { brokenSince } from './control.ts';

/** How often the checks start over because a file of the step was written while they ran. */
const MOST_RESTARTS = 2;

export interface CheckedStep {
  step: Step;
  results: CheckResults;
  /** The files that never stood still under the checks. */
  edits: string[];
  /** The files that the checks wrote, and that have so joined the step. */
  joined: string[];
}

/** What is known of a step's files before any check runs, and where more is kept. */
async function resultsOf(context: StepContext, step: Step): Promise<CheckResults> {
  const { worker, open, start } = context;
  const { cache, workspace, ref } = worker;
  const added = step.changes.flatMap(({ path, kind }) => (kind === 'added' ? path : []));
  const version =
    step.changes.length > 0 ? { commit: start.base, tree: step.tree, added } : await versionAt(worker, start.base);
  const knowledge = await knowledgeFor(context, step);
  // In the checkout a result also depends on files that no tree stands for.
  if (ref.kind === 'checkout' || knowledge.known)
    return freshResults(worker, open.frozen, workspace.inGit ? version : undefined, knowledge);
  const others = (name: string): Map<string, TestRun> => cache.runsOfStep(open.cycle, `${step.tree} ${name}`);
  const results = freshResults(worker, open.frozen, version, { ...knowledge, known: others(''), others });
  results.forgetBoardReaders();
  return results;
}

/** The criteria are due once the step lands. Run now, they also show whether its packages and services are sound. */
async function runCriteria({ loop, open, start }: StepContext, results: CheckResults): Promise<void> {
  const { commands, tests } = brokenSince(loop, start.before, results);
  if (commands.length + tests.length > 0) return;
  await results.all(open.frozen.criteria.map(({ command }) => command).filter((command) => !readsBoard(command)));
  if (results.known.size === 0) await results.run(NOTHING);
}

/**
 * What the checks have written in their workspace, without the tracked files that are not this step's business: those
 * that the checks rewrite just so without it, and generated ones outside its scope. A step that gets the checks to
 * rewrite what they compare with must answer for that wherever it lies.
 */
function writtenInWorkspace({ worker, open }: StepContext, step: Step, { wrote }: CheckResults): Write[] {
  const { target, protect } = open.frozen.settings;
  const atTip = [...(worker.cache.latest(open.frozen)?.runs.values() ?? [])].flatMap(
    (run) => run.wrote?.contents ?? [],
  );
  const isStepsBusiness = (path: string): boolean => {
    const now = wrote?.contents.find((file) => file.path === path);
    const isInScope = (target.length === 0 || pathMatcher(target)(path)) && !open.select;
    const steersChecks = [looksLikeTest, looksLikeFixture, isSnapshot, isSettings, pathMatcher(protect)].some((is) =>
      is(path),
    );
    const isAsAtTip = atTip.some((file) => file.path === path && file.content === now?.content);
    return now !== undefined && step.changes.length > 0 && !isAsAtTip && (isInScope || steersChecks);
  };
  return wrote?.files.filter(({ path, kind }) => kind === 'added' || isStepsBusiness(path)) ?? [];
}

/**
 * Runs the suite and `verify` until the step's files stand still under them. A tracked file that they bring up to date
 * so joins the step.
 */
export async function checkStep(context: StepContext): Promise<CheckedStep> {
  const { loop, worker, open, start } = context;
  const { workspace } = worker;
  const isPrivate = worker.ref.kind === 'private';
  let { step } = context;
  let edits: string[] = [];
  const joined: string[] = [];
  let results = await resultsOf(context, step);
  for (let restarts = 0; ; restarts++) {
    await results.tests();
    if (!results.notReady) await results.all(open.frozen.settings.verify);
    if (isPrivate && !results.notReady) await runCriteria(context, results);
    await results.tryServices();
    const inCheckout = async (): Promise<Write[]> => (results.ran > 0 ? workspace.writtenSince(step) : []);
    const written = isPrivate ? writtenInWorkspace(context, step, results) : await inCheckout();
    const sorted = await noteCheckArtifacts(loop, worker, written, context.step.changes, edits);
    const rewritten = results.wrote?.contents.filter(({ path }) => sorted.edits.includes(path)) ?? [];
    edits = isPrivate ? rewritten.map(({ path }) => path) : sorted.edits;
    joined.push(...edits);
    const again = edits.length > 0 && restarts < MOST_RESTARTS;
    if (again && isPrivate) writeOverlay(workspace.root, rewritten);
    if (again || sorted.learned) step = await readStep(loop, worker, start);
    if (!again) return { step, results, edits, joined };
    results = await resultsOf(context, step);
  }
}
