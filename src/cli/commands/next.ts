import { type Command, Option } from 'commander';
import type { LoopChoice } from '../../anchor/locate.ts';
import { openLoop } from '../../cycle/loop.ts';
import { chatNext } from '../../drivers/chat/chat.ts';
import { serveJob } from '../../drivers/chat/job.ts';
import { printReply } from '../chat-output.ts';
import { withLoopOptions } from '../options.ts';
import type { SetExitCode } from '../program.ts';

type Flags = LoopChoice & { yes?: boolean; json?: boolean; job?: string };

export function define(command: Command, setExitCode: SetExitCode): void {
  withLoopOptions(command)
    .option('--yes', 'the person has agreed to the proposed criteria')
    .option('--json', 'print JSON')
    .addOption(new Option('--job <id>').hideHelp())
    .action(async (flags: Flags) => {
      const loop = openLoop(flags);
      if (flags.job) await serveJob(loop, flags.job);
      else setExitCode(printReply(await chatNext(loop, flags), flags.json));
    });
}
