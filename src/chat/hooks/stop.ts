import { pauseMessage } from '../../loop/limits.ts';
import type { Loop } from '../../loop/loop.ts';
import { findStopFile } from '../../loop/stop-file.ts';
import { selectorOf } from '../../state/locate.ts';
import { boundChat, takeCaller } from '../binding.ts';
import { endTurn } from '../end-turn.ts';
import { closeRelay } from '../relay.ts';
import { type ChatReply, endedReply } from '../reply.ts';
import { chatText, forHook } from '../words.ts';
import { type ChatNote, dropNote, isSuspended, loopsOf, readNote, updateNote } from './chat-note.ts';
import { type Answer, textOf } from './dialect.ts';
import type { HookCall } from './quick.ts';

/** An hour short of the timeout that install gives the hook. */
const WAIT_MS = 3 * 3_600_000;

/** Gemini CLI sends the words of all turns so far, in which an old report must not be found again. */
function lastWords(call: HookCall, { heard }: ChatNote): string {
  const all = textOf(call.payload.prompt_response);
  if (!all) return textOf(call.payload.last_assistant_message);
  updateNote(call, { heard: { length: all.length, end: all.slice(-100) } });
  return heard && all.length > heard.length && all.slice(0, heard.length).endsWith(heard.end)
    ? all.slice(heard.length)
    : all;
}

function toPerson({ state, message, reason, until }: ChatReply): Answer {
  if (state === 'ended') return { kind: 'tell', text: `The loop has ended (${reason}). ${message}` };
  const then = state === 'later' ? ` The next cycle may start at ${until}.` : '';
  return { kind: 'tell', text: `${message}${then} This chat goes on when you tell it to.` };
}

/** The chat drives no loop any more, or never got to. */
async function release(call: HookCall, note: ChatNote, loops: Loop[]): Promise<Answer | undefined> {
  dropNote(call);
  const ended = loops.find((loop) => (loop.ledger.read().ended?.at ?? 0) >= note.askedAt);
  return ended?.ledger.read().ended?.reason ? toPerson(await endedReply(ended)) : undefined;
}

export async function onStop(call: HookCall): Promise<Answer | undefined> {
  const note = readNote(call);
  if (!note || call.payload.agent_id) return undefined;
  const loops = loopsOf(note);
  for (const each of loops) {
    takeCaller(each, call.chat);
    closeRelay(each, call.chat);
  }
  const loop = loops.find((each) => boundChat(each.ledger.read()) === call.chat);
  if (!loop) return release(call, note, loops);
  if (isSuspended(call, loop) && !(await findStopFile(loop)))
    return { kind: 'tell', text: pauseMessage(loop.ledger.read()) ?? '' };
  // With a project and a global install, two hooks run for the same end of turn.
  const isAnswered = (): boolean => (readNote(call)?.rearmedAt ?? 0) > performance.timeOrigin;
  if (isAnswered()) return undefined;

  const reply = await endTurn(loop, lastWords(call, note), note.rearmed, { waitMs: WAIT_MS });
  if (isAnswered()) return undefined;
  if (reply.state === 'ended') dropNote(call);
  if (reply.state !== 'brief') return toPerson(reply);
  updateNote(call, { rearmed: reply.cycle ?? undefined, rearmedAt: Date.now(), personSpoke: false });
  return {
    kind: 'rearm',
    text: forHook(chatText('rearm', { text: reply.text, again: !reply.verdict }), selectorOf(loop)),
  };
}
