import type { Loop } from '../../loop/loop.ts';
import type { Report } from '../../state/verdict.ts';
import { Refusal } from '../../system/errors.ts';
import { hasSpentPersonsBounds, lastRunsFlags } from '../bounds.ts';
import { type ChatReply, chatDone, chatNext } from '../chat.ts';
import { say } from './words.ts';

/** A longer wait is answered with `later`, so that a call ends within a client's timeout. */
const WAIT_MS = 30_000;

/** `yes` is the person's word: to the proposed criteria or, after one of their bounds, to another run. */
export function nextBrief(loop: Loop, signal: AbortSignal, yes = false): Promise<ChatReply> {
  const spent = hasSpentPersonsBounds(loop);
  if (spent && !yes) throw new Refusal(say('bound.reached', loop.ledger.read().ended));
  return chatNext(loop, { yes: yes && !spent, overrides: lastRunsFlags(loop), waitMs: WAIT_MS, signal });
}

export function finishStep(
  loop: Loop,
  signal: AbortSignal,
  { report, onlyIfTouched }: { report?: Report | undefined; onlyIfTouched?: boolean } = {},
): Promise<ChatReply> {
  return chatDone(loop, { report }, { waitMs: WAIT_MS, signal, onlyIfTouched });
}
