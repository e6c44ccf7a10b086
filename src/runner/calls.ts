import type { Agent, AgentFailure } from '../agents/agent.ts';
import { choiceWords } from '../agents/detect.ts';
import { isOutage } from '../agents/outage.ts';
import type { Finished } from '../cycle/end.ts';
import type { Briefing } from '../cycle/open.ts';
import type { Turn } from '../cycle/verdict.ts';
import { endProcessTree } from '../system/process-tree.ts';
import type { Aftermath } from './agent-pool.ts';
import { type AgentPool, needsStrongerAgent } from './agent-pool.ts';
import type { CostBudget } from './cost-budget.ts';
import { notedProcesses } from './start/agent-processes.ts';
import type { TurnSetting } from './turn.ts';
import { runTurn } from './turn.ts';

/* Which agent gets a turn, and what its failure means for the run. */

/** An agent CLI needs some seconds to start, and to hear that there is no such model. */
const AT_ONCE_MS = 30_000;

interface CallSetting extends TurnSetting {
  pool: AgentPool;
  budget: CostBudget;
}

/** A turn that has ended, and has no verdict yet. */
interface Call {
  agent: Agent;
  calledAt: number;
  turn: Turn;
  leftJobs: boolean;
  failedAtOnce: boolean;
  /** Its words, where it failed in a way that suggests that it cannot start at all. */
  mayNotStart: string | undefined;
  outage: Aftermath | undefined;
}

function noteOutage({ loop, pool }: CallSetting, agent: Agent, failure: AgentFailure, calledAt: number): Aftermath {
  const aftermath = pool.noteOutage(agent, failure, calledAt);
  if (aftermath.type !== 'hopeless') loop.ledger.append(aftermath);
  return aftermath;
}

export async function takeTurn(setting: CallSetting, briefing: Briefing): Promise<Call> {
  const { loop, worker, pool, budget } = setting;
  const state = loop.ledger.read();
  const agent = pool.current(needsStrongerAgent(state, briefing.cycle));
  const calledAt = Date.now();
  const { turn, failure, leftJobs } = await runTurn(setting, briefing, agent.choice, budget.lend(state, worker.id));
  if (agent === pool.stronger) turn.notes = [`Escalated to ${choiceWords(agent.choice)}.`, ...(turn.notes ?? [])];
  const failedAtOnce = failure?.kind === 'crash' && Date.now() - calledAt < AT_ONCE_MS && !turn.spend?.outputTokens;
  const mayNotStart = failedAtOnce && pool.blamesAgent(agent, briefing.cycle.cards[0]) ? failure.message : undefined;
  // As with any outage the cycle is then withdrawn, unless the agent has changed files.
  if (mayNotStart !== undefined) turn.outage = mayNotStart;
  // Recorded ahead of the queue, in which other workers would open cycles that meet the same outage.
  const outage = failure && isOutage(failure) ? noteOutage(setting, agent, failure, calledAt) : undefined;
  return { agent, calledAt, turn, leftJobs, failedAtOnce, mayNotStart, outage };
}

/** Once its cycle has ended, or was withdrawn. Returns whether the agent was reached, and throws where it never will be. */
export async function settleCall(setting: CallSetting, call: Call, ended: Finished | undefined): Promise<boolean> {
  const { worker, pool, budget, mark } = setting;
  const { agent, calledAt, mayNotStart } = call;
  budget.takeBack(worker.id);
  const didNotStart = mayNotStart !== undefined && !ended;
  const outage = didNotStart
    ? noteOutage(setting, agent, { kind: 'start', message: mayNotStart }, calledAt)
    : call.outage;
  const gotToWork = !call.failedAtOnce || Boolean(ended?.verdict.fileCount);
  if (!outage && gotToWork) pool.noteAnswer(agent);
  if (call.leftJobs && ended && ended.verdict.outcome !== 'waiting')
    await endProcessTree({ mark, ...notedProcesses(worker.store) });
  if (outage?.type === 'hopeless') throw outage.error;
  return !outage;
}
