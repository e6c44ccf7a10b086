import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent, AgentFailure, TurnResult } from '../../agents/agent.ts';
import type { Briefing } from '../../cycle/begin.ts';
import { readReply } from '../../cycle/report.ts';
import type { Turn } from '../../cycle/verdict.ts';
import { settingsOf } from '../../ledger/state.ts';
import type { Loop } from '../../loop/loop.ts';
import type { Worker } from '../../loop/worker.ts';
import { agentFile } from '../../run/lease.ts';
import type { ProcessId } from '../../system/process-id.ts';
import { endProcessTree, MARKS } from '../../system/process-tree.ts';
import { listSome } from '../../system/text.ts';
import { AGENTS_REFLOG_ACTION } from '../../workspace/reflog.ts';
import { isOutage } from './agent-pool.ts';

export interface TurnSetting {
  loop: Loop;
  worker: Worker;
  signal: AbortSignal;
  /** In the environment of all that this worker's agents start. */
  mark: string;
  onAction(action: string): void;
}

const LOGS_KEPT = 100;
const QUICK_TURN_MS = 2000;

function logFile(loop: Loop, cycle: number): string {
  return join(loop.anchor, 'logs', `${String(cycle).padStart(3, '0')}.log`);
}

/** By this note the next command finds an agent that has cleared its environment. */
function noteAgent({ store }: Worker, id: ProcessId): void {
  try {
    // Replacing a file makes ext4 flush it, which a cycle would feel.
    rmSync(agentFile(store), { force: true });
    writeFileSync(agentFile(store), JSON.stringify(id));
  } catch {
    // On a full disk its mark still finds it, and the verdict's write reports the fault.
  }
}

function toTurn(agent: Agent, { reply, failure, usage, conversation, denied }: TurnResult, brief: string): Turn {
  const notes = denied.length > 0 ? [`${agent.name} was denied permission for: ${listSome(denied, 5)}`] : [];
  const turn = { spend: usage, notes, conversation: conversation && `${agent.name} ${conversation}` };
  if (!failure) return { ...turn, ...readReply(reply, brief) };
  if (isOutage(failure)) return { ...turn, outage: failure.message };
  const cutShort =
    failure.kind === 'aborted'
      ? { outcome: 'interrupted' as const, reason: "stopped during the agent's turn" }
      : { outcome: 'error' as const, reason: failure.message };
  return { ...turn, said: readReply(reply, brief).said, cutShort };
}

/** One call of the agent. What it leaves running is ended, unless it is waiting for that: then `leftJobs` is set. */
export async function takeTurn(
  { loop, worker, signal, mark, onAction }: TurnSetting,
  agent: Agent,
  { cycle: open, brief, conversation }: Briefing,
  budgetUsd: number | undefined,
): Promise<{ turn: Turn; failure: AgentFailure | undefined; leftJobs: boolean }> {
  const state = loop.ledger.read();
  const hadJobs = state.pending[worker.id]?.verdict.outcome === 'waiting';
  const started = Date.now();
  let root: ProcessId | undefined;
  rmSync(logFile(loop, open.cycle - LOGS_KEPT), { force: true });
  const result = await agent.run({
    ...{ brief, signal, onAction, budgetUsd },
    timeoutMs: settingsOf(state).cycleTimeoutMs,
    logFile: logFile(loop, open.cycle),
    cwd: join(worker.workspace.root, open.pin.settings.dir),
    env: {
      ...worker.env,
      GOAL_LOOP_CYCLE: `${open.cycle}`,
      GOAL_LOOP_CARD: `${open.card ?? ''}`,
      GIT_REFLOG_ACTION: AGENTS_REFLOG_ACTION,
      [MARKS]: [process.env[MARKS], mark].filter(Boolean).join(':'),
    },
    resume: conversation?.startsWith(`${agent.name} `) ? conversation.slice(agent.name.length + 1) : undefined,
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
