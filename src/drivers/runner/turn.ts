import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent, TurnResult } from '../../agents/agent.ts';
import type { Briefing } from '../../cycle/begin.ts';
import { noteBoardEdits } from '../../cycle/board-edits.ts';
import { agentFile } from '../../cycle/lease.ts';
import type { Loop } from '../../cycle/loop.ts';
import { readReply } from '../../cycle/report.ts';
import type { Turn } from '../../cycle/verdict.ts';
import type { Worker } from '../../cycle/worker.ts';
import { settingsOf } from '../../ledger/state.ts';
import { writeAtomic } from '../../system/files.ts';
import type { ProcessId } from '../../system/process-id.ts';
import { endProcessTree, MARKS } from '../../system/process-tree.ts';
import { listSome } from '../../system/text.ts';
import { AGENTS_REFLOG_ACTION } from '../../workspace/branch.ts';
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
const LONGEST_RENEWAL_MS = 10 * 60_000;
const QUICK_TURN_MS = 2000;

function logFile(loop: Loop, cycle: number): string {
  return join(loop.anchor, 'logs', `${String(cycle).padStart(3, '0')}.log`);
}

function keepClaimFresh({ loop, worker }: TurnSetting, card: number | undefined): NodeJS.Timeout | undefined {
  const timeout = loop.board.claimTimeoutMs();
  if (card === undefined || timeout === 0) return undefined;
  const renew = (): void => {
    try {
      // The write would pass an edit by the agent off as the loop's own, so that is looked over first.
      noteBoardEdits(loop);
      loop.board.update(card, ({ claimed_by }) => (claimed_by === worker.claim ? { claim: worker.claim } : undefined));
    } catch {
      // A board that is broken or gone is dealt with when the cycle ends.
    }
  };
  return setInterval(renew, Math.max(100, Math.min(timeout / 3, LONGEST_RENEWAL_MS)));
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

/** One call of the agent. What it leaves running is ended, unless it reports that it is waiting for that. */
export async function takeTurn(
  setting: TurnSetting,
  agent: Agent,
  { cycle: open, brief, conversation }: Briefing,
): Promise<{ turn: Turn; result: TurnResult }> {
  const { loop, worker, signal, mark, onAction } = setting;
  const state = loop.ledger.read();
  const { cycleTimeoutMs, maxCost } = settingsOf(state);
  const hadJobs = state.pending[worker.id]?.verdict.outcome === 'waiting';
  const started = Date.now();
  const renewal = keepClaimFresh(setting, open.card);
  let root: ProcessId | undefined;
  rmSync(logFile(loop, open.cycle - LOGS_KEPT), { force: true });
  try {
    const result = await agent.run({
      ...{ brief, signal, onAction, timeoutMs: cycleTimeoutMs, logFile: logFile(loop, open.cycle) },
      cwd: join(worker.workspace.root, open.pin.settings.dir),
      env: {
        ...worker.env,
        GOAL_LOOP_CYCLE: `${open.cycle}`,
        GOAL_LOOP_CARD: `${open.card ?? ''}`,
        GIT_REFLOG_ACTION: AGENTS_REFLOG_ACTION,
        [MARKS]: [process.env[MARKS], mark].filter(Boolean).join(':'),
      },
      resume: conversation?.startsWith(`${agent.name} `) ? conversation.slice(agent.name.length + 1) : undefined,
      budgetUsd: maxCost ? maxCost - (state.run?.costUsd ?? 0) : undefined,
      onStart(id) {
        root = id;
        try {
          writeAtomic(agentFile(worker.store), JSON.stringify(id));
        } catch {
          // On a full disk its mark still finds it, and the verdict's write reports the fault.
        }
      },
    });
    const turn = toTurn(agent, result, brief);
    const quick = !hadJobs && Date.now() - started < QUICK_TURN_MS;
    if (turn.report?.status !== 'waiting') await endProcessTree({ mark, firstPid: quick ? root?.pid : undefined });
    return { turn, result };
  } finally {
    clearInterval(renewal);
  }
}
