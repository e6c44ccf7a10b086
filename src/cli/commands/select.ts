import type { Command } from 'commander';
import { selectPaths } from '../../app/step.ts';
import { openLoop } from '../../loop/loop.ts';
import type { LoopChoice } from '../../state/locate.ts';
import { phrase } from '../../system/templates.ts';
import { listSome } from '../../system/text.ts';
import { withLoopOptions } from '../options.ts';
import { print, printJson } from '../output.ts';

export function define(command: Command): void {
  withLoopOptions(command)
    .argument('<paths...>', 'files, folders or globs')
    .option('--objective <text>', "what the step is for: the commit's subject, unless done gives a summary")
    .option('--json', 'print JSON')
    .action((given: string[], flags: LoopChoice & { objective?: string; json?: boolean }) => {
      const paths = selectPaths(openLoop(flags), given, process.cwd(), flags.objective);
      if (flags.json) printJson({ paths });
      else print(phrase('chat.selected', { files: listSome(paths, 10) }));
    });
}
