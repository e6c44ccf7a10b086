import type { CheckResults } from '../checks/results.ts';
import { Tape } from '../checks/tape.ts';
import { doubt, type GateFinding, has } from '../gate/findings.ts';
import { EMPTY_STEP_RULES, rulesFor, runGate } from '../gate/gate.ts';
import { scope } from '../gate/rules/scope.ts';
import type { Submission } from '../gate/submission.ts';
import { commandsTurnedGreen } from '../gate/test-results.ts';
import type { Judged } from '../landing/land.ts';
import type { Verdict } from '../ledger/verdict.ts';
import { readStep } from '../loop/step-start.ts';
import { freshResults } from '../loop/worker.ts';
import { listSome } from '../system/text.ts';
import { stampOf } from '../workspace/file-stamps.ts';
import type { Step, Write } from '../workspace/workspace.ts';
import { tapeFor } from './ahead/earlier-judging.ts';
import { noteByproducts } from './byproducts.ts';
import { judgeMerge } from './judge-merge.ts';
import type { OldCodeRun } from './new-tests.ts';
import { runOnOldCode, testsOfCard } from './new-tests.ts';
import { knowledgeFor, soundBaseline } from './selection/baseline.ts';
import { submissionOfStep } from './submission.ts';
import type { HandIn } from './verdict.ts';
export interface Judgement extends Judged {
  findings: GateFinding[];
  results: CheckResults;
  /** There is something to keep: changed files, or a gain outside the tree. */
  gained: boolean;
  tape?: Tape;
  tests?: Pick<Verdict, 'addedTests' | 'provingTests'>;
}

/** How often the checks start over because a file was saved while they ran. */
const MOST_RESTARTS = 2;

/** Runs the suite and `verify` until the files stand still under them. `edits` are the files that never did. */
async function runChecksOn(
  handIn: HandIn,
  alongside: string[],
): Promise<{ step: Step; results: CheckResults; edits: string[]; old: OldCodeRun | undefined; tape: Tape }> {
  const { loop, worker, open, start } = handIn;
  let { step } = handIn;
  let edits: string[] = [];
  let tape = tapeFor(handIn, step.tree);
  const old = await runOnOldCode(handIn, freshResults(worker, open.pin, step.tree, { tape }));
  const isOnlySwapped = ({ path, same }: Write): boolean =>
    same === true && old?.swapped.get(path) === stampOf(worker.workspace.root, path);
  for (let restarts = 0; ; restarts++) {
    if (restarts > 0) tape = new Tape();
    const results = freshResults(worker, open.pin, step.tree, { ...(await knowledgeFor(handIn, step)), tape });
    await results.tests();
    await results.all([...open.pin.settings.verify, ...alongside]);
    const written =
      results.ran > 0 ? (await worker.workspace.writtenSince(step)).filter((write) => !isOnlySwapped(write)) : [];
    const sorted = await noteByproducts(loop, worker, written, handIn.step.changes, edits);
    edits = sorted.edits;
    const again = edits.length > 0 && restarts < MOST_RESTARTS;
    if (again || sorted.learned) step = await readStep(loop, worker, start);
    if (!again) return { step, results, edits, old, tape };
  }
}

async function gainedOutsideTree(submission: Submission, findings: GateFinding[]): Promise<boolean> {
  const suite = submission.pin.settings.tests?.run;
  return has(findings, 'doubt') || (await commandsTurnedGreen(submission)).some((command) => command !== suite);
}

/**
 * Runs the gate on a step. It takes no lock, records no verdict, and leaves the files as they are.
 * `alongside` are commands to run together with `verify`.
 */
export async function judgeStep(handIn: HandIn, alongside: string[] = []): Promise<Judgement> {
  const { loop, worker, open, start } = handIn;
  const unrun = freshResults(worker, open.pin);
  if (start.merge) {
    const findings = await judgeMerge(handIn, start.merge, submissionOfStep(handIn, handIn.step, unrun));
    return { start, step: handIn.step, findings, results: unrun, gained: !has(findings, 'objection') };
  }
  const outOfScope = await runGate({ scope }, submissionOfStep(handIn, handIn.step, unrun));
  if (outOfScope.length > 0) return { start, step: handIn.step, findings: outOfScope, results: unrun, gained: false };

  const { step, results, edits, old, tape } = await runChecksOn(handIn, alongside);
  const ranBefore = results.ran;
  const before = await soundBaseline(handIn, step, results);
  const submission = submissionOfStep({ ...handIn, start: { ...start, before } }, step, results);
  const isEmpty = step.changes.length === 0;
  const findings = await runGate(isEmpty ? EMPTY_STEP_RULES : rulesFor(open.pin), submission);
  const gained = !has(findings, 'objection') && (!isEmpty || (await gainedOutsideTree(submission, findings)));
  if (results.ran > ranBefore) {
    // What a criterion or the score wrote would otherwise be taken for the person's in the next cycle.
    const made = (await worker.workspace.writtenSince(step)).filter(({ kind, same }) => kind === 'added' && !same);
    await noteByproducts(loop, worker, made, step.changes, []);
  }
  await results.takeOver(open.pin.criteria.map(({ command }) => command));
  if (edits.length > 0) findings.push(doubt('doubt.unsettled', { files: listSome(edits) }));
  return { start, step, findings, results, gained, tape, tests: testsOfCard(handIn, await results.tests(), old) };
}
