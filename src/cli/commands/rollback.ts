import type { Command } from 'commander';
import { rollBack } from '../../app/step.ts';
import { howToGetBack } from '../../git/saves/saves.ts';
import { openLoop } from '../../loop/loop.ts';
import type { LoopChoice } from '../../state/locate.ts';
import { phrase } from '../../system/templates.ts';
import { withLoopOptions } from '../options.ts';
import { print, printJson } from '../output.ts';

export function define(command: Command): void {
  withLoopOptions(command)
    .option('--json', 'print JSON')
    .action(async (flags: LoopChoice & { json?: boolean }) => {
      const saved = await rollBack(openLoop(flags));
      if (flags.json) printJson({ saved: saved ?? null });
      else print(phrase('chat.rolled-back', { command: saved && howToGetBack(saved) }));
    });
}
