import type { CheckResults } from '../../checks/results.ts';
import { doubt, type GateFinding, has } from '../../gate/findings.ts';
import { EMPTY_STEP_RULES, RULES_BEFORE_CHECKS, rulesFor, runGate } from '../../gate/gate.ts';
import { isManifest } from '../../gate/migration.ts';
import type { Submission } from '../../gate/submission.ts';
import { commandsTurnedGreen } from '../../gate/test-results.ts';
import { freshResults } from '../../loop/worker.ts';
import type { Verdict } from '../../state/verdict.ts';
import { listSome } from '../../system/text.ts';
import { evidenceFromTests, findingsOfEvidence } from '../evidence/prove.ts';
import { shareTests } from '../evidence/share-tests.ts';
import type { Judged } from '../landing/land.ts';
import { withFirstSuite } from '../planning/take-up.ts';
import { soundBaseline } from '../selection/baseline.ts';
import type { StepContext } from '../verdict.ts';
import { noteCheckArtifacts } from './check-artifacts.ts';
import { checkStep } from './check-step.ts';
import { goesInCircles } from './circles.ts';
import { judgeMerge } from './judge-merge.ts';
import { submissionOfStep } from './submission.ts';
import { workedCards } from './worked-cards.ts';
export interface Judgement extends Judged {
  findings: GateFinding[];
  results: CheckResults;
  /** There is something to keep: changed files, or a gain outside the tree. */
  gained: boolean;
  /** What the step means for its cards. */
  forCards?: Pick<Verdict, 'worked' | 'lines' | 'addedTests' | 'provingTests' | 'testsByCard' | 'testsNote'>;
}

async function gainedOutsideTree(submission: Submission, findings: GateFinding[]): Promise<boolean> {
  const suite = submission.frozen.settings.tests?.run;
  return has(findings, 'doubt') || (await commandsTurnedGreen(submission)).some((command) => command !== suite);
}

/** Runs the gate on a step. It takes no lock, records no verdict, and leaves the files as they are. */
export async function judgeStep(given: StepContext): Promise<Judgement> {
  const context = withFirstSuite(given);
  const { loop, worker, open, start } = context;
  const unrun = freshResults(worker, open.frozen);
  if (start.merge) {
    const findings = await judgeMerge(context, start.merge, submissionOfStep(context, context.step, unrun));
    return { start, step: context.step, findings, results: unrun, gained: !has(findings, 'objection') };
  }
  // An install runs the step's own scripts, so these come before any check.
  const refused = await runGate(RULES_BEFORE_CHECKS, submissionOfStep(context, context.step, unrun));
  refused.push(...(await goesInCircles(context)));
  if (has(refused, 'objection')) return { start, step: context.step, findings: refused, results: unrun, gained: false };

  const { step, results, edits, joined } = await checkStep(context);
  const ranBefore = results.ran;
  const before = await soundBaseline(context, step, results);
  const submission = {
    ...submissionOfStep({ ...context, start: { ...start, before } }, step, results),
    writtenByChecks: joined,
  };
  const isEmpty = step.changes.length === 0;
  const findings = await runGate(isEmpty ? EMPTY_STEP_RULES : rulesFor(open.frozen), submission);
  const worked = await workedCards(context, submission);
  const onWorked = { ...context, step, open: { ...open, cards: worked } };
  const evidence = has(findings, 'objection') ? {} : await evidenceFromTests(onWorked, results);
  findings.push(...findingsOfEvidence(context, evidence));
  const gained = !has(findings, 'objection') && (!isEmpty || (await gainedOutsideTree(submission, findings)));
  if (results.ran > ranBefore && worker.ref.kind === 'checkout') {
    // What a criterion or the score wrote would otherwise be taken for the person's in the next cycle.
    const made = (await worker.workspace.writtenSince(step)).filter(({ kind, same }) => kind === 'added' && !same);
    await noteCheckArtifacts(loop, worker, made, step.changes, []);
  }
  findings.unshift(...(context.turn.flips ?? []));
  if (edits.length > 0) findings.push(doubt('doubt.unsettled', { files: listSome(edits) }));
  const { addedTests, provingTests, testsNote } = evidence;
  const changes = open.group && !isEmpty && worker.workspace.inGit ? await submission.lineChanges() : undefined;
  const forCards = {
    ...{ addedTests, provingTests, testsNote },
    worked: open.cards.length > 1 ? worked : undefined,
    testsByCard: worked.length > 1 ? shareTests(provingTests ?? [], worked, context.turn.report) : undefined,
    lines: changes?.reduce((sum, { path, added, removed }) => sum + (isManifest(path) ? 0 : added + removed), 0),
  };
  return { start: given.start, step, findings, results, gained, forCards };
}
