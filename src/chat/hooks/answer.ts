import { messageOf } from '../../system/errors.ts';
import { maskValues } from '../../system/secrets.ts';
import { beforeTool } from './before-tool.ts';
import { type Answer, inDialect } from './dialect.ts';
import { afterCompaction, onPrompt } from './messages.ts';
import type { HookCall, HookEvent } from './quick.ts';

const HANDLERS: Record<HookEvent, (call: HookCall) => Answer | undefined | Promise<Answer | undefined>> = {
  stop: async (call) => (await import('./stop.ts')).onStop(call),
  tool: beforeTool,
  prompt: onPrompt,
  start: afterCompaction,
};

/** What to print for the client. A failure is told to the person and holds nothing up. */
export async function answerHook(call: HookCall): Promise<string> {
  let answer: Answer | undefined;
  try {
    answer = await HANDLERS[call.event](call);
  } catch (error) {
    answer = { kind: 'tell', text: `The ${call.event} hook failed, and left this chat alone. ${messageOf(error)}` };
  }
  return answer ? `${maskValues(JSON.stringify(inDialect(call, answer)))}\n` : '';
}
