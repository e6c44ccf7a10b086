import type { Loop } from '../../loop/loop.ts';
import { readStep, recoverStepStart, type StepStart } from '../../loop/step-start.ts';
import type { Worker } from '../../loop/worker.ts';
import type { OpenCycle } from '../../state/subjects/cycles.ts';
import type { Landing, Verdict } from '../../state/verdict.ts';
import { leavesStepPending } from '../../state/verdict.ts';
import type { Step } from '../../workspace/workspace.ts';
import type { StepContext } from '../verdict.ts';

/*
 * A verdict is written in this order: append it; commit, or save and undo; append the finished cycle; update the
 * board. Each part can be repeated, and recover.ts completes a sequence that a crash cut short.
 */

export function appendVerdict(loop: Loop, { cycle }: OpenCycle, verdict: Verdict): void {
  loop.ledger.append({ type: 'verdict', cycle, verdict });
}

export function appendFinished(loop: Loop, { cycle }: OpenCycle, { outcome, reason }: Verdict, landing: Landing): void {
  loop.ledger.append({ type: 'cycle', cycle, outcome, reason, ...landing });
}

/** Nothing is undone before it is saved. */
export async function saveAndUndo(
  { workspace }: Worker,
  start: StepStart,
  step: Step,
  cycle: number,
): Promise<string | undefined> {
  const saved = await workspace.save(start, step, `${cycle}`);
  await workspace.undo(start, step, `${cycle}`);
  return saved;
}

/** For every verdict but `kept`. The step is saved and undone, unless it stays for the next cycle. */
export async function recordNotKept({ loop, worker, open }: StepContext, verdict: Verdict): Promise<void> {
  appendVerdict(loop, open, verdict);
  if (leavesStepPending(verdict)) return appendFinished(loop, open, verdict, {});
  // Read anew, so that whatever was saved while the checks ran is under the ref too.
  const start = await recoverStepStart(worker, open);
  const saved = await saveAndUndo(worker, start, await readStep(loop, worker, start), open.cycle);
  appendFinished(loop, open, verdict, { saved });
}
