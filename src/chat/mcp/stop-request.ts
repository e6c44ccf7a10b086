import { checkDod } from '../../app/check.ts';
import { stopLoop } from '../../app/steer.ts';
import { statusOf } from '../../app/views/status.ts';
import type { Loop } from '../../loop/loop.ts';
import { runnerOf } from '../../loop/runner.ts';
import { findStopFile } from '../../loop/stop-file.ts';
import { Refusal } from '../../system/errors.ts';
import { codeSpan } from '../../system/text.ts';
import { endedReply } from '../reply.ts';
import { finishStep } from './briefs.ts';
import { say } from './words.ts';

export type Claim = 'dod' | 'sentinel' | 'other';

function refusal(phrase: string, dod: { command: string; passed: boolean }[], rest = ''): Refusal {
  const red = dod.filter(({ passed }) => !passed).map(({ command }) => `- ${codeSpan(command)}`);
  const list = red.length > 0 && [say('stop.red'), ...red].join('\n');
  return new Refusal([say(phrase), list, rest].filter(Boolean).join('\n\n'));
}

/** With no run there is nothing to stop, but an agent must still not be left believing that the goal is met. */
async function whileIdle(loop: Loop, claim: Claim): Promise<string> {
  const { reason, project, message, dod: lastSeen } = await statusOf(loop);
  if (reason === 'dod') return (await endedReply(loop)).text;
  const idle = say('stop.idle', { project, message });
  if (claim === 'sentinel' && reason !== 'sentinel' && !(await findStopFile(loop)))
    throw refusal('stop.no-sentinel', lastSeen, idle);
  if (claim !== 'dod') return idle;
  const dod = await checkDod(loop);
  throw dod.every(({ passed }) => passed) ? new Refusal(say('stop.unjudged')) : refusal('stop.unmet', dod, idle);
}

/** The way to a met goal leads through the gate. An untrue claim with no step behind it costs no cycle. */
async function proveDod(loop: Loop, signal: AbortSignal): Promise<string> {
  let reply = await finishStep(loop, signal, { onlyIfTouched: true });
  if (reply.state === 'brief' && !reply.verdict) {
    const dod = await checkDod(loop);
    if (dod.some(({ passed }) => !passed)) throw refusal('stop.unmet', dod, reply.text);
    reply = await finishStep(loop, signal);
  }
  if (reply.reason === 'dod') return reply.text;
  throw refusal('stop.unmet', (await statusOf(loop)).dod, reply.text);
}

/** Ends the chat's run where the agent's reason for stopping is true, and refuses otherwise. */
export async function weighStop(loop: Loop, claim: Claim, signal: AbortSignal): Promise<string> {
  const state = loop.ledger.read();
  const { run, paused } = state;
  if (!run || runnerOf(loop)?.alive === false) return whileIdle(loop, claim);
  // A runner's loop is not the caller's to end, and the chat driver says so.
  if (run.driver.kind === 'runner' || run.stop || (await findStopFile(loop)))
    return (await finishStep(loop, signal)).text;
  if (claim === 'dod') return proveDod(loop, signal);
  // Only a message from the person suspends the loop, so here the wish to stop can be theirs.
  if (claim === 'other' && paused === 'chat') return stopLoop(loop, {});
  throw refusal(claim === 'sentinel' ? 'stop.no-sentinel' : 'stop.no-reason', (await statusOf(loop)).dod);
}
