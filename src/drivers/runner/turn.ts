import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent, AgentFailure, TurnResult } from '../../agents/agent.ts';
import { createAgent } from '../../agents/index.ts';
import type { AgentChoice } from '../../anchor/settings.ts';
import type { Briefing } from '../../cycle/open.ts';
import { readReply } from '../../cycle/report.ts';
import type { Turn } from '../../cycle/verdict.ts';
import type { Conversation } from '../../ledger/entries.ts';
import { type LoopState, settingsOf } from '../../ledger/state.ts';
import type { Loop } from '../../loop/loop.ts';
import type { Worker } from '../../loop/worker.ts';
import { agentFile } from '../../run/lease.ts';
import type { ProcessId } from '../../system/process-id.ts';
import { endProcessTree, MARKS } from '../../system/process-tree.ts';
import { listSome } from '../../system/text.ts';
import { AGENTS_REFLOG_ACTION } from '../../workspace/reflog.ts';
import type { OnAction } from './activity.ts';
import { isOutage } from './agent-pool.ts';

export interface TurnSetting {
  loop: Loop;
  worker: Worker;
  signal: AbortSignal;
  /** In the environment of all that this worker's agents start. */
  mark: string;
  onAction: OnAction;
}

/** One call of an agent. Plain JSON, like the answer. */
export interface TurnOrder {
  agent: AgentChoice;
  cycle: number;
  card: number | undefined;
  /** The commit that the step starts from, and the folder in it. */
  base: string;
  dir: string;
  brief: string;
  limits: { timeoutMs: number; budgetUsd: number | undefined };
  resume: Conversation | undefined;
  /** The turn before it left background jobs running. */
  hadJobs: boolean;
}

const LOGS_KEPT = 100;
const QUICK_TURN_MS = 2000;

function logFile(loop: Loop, cycle: number): string {
  return join(loop.anchor, 'logs', `${String(cycle).padStart(3, '0')}.log`);
}

/** By this note the next command finds an agent that has cleared its environment. */
function noteAgent({ store }: Worker, id: ProcessId): void {
  try {
    writeFileSync(agentFile(store), JSON.stringify(id));
  } catch {
    // On a full disk its mark still finds it, and the verdict's write reports the fault.
  }
}

function toTurn(agent: Agent, { reply, failure, usage, conversation, denied }: TurnResult, brief: string): Turn {
  const notes = denied.length > 0 ? [`${agent.name} was denied permission for: ${listSome(denied, 5)}`] : [];
  const turn = { spend: usage, notes, conversation: conversation && { ...conversation, agent: agent.name } };
  if (!failure) return { ...turn, ...readReply(reply, brief) };
  if (isOutage(failure)) return { ...turn, outage: failure.message };
  const cutShort =
    failure.kind === 'aborted'
      ? { outcome: 'interrupted' as const, reason: "stopped during the agent's turn" }
      : { outcome: 'error' as const, reason: failure.message };
  return { ...turn, said: readReply(reply, brief).said, cutShort };
}

export function orderFor(
  state: LoopState,
  briefing: Briefing,
  agent: AgentChoice,
  budgetUsd: number | undefined,
): TurnOrder {
  const { cycle, card, base, pin, worker } = briefing.cycle;
  return {
    ...{ agent, cycle, card, base, dir: pin.settings.dir, brief: briefing.brief },
    limits: { timeoutMs: settingsOf(state).cycleTimeoutMs, budgetUsd },
    resume: briefing.conversation,
    hadJobs: state.pending[worker]?.verdict.outcome === 'waiting',
  };
}

/**
 * Runs the agent in the worker's tree, which must be on the order's base. What it leaves running is ended, unless it is
 * waiting for that: then `leftJobs` is set.
 */
export async function runTurn(
  { loop, worker, signal, mark, onAction }: TurnSetting,
  { agent: choice, cycle, card, dir, brief, limits, resume, hadJobs }: TurnOrder,
): Promise<{ turn: Turn; failure: AgentFailure | undefined; leftJobs: boolean }> {
  const agent = createAgent(choice);
  let root: ProcessId | undefined;
  const started = Date.now();
  rmSync(logFile(loop, cycle - LOGS_KEPT), { force: true });
  const result = await agent.run({
    ...{ brief, signal, ...limits },
    onAction: (action) => onAction(action, 'agent'),
    logFile: logFile(loop, cycle),
    cwd: join(worker.workspace.root, dir),
    env: {
      ...worker.env,
      GOAL_LOOP_CYCLE: `${cycle}`,
      GOAL_LOOP_CARD: `${card ?? ''}`,
      GIT_REFLOG_ACTION: AGENTS_REFLOG_ACTION,
      [MARKS]: [process.env[MARKS], mark].filter(Boolean).join(':'),
    },
    resume: resume?.agent === agent.name ? resume : undefined,
    onStart(id) {
      root = id;
      noteAgent(worker, id);
    },
  });
  const turn = toTurn(agent, result, brief);
  const leftJobs = turn.report?.status === 'waiting' || (hadJobs && turn.outage !== undefined);
  const quick = !hadJobs && Date.now() - started < QUICK_TURN_MS;
  if (!leftJobs) await endProcessTree({ mark, firstPid: quick ? root?.pid : undefined });
  return { turn, failure: result.failure, leftJobs };
}
