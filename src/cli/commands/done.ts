import { type Command, Option } from 'commander';
import type { LoopChoice } from '../../anchor/locate.ts';
import { toReport } from '../../cycle/report.ts';
import { chatDone } from '../../drivers/chat/chat.ts';
import { openLoop } from '../../loop/loop.ts';
import { printReply } from '../chat-output.ts';
import { collect, duration, withLoopOptions } from '../options.ts';
import type { SetExitCode } from '../program.ts';

type Flags = LoopChoice & {
  json?: boolean;
  card?: string[];
  criterion?: string[];
  promote?: string[];
  wait?: number;
  wrongTest?: string;
};

async function done(flags: Flags): Promise<number> {
  const report = toReport({
    ...flags,
    cards: flags.card,
    criteria: flags.criterion,
    wrong_test: flags.wrongTest,
    wait_secs: flags.wait && flags.wait / 1000,
  });
  return printReply(await chatDone(openLoop(flags), { report }), flags.json);
}

export function define(command: Command, setExitCode: SetExitCode): void {
  withLoopOptions(command)
    .option('--summary <text>', "what you changed: the commit's subject")
    .addOption(
      new Option('--status <status>', 'how the card stands').choices(['done', 'progress', 'blocked', 'waiting']),
    )
    .option('--next <text>', 'what the next cycle should do')
    .option('--tried <text>', 'the approach that you took')
    .option('--learned <text>', 'something that later cycles should know')
    .option('--wrong-test <reason>', 'why a red test is itself wrong; the person decides')
    .option('--card <title>', 'more work that you found (repeatable)', collect)
    .option('--promote <id>', 'a backlog card to work on (repeatable)', collect)
    .option('--criterion <command>', 'a criterion that you were asked to propose (repeatable)', collect)
    .option('--wait <duration>', 'with --status waiting: for how long', duration)
    .option('--json', 'print JSON')
    .action(async (flags: Flags) => setExitCode(await done(flags)));
}
