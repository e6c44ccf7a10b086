import { isInsideCycle } from '../app/person.ts';
import type { Turn } from '../cycle/verdict.ts';
import { pauseMessage } from '../loop/limits.ts';
import type { Loop } from '../loop/loop.ts';
import { runnerOf } from '../loop/runner.ts';
import { findStopFile } from '../loop/stop-file.ts';
import type { Overrides } from '../state/entries.ts';
import { selectorOf } from '../state/locate.ts';
import { openCycles } from '../state/state.ts';
import { Refusal } from '../system/errors.ts';
import { phrase } from '../system/templates.ts';
import { takeCaller } from './binding.ts';
import { throughJob, unfinishedJob } from './job.ts';
import { type ChatReply, endedReply, replyTo } from './reply.ts';

export type { ChatReply };

export interface ChatOptions {
  /** An interval or a `waiting` report no longer than this is sat out; a longer one is answered with `later`. */
  waitMs?: number | undefined;
  /** Aborting it ends the call with a throw. The work goes on, and the next call joins it. */
  signal?: AbortSignal | undefined;
}

/** Within the two minutes that most agents give a shell command. */
const DEFAULT_WAIT_MS = 60_000;

function verifyChatMayDrive(loop: Loop): void {
  if (isInsideCycle(loop)) throw new Refusal(phrase('chat.runners-cycle'));
  const runner = runnerOf(loop);
  if (runner?.alive) throw new Refusal(phrase('chat.runner-drives', { project: loop.project, pid: runner.pid }));
}

/**
 * The brief: the same one again while a cycle is open. It starts the loop in this chat where it is not running, with
 * `overrides` as that run's flags, and it ends a suspension.
 */
export async function chatNext(
  loop: Loop,
  options: ChatOptions & { yes?: boolean | undefined; overrides?: Overrides; chat?: string } = {},
): Promise<ChatReply> {
  const { yes, overrides = {}, waitMs = DEFAULT_WAIT_MS, signal, chat = takeCaller(loop) } = options;
  verifyChatMayDrive(loop);
  loop.ledger.transact(({ run, paused }) => {
    if (chat && run?.driver.kind === 'chat' && !run.driver.chat) loop.ledger.append({ type: 'chat-bound', chat });
    if (paused === 'chat') loop.ledger.append({ type: 'continued' });
  });
  const ask = (): Promise<ChatReply> => throughJob(loop, () => ({ start: { overrides, chat }, yes, waitMs }), signal);
  const reply = await ask();
  // A job that was joined may have met the suspension that this call has just ended.
  if (reply.reason !== 'paused' || loop.ledger.read().paused) return reply;
  return { ...(await ask()), verdict: reply.verdict };
}

/**
 * Has the open step judged, and gives the next brief. It never starts a loop that has ended. With `onlyIfTouched`, a
 * cycle in which no file has changed stays open, and its brief comes again.
 */
export async function chatDone(
  loop: Loop,
  turn: Turn,
  { waitMs = DEFAULT_WAIT_MS, signal, onlyIfTouched }: ChatOptions & { onlyIfTouched?: boolean } = {},
): Promise<ChatReply> {
  verifyChatMayDrive(loop);
  const state = loop.ledger.read();
  if (!unfinishedJob(loop)) {
    if (!state.run && state.ended?.reason) return endedReply(loop);
    if (state.run?.driver.kind !== 'chat') throw new Refusal(phrase('chat.no-cycle', { select: selectorOf(loop) }));
    if (state.paused === 'chat' && !(await findStopFile(loop)))
      return replyTo(loop, { kind: 'wait', why: 'paused', message: pauseMessage(state) ?? '' });
  }
  return throughJob(
    loop,
    () => {
      const [open] = openCycles(loop.ledger.read());
      const summary = turn.report?.summary ?? open?.select?.objective;
      const report = summary ? { ...turn.report, summary } : turn.report;
      return { finish: open && { cycle: open.cycle, turn: { ...turn, report }, onlyIfTouched }, waitMs };
    },
    signal,
  );
}
