import { type Command, Option } from 'commander';
import { chatHasSpentBounds } from '../../chat/bounds.ts';
import { chatNext } from '../../chat/chat.ts';
import { serveJob } from '../../chat/job.ts';
import { endedReply } from '../../chat/reply.ts';
import { openLoop } from '../../loop/loop.ts';
import { type LoopChoice, selectorOf } from '../../state/locate.ts';
import { phrase } from '../../system/templates.ts';
import { printReply, withProgress } from '../chat-output.ts';
import { withLoopOptions } from '../options.ts';
import type { SetExitCode } from '../program.ts';

type Flags = LoopChoice & { yes?: boolean; json?: boolean; job?: string };

async function next(flags: Flags): Promise<number> {
  const loop = openLoop(flags);
  if (flags.job) return serveJob(loop, flags.job).then(() => 0);
  const spent = chatHasSpentBounds(loop);
  if (!spent || flags.yes)
    return printReply(await withProgress(loop, chatNext(loop, { yes: flags.yes && !spent })), flags.json);
  const ended = await endedReply(loop);
  return printReply(
    { ...ended, text: `${ended.text}\n${phrase('chat.spent', { select: selectorOf(loop) })}` },
    flags.json,
  );
}

export function define(command: Command, setExitCode: SetExitCode): void {
  withLoopOptions(command)
    .option('--yes', 'the person has agreed to the proposed criteria, or to another run after a bound')
    .option('--json', 'print JSON')
    .addOption(new Option('--job <id>').hideHelp())
    .action(async (flags: Flags) => setExitCode(await next(flags)));
}
