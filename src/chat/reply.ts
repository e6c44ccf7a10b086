import { join } from 'node:path';
import { leftUndone, needsYou } from '../app/terminal/status.ts';
import { isoTime } from '../app/views/events.ts';
import { statusOf } from '../app/views/status.ts';
import { exitCodeOf } from '../app/views/verdict.ts';
import type { Beginning } from '../cycle/begin.ts';
import type { Finished } from '../cycle/end.ts';
import { proposalText } from '../cycle/planning/words.ts';
import { howToGetBack } from '../git/saves/saves.ts';
import type { Loop } from '../loop/loop.ts';
import { selectorOf } from '../state/locate.ts';
import type { Outcome } from '../state/verdict.ts';
import { plainReason } from '../state/verdict.ts';
import { formatDuration } from '../system/duration.ts';
import { maskSecrets } from '../system/secrets.ts';
import { phrase } from '../system/templates.ts';
import { plain } from '../system/text.ts';

/** What `next` and `done` answer, through the shell, a hook or MCP. */
export interface ChatReply {
  /** `later`: a wait that passes by itself, at `until`. `waiting` and `confirm` need the person. */
  state: 'brief' | 'later' | 'waiting' | 'confirm' | 'ended';
  /** All that the agent should read. */
  text: string;
  /** For the person, where there is no brief. */
  message: string | null;
  cycle: number | null;
  card: number | null;
  reason: string | null;
  until: string | null;
  verdict: { cycle: number; outcome: Outcome; reason: string; commit: string | null; doubts: string[] } | null;
  exit_code: number;
}

const BLANK = { message: null, cycle: null, card: null, reason: null, until: null, verdict: null, exit_code: 0 };

export async function endedReply(loop: Loop): Promise<ChatReply> {
  const status = await statusOf(loop);
  const message = plain([status.message, ...leftUndone(loop), ...needsYou(status, selectorOf(loop))].join('\n'));
  const text = phrase('chat.ended', { reason: status.reason, message });
  return { ...BLANK, state: 'ended', text, message, reason: status.reason, exit_code: exitCodeOf(status) };
}

export function replyTo(loop: Loop, next: Exclude<Beginning, { kind: 'stop' | 'review' }>): ChatReply {
  const select = selectorOf(loop);
  if (next.kind === 'brief')
    return { ...BLANK, state: 'brief', text: next.brief, cycle: next.cycle.cycle, card: next.cycle.cards[0] ?? null };
  if (next.kind === 'confirm') {
    const list = proposalText(next);
    const text = `${phrase('chat.proposal', { select, file: join(loop.anchor, 'LOOP.md') })}\n\n${list}`;
    return {
      ...BLANK,
      state: 'confirm',
      text,
      message: `Do these criteria capture the goal?\n\n${list}`,
      exit_code: 2,
    };
  }
  const { why, message, until } = next;
  const waiting = { ...BLANK, message, reason: why, until: isoTime(until) };
  if (until === undefined || why === 'hold')
    return { ...waiting, state: 'waiting', text: phrase('chat.waiting', { message, select }) };
  return {
    ...waiting,
    state: 'later',
    text: phrase('chat.later', { duration: formatDuration(Math.max(1000, until - Date.now())), select }),
  };
}

export function withVerdict(reply: ChatReply, finished: Finished | undefined): ChatReply {
  if (!finished) return reply;
  const { cycle, commit, saved } = finished;
  const { outcome, reason, doubts, notes } = finished.verdict;
  const lines = [
    phrase('chat.verdict', { cycle, outcome, reason: plainReason(reason), commit: commit?.slice(0, 7) }),
    ...doubts.map((doubt) => `Doubt: ${doubt}`),
    ...notes,
    ...(saved && outcome !== 'kept' ? [phrase('chat.saved', { command: howToGetBack(saved) })] : []),
  ];
  return {
    ...reply,
    text: `${maskSecrets(lines.join('\n'))}\n\n${reply.text}`,
    verdict: { cycle, outcome, reason, commit: commit ?? null, doubts },
  };
}
