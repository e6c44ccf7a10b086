import type { PauseCause, StopReason, Wait } from '../state/entries.ts';
import { type LoopState, openCycles, settingsOf } from '../state/state.ts';
import { formatDuration } from '../system/duration.ts';
import type { Advice, Message } from '../system/messages.ts';
import { inTerminal } from '../system/messages.ts';
import { count } from '../system/text.ts';

export interface Stop {
  kind: 'stop';
  reason: StopReason;
  message: Message;
}

export interface Waiting {
  /** Stands for the checks under which it was decided. `revise` may have changed them since. */
  checks?: string;
  kind: 'wait';
  /** `busy`: other workers have all that there is to do. */
  why: 'paused' | 'interval' | 'agent' | Wait['kind'] | 'busy';
  message: string;
  until?: number | undefined;
}

export const BUSY: Waiting = { kind: 'wait', why: 'busy', message: 'Other workers are at it.' };

const PAUSES = {
  person: 'Paused.',
  copilot: 'A step was kept, and copilot mode waits for you.',
  chat: 'Suspended by your message, until you say to go on.',
};

const FIRST_STUCK_WAIT_MS = 15 * 60_000;
const LONGEST_STUCK_WAIT_MS = 4 * 3_600_000;

const stop = (reason: StopReason, message: string): Stop => ({ kind: 'stop', reason, message });

export function pauseAdvice(cause: PauseCause): Advice {
  return { problem: PAUSES[cause], action: { name: 'continue' } };
}

export function pauseMessage({ paused }: LoopState): string | undefined {
  return paused && inTerminal(pauseAdvice(paused));
}

/** What ends a run in any phase. */
export function urgentStop(state: LoopState, stopFile: string | undefined): Stop | undefined {
  if (stopFile) return stop('sentinel', `You created ${stopFile}. Remove that file to run again.`);
  return state.run?.stop === 'now' ? stop('sentinel', 'You stopped it.') : undefined;
}

const UNMET = 'The goal is not met.';

/** The one bound that also ends a cycle that is under way. */
export function runtimeStop(state: LoopState, now: number): Stop | undefined {
  const { maxRuntimeMs } = settingsOf(state);
  if (!maxRuntimeMs || !state.run || now < state.run.startedAt + maxRuntimeMs - (state.run.earlierMs ?? 0))
    return undefined;
  return stop('max_runtime', `Reached the limit of ${formatDuration(maxRuntimeMs)}. ${UNMET}`);
}

function spentWords({ costUsd, reservedUsd = 0 }: NonNullable<LoopState['run']>): string {
  const known = `Spent $${Math.max(0, costUsd - reservedUsd).toFixed(2)}`;
  return reservedUsd > 0 ? `${known}, and up to $${reservedUsd.toFixed(2)} more in turns of unknown cost` : known;
}

export function boundReached(state: LoopState, now: number): Stop | undefined {
  const { run } = state;
  if (!run) return undefined;
  const { maxCycles, maxCost, breaker } = settingsOf(state);
  if (run.stop) return stop('sentinel', 'You asked for a stop after the cycle.');
  if (maxCycles && run.cycles + openCycles(state).length >= maxCycles)
    return stop('max_cycles', `Reached the limit of ${count(maxCycles, 'cycle')}. ${UNMET}`);
  if (maxCost && run.costUsd >= maxCost)
    return stop('max_cost', `${spentWords(run)}, with a limit of $${maxCost}. ${UNMET}`);
  if (breaker && run.cyclesWithoutKeptStep >= breaker)
    return stop('breaker', `${count(breaker, 'cycle')} in a row kept nothing. ${UNMET}`);
  return runtimeStop(state, now);
}

/** What the worker must sit out before its next cycle, if anything. */
export function currentWait(state: LoopState, worker: number, now: number): Waiting | undefined {
  const { wait, run } = state;
  const paused = pauseMessage(state);
  if (paused) return { kind: 'wait', why: 'paused', message: paused };
  if (wait?.until && now < wait.until)
    return { kind: 'wait', why: wait.kind, message: wait.message, until: wait.until };
  const pending = state.pending[worker]?.verdict;
  if (pending?.until && now < pending.until)
    return { kind: 'wait', why: 'agent', message: pending.reason, until: pending.until };
  const until = (run?.lastFinishedAt ?? 0) + settingsOf(state).intervalMs;
  return !pending && now < until ? { kind: 'wait', why: 'interval', message: 'Between cycles.', until } : undefined;
}

/** While the reviewer's outage is waited out: that wait, or what ends it. */
export function reasonToDelayReview(state: LoopState, worker: number, now: number): Stop | Waiting | undefined {
  const { reviewersFault, until = 0 } = state.wait ?? {};
  if (!reviewersFault || until <= now) return undefined;
  return (state.run?.stop ? boundReached(state, now) : runtimeStop(state, now)) ?? currentWait(state, worker, now);
}

/** Whether the open cycles will reach `max_cost`, if they cost what this run's cycles have cost so far. */
function isCostSpokenFor(state: LoopState): boolean {
  const { maxCost } = settingsOf(state);
  const { costUsd = 0, cycles = 0 } = state.run ?? {};
  return Boolean(maxCost && cycles > 0 && costUsd + (costUsd / cycles) * openCycles(state).length >= maxCost);
}

/** With the goal not met: a reason to start no cycle now. A bound waits for other workers' cycles to finish. */
export function reasonToRest(state: LoopState, worker: number, now: number): Stop | Waiting | undefined {
  const bound = boundReached(state, now);
  if (bound) return openCycles(state).length > 0 ? BUSY : bound;
  return currentWait(state, worker, now) ?? (isCostSpokenFor(state) ? BUSY : undefined);
}

/** Why the loop should call no agent, if it should not. Once a stuck loop has waited, it gets one cycle. */
export function whyNoAgent(state: LoopState, hasCard: boolean): string | undefined {
  if (state.wait?.kind === 'hold') return undefined;
  if (state.callsWithoutProgress >= settingsOf(state).patience)
    return `${count(state.callsWithoutProgress, 'agent call')} in a row brought nothing new`;
  return !hasCard && state.brainstormFailed ? 'no card can be worked on, and the agent found no new angle' : undefined;
}

export function stuckWaitMs({ timesStuck }: LoopState): number {
  return Math.min(FIRST_STUCK_WAIT_MS * 2 ** timesStuck, LONGEST_STUCK_WAIT_MS);
}
