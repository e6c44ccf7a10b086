import { agentWords } from '../../agents/detect.ts';
import { whyProposalIsOld } from '../../cycle/planning/asked.ts';
import { waitingProposal } from '../../cycle/planning/waiting.ts';
import { currentWait, pauseAdvice } from '../../loop/limits.ts';
import type { Loop } from '../../loop/loop.ts';
import { runnerOf } from '../../loop/runner.ts';
import { readStall } from '../../runner/temporal/stall.ts';
import { selectorOf } from '../../state/locate.ts';
import type { LoopState } from '../../state/state.ts';
import { openCycles } from '../../state/state.ts';
import type { Message } from '../../system/messages.ts';
import { isoTime } from './events.ts';

/** What the loop is doing, or why it does nothing. */
export interface Phase {
  state: 'idle' | 'running' | 'waiting' | 'paused' | 'stopped';
  /** Why it stopped, waits or is paused. */
  reason: string | null;
  until: string | null;
  message: Message;
}

const UNEXPLAINED = { reason: null, until: null };

function phaseAtRest(loop: Loop, { ended }: LoopState): Phase {
  const stopped = (reason: string | null, message: Message): Phase => ({
    state: 'stopped',
    reason,
    until: null,
    message,
  });
  if (waitingProposal(loop))
    return stopped('proposal', {
      problem: "The agent's proposal waits for you.",
      action: { name: 'see-proposal', select: selectorOf(loop) },
    });
  const since = whyProposalIsOld(loop);
  if (since) {
    const problem = `${since === 'goal' ? 'The goal has changed' : 'You have made a suggestion'} since the agent's proposal, so it is to make another.`;
    return stopped('old_proposal', { problem, action: { name: 'go-on', select: selectorOf(loop) } });
  }
  return ended
    ? stopped(ended.reason, ended.advice ?? ended.message)
    : { ...UNEXPLAINED, state: 'idle', message: 'Not started yet.' };
}

export function phaseOfRun(loop: Loop): Phase {
  const state = loop.ledger.read();
  const runner = runnerOf(loop);
  if (runner && !runner.alive) {
    return {
      ...UNEXPLAINED,
      state: 'stopped',
      message: `The runner (pid ${runner.pid}) died. goal-loop run picks up where it was.`,
    };
  }
  if (!state.run) return phaseAtRest(loop, state);
  const working = openCycles(state).length > 0 && state.paused !== 'chat';
  const wait = currentWait(state, Number(Object.keys(state.pending)[0] ?? 1), Date.now());
  if (state.paused) {
    const message = pauseAdvice(state.paused);
    if (working) message.problem += ' The open cycle finishes first.';
    return { ...UNEXPLAINED, state: 'paused', reason: state.paused, message };
  }
  const stall = runner && readStall(loop, runner.mark);
  if (stall) return { ...UNEXPLAINED, state: 'waiting', reason: 'workers', message: stall };
  if (state.wait?.kind === 'branch')
    return { ...UNEXPLAINED, state: 'waiting', reason: 'hold', message: state.wait.message };
  if (state.wait?.kind === 'pull_request')
    return { ...UNEXPLAINED, state: 'waiting', reason: 'pull_request', message: state.wait.message };
  if (wait && (!working || state.wait?.isForChecks))
    return { state: 'waiting', reason: wait.why, message: wait.message, until: isoTime(wait.until) };
  return {
    ...UNEXPLAINED,
    state: 'running',
    message: runner ? `With ${agentWords(state.run.agent)}, pid ${runner.pid}.` : 'In a chat.',
  };
}
