import { noteBoardEdits } from '../cards/outside-edits.ts';
import { saveCommitsElsewhere } from '../git/saves/save-step.ts';
import { noteSettingsEdits } from '../loop/frozen-settings.ts';
import { type Loop, restoreLosses } from '../loop/loop.ts';
import { isTouched, resumeStep } from '../loop/step-start.ts';
import type { Worker } from '../loop/worker.ts';
import type { OpenCycle, Recorded } from '../state/subjects/cycles.ts';
import type { Landing, Verdict } from '../state/verdict.ts';
import { phrase } from '../system/templates.ts';
import { listSome } from '../system/text.ts';
import { GitWorkspace } from '../workspace/git-workspace.ts';
import { CYCLE_KINDS } from './kinds.ts';
import { branchProblem } from './landing/tip.ts';
import { writeCorrections } from './planning/correction.ts';
import { withNewCardsOnly } from './recording/apply-verdict.ts';
import { appendFinished, appendVerdict, recordNotKept } from './recording/record.ts';
import { completeVerdicts } from './recording/recover.ts';
import { updateBoard } from './recording/update-board.ts';
import { recordBranchWait } from './stuck.ts';
import { type StepContext, type Turn, verdictFor } from './verdict.ts';

export interface Finished extends Landing {
  cycle: number;
  verdict: Verdict;
}

/** The step cannot be judged, and an undo might harm the person's work. */
async function saveUnjudged(context: StepContext, reason: string): Promise<void> {
  const { loop, worker, open, start, step } = context;
  const verdict = verdictFor('interrupted', reason, context);
  appendVerdict(loop, open, verdict);
  appendFinished(loop, open, verdict, { saved: await worker.workspace.save(start, step, `${open.cycle}`) });
}

/** What the person should know of a step, whatever its verdict. */
async function notesOn({ worker: { workspace }, open, start, step, turn }: StepContext): Promise<string[]> {
  const { leftOut = [], changes, status } = step;
  // Any commit or switch in this working tree writes its index.
  const usedGit =
    workspace instanceof GitWorkspace &&
    (changes.length === 0 || workspace.index.realWasTouched || status.branch !== start.branch);
  return [
    ...(turn.notes ?? []),
    ...(turn.timedOut && changes.length > 0 ? [phrase('step.timed-out', { message: turn.timedOut })] : []),
    ...(leftOut.length > 0 ? [phrase('step.left-out', { files: listSome(leftOut, 12) })] : []),
    ...(usedGit ? await saveCommitsElsewhere(workspace, start, open.cycle) : []),
  ];
}

async function recordVerdict(loop: Loop, worker: Worker, open: OpenCycle, given: Turn): Promise<void> {
  noteSettingsEdits(loop, { strict: false });
  noteBoardEdits(loop);
  const { start, step } = await resumeStep(loop, worker, open, given.read);
  const notes = await notesOn({ loop, worker, open, start, step, turn: given });
  const isWork = open.purpose !== 'propose';
  const report = isWork ? withNewCardsOnly(loop, given.report) : given.report;
  const remarks = isWork ? [...(report?.leftOut ?? []), ...writeCorrections(loop, open, report)] : [];
  const turn = { ...given, notes: [...notes, ...remarks], report };
  const context: StepContext = { loop, worker, open, start, step, turn };
  const { underWay, merged } = step.status;
  const problem = worker.ref.kind !== 'private' && (await branchProblem(loop, worker, step.status));
  const isUntouched = !isTouched(loop.ledger.read(), worker, start, step);
  if (problem) {
    await saveUnjudged(context, underWay ? `your git ${underWay} began during the turn` : 'HEAD left the branch');
    recordBranchWait(loop, problem);
  } else if (merged) await saveUnjudged(context, 'you merged or rebased during the turn');
  else if (start.lost) await saveUnjudged(context, 'the record of where the step began was lost');
  else if (turn.outage && isUntouched) loop.ledger.append({ type: 'withdrawn', cycle: open.cycle, spend: turn.spend });
  else if (turn.cutShort)
    await recordNotKept(context, verdictFor(turn.cutShort.outcome, turn.cutShort.reason, context));
  else if (turn.timedOut && isUntouched && !step.leftOut?.length)
    await recordNotKept(context, verdictFor('error', turn.timedOut, context));
  else await CYCLE_KINDS[open.purpose].judge(context);
}

function fromHistory(loop: Loop, cycle: number): Finished | undefined {
  const entries = loop.ledger.history();
  const judged = entries.findLast((entry) => entry.type === 'verdict' && entry.cycle === cycle);
  const finished = entries.findLast((entry) => entry.type === 'cycle' && entry.cycle === cycle);
  if (judged?.type !== 'verdict' || finished?.type !== 'cycle') return undefined;
  return { cycle, verdict: judged.verdict, commit: finished.commit, saved: finished.saved };
}

/**
 * Reads the step, judges it, lands or undoes it, and records that. Called again, from any process, it returns the
 * same verdict. Undefined where the cycle was withdrawn, since the agent never got to work.
 */
export function endCycle(loop: Loop, worker: Worker, cycle: number, turn: Turn): Promise<Finished | undefined> {
  return worker.queueLock.hold(async () => {
    restoreLosses(loop);
    await completeVerdicts(loop);
    const open = loop.ledger.read().open[cycle];
    if (!open) return fromHistory(loop, cycle);
    worker.cache.noteTurn(open.frozen, worker.workspace.inGit);
    let recorded: Recorded | undefined;
    try {
      await recordVerdict(
        loop,
        worker,
        open,
        open.reported ? { ...turn, report: { ...open.reported, ...turn.report } } : turn,
      );
    } finally {
      worker.cache.forgetStep(cycle);
      recorded = updateBoard(loop, cycle);
    }
    return recorded && { cycle, verdict: recorded.verdict, ...recorded.landing };
  });
}
