import { failedWith, type Objection, objection, ofKind } from '../gate/findings.ts';
import { readStep } from '../loop/step-start.ts';
import type { Verdict } from '../state/verdict.ts';
import { formatDuration } from '../system/duration.ts';
import { InfraError, Interrupted } from '../system/errors.ts';
import { phrase } from '../system/templates.ts';
import { listSome } from '../system/text.ts';
import { controlStep } from './judging/control.ts';
import { type Judgement, judgeStep } from './judging/judge.ts';
import { land } from './landing/land.ts';
import { moveOntoTip } from './landing/move-onto-tip.ts';
import { appendFinished, appendVerdict, recordNotKept } from './recording/record.ts';
import { refusal, type StepContext, verdictFor, withFindings, wrongTestClaimOf } from './verdict.ts';

/** How often a hook may change the files before the step goes back to the agent. */
const MOST_HOOK_ROUNDS = 3;
const MOST_WAITS = 3;
const DEFAULT_WAIT_SECS = 60;

function waitingVerdict(context: StepContext): Verdict | undefined {
  const { loop, open, turn } = context;
  const { report, outage, conversation } = turn;
  if (outage) return { ...verdictFor('waiting', outage, context), conversation };
  // An agent that only ever waits is judged once the loop's patience is spent.
  if (report?.status !== 'waiting' || loop.ledger.read().callsWithoutProgress >= open.frozen.settings.patience)
    return undefined;
  const ms = (report.waitSecs ?? DEFAULT_WAIT_SECS) * 1000;
  const reason = `The agent asked for a wait of ${formatDuration(ms)}${report.summary ? `: ${report.summary}` : '.'}`;
  return { ...verdictFor('waiting', reason, context), until: Date.now() + ms, conversation };
}

function summaryOf({ step: { changes }, gained }: Judgement): string {
  if (changes.length > 0) return `changed ${listSome(changes.map(({ path }) => path))}`;
  return gained ? 'a gain outside the tracked files' : 'no file changed';
}

/** Where the agent's work in a private workspace came to nothing because git ignores all of it: the words for that. */
function ignoredWork({ worker }: StepContext, { step: { leftOut = [] }, gained }: Judgement): string | undefined {
  const isUnseen = worker.ref.kind === 'private' && !gained && leftOut.length > 0;
  return isUnseen ? phrase('step.only-ignored', { files: listSome(leftOut) }) : undefined;
}

/** The gate's runs serve the DoD, discovery and the next brief. */
async function cacheResults(
  { worker }: StepContext,
  { start, step, results, gained }: Judgement,
  commit?: string,
): Promise<void> {
  // With no commit, a private workspace may be behind the tip.
  if (!commit && worker.ref.kind === 'private') return gained ? worker.cache.noteChangeOutsideTree() : undefined;
  worker.cache.keepRuns(await worker.workspace.treeOf(commit ?? start.base), results.frozen, results.known);
  if (commit) worker.cache.noteCommit(start.base, commit, step.changes);
}

/** Judges the step again where what it seemed to break was the fault of its surroundings. */
async function judgeFairly(context: StepContext): Promise<Judgement> {
  let judgement = await judgeStep(context);
  for (let waits = 0; waits < MOST_WAITS; waits++) {
    const outcome = await controlStep(context, judgement.results);
    if (outcome === 'sound') break;
    context.worker.cache.forgetStep(context.open.cycle);
    judgement = await judgeStep({ ...context, step: judgement.step });
    // Its own checks may be what spoils a workspace, and they have now had a new one.
    if (outcome === 'renewed') break;
  }
  return judgement;
}

/** `manualChanges` is the ledger's count of those when the step was put on the tip. */
async function judgeAndLand(first: StepContext, manualChanges: number, round = 1): Promise<void> {
  const judgement = await judgeFairly(first);
  const { step, findings, gained } = judgement;
  const context = { ...first, step };
  const { loop, worker, open, start, turn } = context;
  if (loop.ledger.read().manualChanges !== manualChanges) return judgeOnTip(context);
  const refuse = (reason: Objection): Promise<void> =>
    recordNotKept(context, withFindings(refusal(context, reason), findings, open));
  const [objected] = ofKind(findings, 'objection');
  if (objected) return refuse(objected);

  const ignored = ignoredWork(context, judgement);
  const reason = ignored ?? turn.report?.summary ?? summaryOf(judgement);
  const plain = {
    ...verdictFor(gained ? 'kept' : 'unchanged', reason, context),
    dispute: gained ? undefined : wrongTestClaimOf(context),
    wroteOnlyIgnored: ignored !== undefined || undefined,
    ...judgement.forCards,
    selected:
      (step.changes.length > 0 && judgement.results.known.get(open.frozen.settings.tests?.run ?? '')?.isPartial) ||
      undefined,
  };
  const verdict = withFindings(plain, findings, open);
  appendVerdict(loop, open, verdict);
  // The agent's own commits become one, and stay to be seen under the ref.
  const saved = step.status.head === start.base ? undefined : await worker.workspace.save(start, step, `${open.cycle}`);
  const landing = await land(loop, worker, { ...open, cards: verdict.worked ?? open.cards }, judgement, turn.report);
  if (landing.kind === 'refused')
    return refuse(objection(phrase('landing.hook'), { ...failedWith(landing.output), repairable: true }));
  if (landing.kind === 'changed') {
    if (round === MOST_HOOK_ROUNDS) return refuse(objection(phrase('landing.restless'), { repairable: true }));
    return judgeAndLand({ ...context, step: await readStep(loop, worker, start) }, manualChanges, round + 1);
  }
  await cacheResults(context, judgement, landing.commit);
  appendFinished(loop, open, verdict, { commit: landing.commit, saved });
}

async function judgeOnTip(context: StepContext): Promise<void> {
  const { loop, worker, open } = context;
  const { manualChanges } = loop.ledger.read();
  const onTip = await moveOntoTip(loop, worker, open, context.start, context.step);
  const moved = { ...context, ...onTip };
  if (!onTip?.start.conflicts.length) return judgeAndLand(moved, manualChanges);
  const message = phrase('landing.conflict', { files: listSome(onTip.start.conflicts) });
  await recordNotKept(moved, refusal(moved, objection(message, { repairable: true, free: true })));
}

/** Gives a step of work its verdict: it lands, stays in the files for the next cycle, or is saved and undone. */
export async function keepOrUndo(context: StepContext): Promise<void> {
  const waiting = waitingVerdict(context);
  if (waiting) return recordNotKept(context, waiting);
  try {
    await judgeOnTip(context);
  } catch (error) {
    if (!(error instanceof Interrupted || error instanceof InfraError)) throw error;
    const outcome = error instanceof Interrupted ? 'interrupted' : 'error';
    const verdict = verdictFor(outcome, error.message || 'stopped during the checks', context);
    await recordNotKept(context, { ...verdict, attempt: false });
    if (error instanceof InfraError) throw error;
  }
}
