import type { Beginning } from '../cycle/begin.ts';
import { beginCycle } from '../cycle/begin.ts';
import { endCycle } from '../cycle/end.ts';
import { judgeAhead } from '../cycle/judging/judge-ahead.ts';
import type { MergeQueue } from '../cycle/landing/merge-queue.ts';
import type { Briefing } from '../cycle/open.ts';
import type { Proposal } from '../cycle/planning/weigh.ts';
import { reviewSteps } from '../cycle/review/run.ts';
import type { Stop } from '../loop/limits.ts';
import { BUSY } from '../loop/limits.ts';
import { stepsInFlight } from '../state/state.ts';
import { Refusal } from '../system/errors.ts';
import type { AgentPool } from './agent-pool.ts';
import { settleCall, takeTurn } from './calls.ts';
import type { CostBudget } from './cost-budget.ts';
import type { TurnSetting } from './turn.ts';
import { progressOf, sitOut, waitToLand } from './waits.ts';

export interface WorkSetting extends TurnSetting {
  pool: AgentPool;
  budget: CostBudget;
  /** Serves the workers one at a time, in the order in which they ask. */
  inQueue<T>(work: () => Promise<T>): Promise<T>;
  mergeQueue: MergeQueue;
  /** Where the work stood when a worker last found that the others have all of it. */
  idle: { at?: string };
  /** Puts a proposal to the person, and records their answer. Throws a refusal where they give none. */
  confirm(proposal: Proposal): Promise<void>;
  onWait(message: string | undefined): void;
}

const MOST_PROPOSALS = 2;
const NO_CRITERIA = 'The goal has no check that is red now, and the agent proposed none that could be used.';

const isBusy = (next: Beginning): boolean => next.kind === 'wait' && next.why === 'busy';

/** Needs the queue. A worker that `wasIdle` does not look for a card where another has just found none. */
async function beginNext({ loop, worker, signal, idle }: WorkSetting, wasIdle = false): Promise<Beginning | undefined> {
  if (signal.aborted) return undefined;
  if (wasIdle && idle.at === progressOf(loop) && stepsInFlight(loop.ledger.read()).length > 0) return BUSY;
  const next = await beginCycle(loop, worker);
  if (isBusy(next)) idle.at = progressOf(loop);
  return next;
}

/** One cycle, from its brief to the next. `answered` is false where the agent could not be reached. */
async function runCycle(
  setting: WorkSetting,
  briefing: Briefing,
): Promise<{ next: Beginning | undefined; answered: boolean }> {
  const { loop, worker, signal, inQueue } = setting;
  const { cycle } = briefing.cycle;
  // The turn: the agent works in its workspace.
  const call = await takeTurn(setting, briefing);
  // With several workers, the step's checks run now, beside those of the others.
  const { turn, leaveQueue } = await judgeAhead(setting, cycle, call.turn);
  // One place in the queue serves for the rest, so that this worker's agent waits for no other landing.
  return inQueue(async () => {
    await waitToLand(loop, worker, signal);
    // Judge, land or undo, record.
    const ended = await endCycle(loop, worker, cycle, turn);
    leaveQueue();
    const answered = await settleCall(setting, call, ended);
    // Look, decide, brief.
    return { next: await beginNext(setting), answered };
  }).finally(leaveQueue);
}

/** One worker's cycles, until the loop says stop. Undefined where the signal ended them. */
export async function work(setting: WorkSetting): Promise<Stop | undefined> {
  const { loop, worker, signal, inQueue } = setting;
  const begin = (wasIdle?: boolean): Promise<Beginning | undefined> => inQueue(() => beginNext(setting, wasIdle));
  let proposals = 0;
  let next = await begin();
  while (next && next.kind !== 'stop') {
    if (next.kind === 'wait') {
      setting.onWait(next.why === 'busy' ? undefined : next.message);
      await sitOut(loop, worker, next, signal);
    } else if (next.kind === 'review') {
      await reviewSteps(next);
    } else if (next.kind === 'confirm') {
      await setting.confirm(next);
      proposals = 0;
    } else if (signal.aborted || (next.cycle.purpose === 'propose' && proposals >= MOST_PROPOSALS)) {
      await endCycle(loop, worker, next.cycle.cycle, { outage: 'the agent was not called' });
      if (!signal.aborted) throw new Refusal(NO_CRITERIA, { name: 'add-criterion' });
    } else {
      const ran = await runCycle(setting, next);
      if (ran.answered && next.cycle.purpose === 'propose') proposals++;
      next = ran.next;
      continue;
    }
    next = await begin(isBusy(next));
  }
  return next;
}
