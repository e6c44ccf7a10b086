import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentFailure, TurnResult } from '../agents/agent.ts';
import { isOutage } from '../agents/outage.ts';
import type { AgentChoice } from '../config/settings.ts';
import type { Briefing } from '../cycle/open.ts';
import { readReply } from '../cycle/replies/report.ts';
import type { Turn } from '../cycle/verdict.ts';
import { agentsGitEnv } from '../git/under-way.ts';
import { callAgent } from '../loop/call-agent.ts';
import type { Loop } from '../loop/loop.ts';
import { notice } from '../loop/loop.ts';
import type { Worker } from '../loop/worker.ts';
import { spendFile } from '../loop/worker.ts';
import type { Conversation } from '../state/verdict.ts';
import { listSome } from '../system/text.ts';
import { PrivateWorkspace } from '../workspace/private-workspace.ts';
import type { OnAction } from './activity.ts';
import { AgentProcesses } from './start/agent-processes.ts';
import { watchHead, writesToCheckout } from './watch-turn.ts';

export interface TurnSetting {
  loop: Loop;
  worker: Worker;
  signal: AbortSignal;
  /** In the environment of all that this worker's agents start. */
  mark: string;
  onAction: OnAction;
}

const LOGS_KEPT = 100;
const toldOfKey = new WeakSet<Loop>();

function logFile(loop: Loop, cycle: number): string {
  return join(loop.anchor, 'logs', `${String(cycle).padStart(3, '0')}.log`);
}

/** By such a note the next command finds what a turn had cost. */
function noteForCrash(file: string, value: object): void {
  try {
    writeFileSync(file, JSON.stringify(value));
  } catch {
    // On a full disk the verdict's write reports the fault.
  }
}

function toTurn(agent: AgentChoice, { reply, failure, usage, conversation, denied }: TurnResult, brief: string): Turn {
  const notes = denied.length > 0 ? [`${agent.name} was denied permission for: ${listSome(denied, 5)}`] : [];
  const turn = { spend: usage, notes, conversation: conversation && { ...conversation, agent: agent.name } };
  if (!failure) return { ...turn, ...readReply(reply, brief) };
  if (isOutage(failure)) return { ...turn, outage: failure.message };
  if (failure.kind === 'timeout') return { ...turn, said: readReply(reply, brief).said, timedOut: failure.message };
  const cutShort =
    failure.kind === 'aborted'
      ? { outcome: 'interrupted' as const, reason: "stopped during the agent's turn" }
      : { outcome: 'error' as const, reason: failure.message };
  return { ...turn, said: readReply(reply, brief).said, cutShort };
}

/** A CLI may have lost the session. The brief is whole, so a fresh one can go on as well. */
async function resumeOrStartAnew(
  call: (resume: Conversation | undefined) => Promise<TurnResult>,
  conversation: Conversation | undefined,
): Promise<TurnResult> {
  const result = await call(conversation);
  const couldNotResume = conversation && result.failure?.kind === 'crash' && !result.usage.outputTokens;
  return couldNotResume ? call(undefined) : result;
}

/**
 * Runs the agent in the worker's tree, which must be on the cycle's base. What it leaves running is ended, unless it is
 * waiting for that: then `leftJobs` is set.
 */
export async function runTurn(
  { loop, worker, signal, mark, onAction }: TurnSetting,
  { cycle: { cycle, cards, frozen }, brief, conversation }: Briefing,
  agent: AgentChoice,
  budgetUsd: number | undefined,
): Promise<{ turn: Turn; failure: AgentFailure | undefined; leftJobs: boolean }> {
  const hadJobs = loop.ledger.read().pending[worker.id]?.verdict.outcome === 'waiting';
  const processes = new AgentProcesses(worker.store, mark, hadJobs);
  const started = Date.now();
  rmSync(logFile(loop, cycle - LOGS_KEPT), { force: true });
  const cut = new AbortController();
  const stopWatching = watchHead(loop, worker, () => cut.abort());
  signal.addEventListener('abort', () => cut.abort(), { signal: cut.signal });
  if (signal.aborted) cut.abort();
  const { workspace } = worker;
  const call = (resume: Conversation | undefined): Promise<TurnResult> =>
    callAgent(loop, worker, {
      ...{ agent, brief, budgetUsd, mark, signal: cut.signal, dir: frozen.settings.dir },
      copy: workspace instanceof PrivateWorkspace ? workspace.copy : undefined,
      env: {
        GOAL_LOOP_CYCLE: `${cycle}`,
        GOAL_LOOP_CARD: `${cards[0] ?? ''}`,
        GOAL_LOOP_CARDS: cards.join(' '),
        ...agentsGitEnv(worker.store, cycle),
      },
      logFile: logFile(loop, cycle),
      resume,
      onAction: (action) => onAction(action, 'agent'),
      onUsage: (usage) => noteForCrash(spendFile(worker.store), { cycle, usage }),
      onStart: (id) => processes.follow(id),
    });
  const result = await resumeOrStartAnew(call, conversation?.agent === agent.name ? conversation : undefined).finally(
    () => cut.abort(),
  );
  const cutShort = await stopWatching();
  if (result.keySource && !toldOfKey.has(loop)) {
    toldOfKey.add(loop);
    const message = `${agent.name} uses an API key from its settings (${result.keySource}), so that account pays by the token, and no subscription.`;
    notice(loop, message);
  }
  const turn = { ...toTurn(agent, result, brief), ...(cutShort && { cutShort }) };
  turn.notes = [...(turn.notes ?? []), ...(await writesToCheckout(loop, worker, started))];
  const leftJobs = turn.report?.status === 'waiting' || (hadJobs && turn.outage !== undefined);
  if (leftJobs) processes.leave();
  else await processes.end();
  return { turn, failure: result.failure, leftJobs };
}
