import type { AgentFailure } from '../../agents/agent.ts';
import { choiceWords } from '../../agents/detect.ts';
import { isOutage } from '../../agents/outage.ts';
import { judgeInLine } from '../../cycle/ahead/judge-in-line.ts';
import { type Beginning, beginCycle } from '../../cycle/begin.ts';
import { finishCycle } from '../../cycle/finish.ts';
import type { Briefing } from '../../cycle/open.ts';
import type { Proposal } from '../../cycle/planning/weigh.ts';
import type { Turn } from '../../cycle/verdict.ts';
import type { Line } from '../../landing/line.ts';
import { stepsInFlight } from '../../ledger/state.ts';
import { BUSY, type Stop } from '../../loop/limits.ts';
import { notedProcesses } from '../../run/agent-processes.ts';
import { InfraError, Refusal } from '../../system/errors.ts';
import { endProcessTree } from '../../system/process-tree.ts';
import type { Aftermath } from './agent-pool.ts';
import { type AgentPool, needsStrongerAgent } from './agent-pool.ts';
import type { CostBudget } from './cost-budget.ts';
import { orderFor, runTurn, type TurnSetting } from './turn.ts';
import { progressOf, sitOut, waitToLand } from './waits.ts';

export interface WorkSetting extends TurnSetting {
  pool: AgentPool;
  budget: CostBudget;
  /** Serves the workers one at a time, in the order in which they ask. */
  inQueue<T>(work: () => Promise<T>): Promise<T>;
  line: Line;
  /** Where the work stood when a worker last found that the others have all of it. */
  idle: { at?: string };
  /** Puts a proposal to the person, and records their answer. Throws a refusal where they give none. */
  confirm(proposal: Proposal): Promise<void>;
  onWait(message: string | undefined): void;
}

const MOST_PROPOSALS = 2;
/** An agent CLI needs some seconds to start, and to hear that there is no such model. */
const AT_ONCE_MS = 30_000;
const NO_CRITERIA =
  'The goal has no check that is red now, and the agent proposed none that could be used. Write one under "Definition of Done" in LOOP.md, or scaffold with --dod.';

const isBusy = (next: Beginning): boolean => next.kind === 'wait' && next.why === 'busy';

/** Needs the queue. A worker that `wasIdle` does not look for a card where another has just found none. */
async function beginNext({ loop, worker, signal, idle }: WorkSetting, wasIdle = false): Promise<Beginning | undefined> {
  if (signal.aborted) return undefined;
  if (wasIdle && idle.at === progressOf(loop) && stepsInFlight(loop.ledger.read()).length > 0) return BUSY;
  const next = await beginCycle(loop, worker);
  if (isBusy(next)) idle.at = progressOf(loop);
  return next;
}

/** One turn and its verdict. Returns what comes next, and whether the agent could be reached. */
async function runCycle(
  setting: WorkSetting,
  briefing: Briefing,
): Promise<{ next: Beginning | undefined; answered: boolean }> {
  const { loop, worker, signal, pool, budget, mark, inQueue } = setting;
  const state = loop.ledger.read();
  const agent = pool.current(needsStrongerAgent(state, briefing.cycle));
  const calledAt = Date.now();
  const order = orderFor(state, briefing, agent.choice, budget.lend(state, worker.id));
  const { turn, failure, leftJobs } = await runTurn(setting, order);
  if (agent === pool.stronger) turn.notes = [`Escalated to ${choiceWords(agent.choice)}.`, ...(turn.notes ?? [])];
  const failedAtOnce = failure?.kind === 'crash' && Date.now() - calledAt < AT_ONCE_MS && !turn.spend?.outputTokens;
  // As with any outage the cycle is then withdrawn, unless the agent has changed files.
  const mayNotStart = failedAtOnce && pool.blamesAgent(agent, order.card);
  const noteOutage = (fault: AgentFailure): Aftermath => {
    const aftermath = pool.noteOutage(agent, fault, calledAt);
    if (aftermath.type !== 'hopeless') loop.ledger.append(aftermath);
    return aftermath;
  };
  // Recorded ahead of the queue, in which other workers would open cycles that meet the same outage.
  let outage = failure && isOutage(failure) ? noteOutage(failure) : undefined;
  // One place in the queue serves for both: the worktree is then on the tip, and its agent waits for no other landing.
  const finish = async (judged: Turn, leaveLine: () => void): ReturnType<typeof runCycle> => {
    await waitToLand(loop, worker, signal);
    const finished = await finishCycle(loop, worker, order.cycle, judged);
    leaveLine();
    budget.takeBack(worker.id);
    if (mayNotStart && !finished) outage = noteOutage({ kind: 'start', message: failure.message });
    else if (!outage && (!failedAtOnce || finished?.verdict.fileCount)) pool.noteAnswer(agent);
    if (leftJobs && finished && finished.verdict.outcome !== 'waiting')
      await endProcessTree({ mark, ...notedProcesses(worker.store) });
    if (outage?.type === 'hopeless') throw new InfraError(outage.message);
    return { next: await beginNext(setting), answered: !outage };
  };
  const ended = mayNotStart ? { ...turn, outage: failure.message } : turn;
  return judgeInLine(setting, order.cycle, ended, (judged, leaveLine) => inQueue(() => finish(judged, leaveLine)));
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
    } else if (next.kind === 'confirm') {
      await setting.confirm(next);
      proposals = 0;
    } else if (signal.aborted || (next.cycle.purpose === 'propose' && proposals >= MOST_PROPOSALS)) {
      await finishCycle(loop, worker, next.cycle.cycle, { outage: 'the agent was not called' });
      if (!signal.aborted) throw new Refusal(NO_CRITERIA);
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
