import type { ChatReply } from '../drivers/chat/chat.ts';
import { print, printJson } from './output.ts';

/** Returns the exit code: that of `run` once the loop has ended. */
export function printReply(reply: ChatReply, json: boolean | undefined): number {
  if (json) printJson(reply);
  else print(reply.text.trimEnd());
  return reply.exit_code;
}
