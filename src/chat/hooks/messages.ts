import { selectorOf } from '../../state/locate.ts';
import { chatText, forHook, TAG } from '../words.ts';
import { boundLoop, isSuspended, updateNote } from './chat-note.ts';
import { type Answer, textOf } from './dialect.ts';
import type { HookCall } from './quick.ts';

/** What a client sends through the prompt hook in its own name. */
const CLIENTS_OWN = /^<(task-notification|hook_prompt|subagent_notification|system-reminder)\b/;

function isPersons({ payload }: HookCall): boolean {
  const prompt = textOf(payload.prompt)
    .replace(/^\s*<hook_context>.*?<\/hook_context>/s, '')
    .trim();
  return !payload.agent_id && !prompt.startsWith(TAG) && !CLIENTS_OWN.test(prompt);
}

/** A message of the person's suspends the loop, and leaves the step as it is. */
export function onPrompt(call: HookCall): Answer | undefined {
  const loop = isPersons(call) ? boundLoop(call) : undefined;
  if (!loop) return undefined;
  loop.ledger.transact(({ paused }) => paused ?? loop.ledger.append({ type: 'paused', cause: 'chat' }));
  updateNote(call, { personSpoke: true });
  return { kind: 'context', text: chatText('suspended', { select: selectorOf(loop) }) };
}

export async function afterCompaction(call: HookCall): Promise<Answer | undefined> {
  const loop = call.payload.agent_id ? undefined : boundLoop(call);
  if (!loop) return undefined;
  const select = selectorOf(loop);
  if (isSuspended(call, loop)) return { kind: 'context', text: chatText('suspended', { select }) };
  const { openBrief } = await import('../end-turn.ts');
  return { kind: 'context', text: forHook(chatText('compacted', { select, brief: openBrief(loop) }), select) };
}
