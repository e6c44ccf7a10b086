import { currentWait } from '../loop/limits.ts';
import type { Loop } from '../loop/loop.ts';
import { runnerOf } from '../loop/runner.ts';
import { saveSuggestion } from '../loop/suggestions.ts';
import { completeUnfinished, endRun, withLeaseLock } from '../runner/start/lease.ts';
import { sleep } from '../system/duration.ts';
import { Refusal } from '../system/errors.ts';
import { type Caller, isInsideCycle, verifyIsPerson } from './person.ts';

const MOST_SUGGESTION_BYTES = 100_000;
const STOP_PATIENCE_MS = 30_000;

/** A chat's agent may pass on its person's wish to stop or pause, but a runner's agent has no person. */
function verifyNotRunnersAgent(loop: Loop, act: string, caller: Caller): void {
  if (isInsideCycle(loop)) verifyIsPerson(loop, act, caller);
}

/** Each of these returns what to tell the person. */
export async function stopLoop(
  loop: Loop,
  { afterCycle = false }: { afterCycle?: boolean },
  caller: Caller = 'command',
): Promise<string> {
  verifyNotRunnersAgent(loop, 'Stopping the loop', caller);
  const dead = runnerOf(loop)?.alive === false;
  if (dead) await completeUnfinished(loop);
  if (loop.ledger.read().used) loop.ledger.append({ type: 'given-up' });
  const run = loop.ledger.transact((state) => state.run && loop.ledger.append({ type: 'stop-asked', afterCycle }).run);
  if (!run)
    return dead ? 'The runner had died. Its agent is ended and its step is saved.' : `${loop.project} is not running.`;
  if (afterCycle) return `${loop.project} stops after this cycle.`;
  const isSameRun = (): boolean => loop.ledger.read().run?.startedAt === run.startedAt;
  if (run.driver.kind === 'chat')
    await withLeaseLock(loop, async () => isSameRun() && endRun(loop, 'sentinel', 'You stopped it.'));
  const isRunning = (): boolean => isSameRun() && runnerOf(loop)?.alive === true;
  for (const deadline = Date.now() + STOP_PATIENCE_MS; isRunning(); await sleep(50)) {
    if (Date.now() > deadline) return `${loop.project} has been told to stop, and is still saving its step.`;
  }
  // The runner may have died before it could end its agent.
  await completeUnfinished(loop);
  return `${loop.project} has stopped.`;
}

export async function pauseLoop(loop: Loop, caller: Caller = 'command'): Promise<string> {
  verifyNotRunnersAgent(loop, 'Pausing the loop', caller);
  await completeUnfinished(loop);
  if (!loop.ledger.read().run) throw new Refusal(`${loop.project} is not running.`, { name: 'start' });
  loop.ledger.append({ type: 'paused', cause: 'person' });
  return `${loop.project} starts no new cycle until goal-loop continue.`;
}

export async function continueLoop(loop: Loop, caller: Caller = 'command'): Promise<string> {
  if (loop.ledger.read().paused !== 'chat') verifyIsPerson(loop, 'Letting the loop go on', caller);
  await completeUnfinished(loop);
  const state = loop.ledger.read();
  const { paused, wait, run } = state;
  const isResting =
    run && [1, ...Object.keys(state.pending)].some((worker) => currentWait(state, Number(worker), Date.now()));
  if (!paused && !wait && !isResting)
    return `${loop.project} is not paused.${run ? '' : ' Start it with goal-loop run.'}`;
  loop.ledger.append({ type: 'continued' });
  if (!run) return `${loop.project} will go on when you start it with goal-loop run.`;
  return run.driver.kind === 'chat'
    ? `${loop.project} goes on at the chat's next goal-loop next.`
    : `${loop.project} goes on.`;
}

export async function suggest(loop: Loop, words: string, caller: Caller = 'command'): Promise<string> {
  verifyNotRunnersAgent(loop, 'Making a suggestion', caller);
  if (!words.trim()) throw new Refusal('The suggestion is empty. Say what the agent should know.');
  if (Buffer.byteLength(words) > MOST_SUGGESTION_BYTES)
    throw new Refusal('The suggestion is over the limit of 100 KB. Put long text in GOAL.md.');
  await completeUnfinished(loop);
  return `Saved as ${saveSuggestion(loop, words)}. The next brief carries it.`;
}
