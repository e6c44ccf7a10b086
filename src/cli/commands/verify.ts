import { type Command, Option } from 'commander';
import { verificationText, verifyStep } from '../../app/step.ts';
import { openLoop } from '../../loop/loop.ts';
import type { LoopChoice } from '../../state/locate.ts';
import { withLoopOptions } from '../options.ts';
import { print, printJson } from '../output.ts';
import type { SetExitCode } from '../program.ts';

export function define(command: Command, setExitCode: SetExitCode): void {
  withLoopOptions(command)
    .addOption(new Option('--status <status>', 'what you are going to report').choices(['done', 'progress']))
    .option('--json', 'print JSON')
    .action(async (flags: LoopChoice & { status?: 'done' | 'progress'; json?: boolean }) => {
      const loop = openLoop(flags);
      const result = await verifyStep(loop, { status: flags.status });
      if (flags.json) printJson(result);
      else print(verificationText(loop, result));
      setExitCode(result.passed ? 0 : 1);
    });
}
