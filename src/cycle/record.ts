import type { Landing, Verdict } from '../ledger/entries.ts';
import type { OpenCycle } from '../ledger/state.ts';
import type { Loop } from '../loop/loop.ts';
import type { StepStart } from '../loop/step-start.ts';
import type { Worker } from '../loop/worker.ts';
import type { Step } from '../workspace/workspace.ts';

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

export function leavesStepPending({ outcome }: Verdict): boolean {
  return outcome === 'repair' || outcome === 'waiting';
}

/** Nothing is undone before it is saved. */
export async function saveAndUndo(
  { workspace }: Worker,
  { ground }: StepStart,
  step: Step,
  cycle: number,
): Promise<string | undefined> {
  const saved = await workspace.save(ground, step, `${cycle}`);
  await workspace.undo(ground, step, `${cycle}`);
  return saved;
}
