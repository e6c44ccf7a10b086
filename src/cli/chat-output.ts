import { runningChecks } from '../app/views/activity.ts';
import type { ChatReply } from '../chat/chat.ts';
import type { Loop } from '../loop/loop.ts';
import { print, printJson } from './output.ts';
import { ProgressPacer } from './progress-pacer.ts';

/** Returns the exit code: that of `run` once the loop has ended. */
export function printReply(reply: ChatReply, json: boolean | undefined): number {
  if (json) printJson(reply);
  else print(reply.text.trimEnd());
  return reply.exit_code;
}

/** While a chat's call waits for the checks, says on stderr how far they are. */
export async function withProgress<T>(loop: Loop, work: Promise<T>): Promise<T> {
  const pacer = new ProgressPacer();
  const timer = setInterval(() => {
    const [words] = runningChecks(loop);
    if (pacer.isDue(1, words)) process.stderr.write(`${words}\n`);
  }, 500);
  return work.finally(() => clearInterval(timer));
}
