import type { Command } from 'commander';
import { stopLoop } from '../../app/steer.ts';
import { openLoop } from '../../loop/loop.ts';
import type { LoopChoice } from '../../state/locate.ts';
import { withLoopOptions } from '../options.ts';
import { print } from '../output.ts';

export function define(command: Command): void {
  withLoopOptions(command)
    .option('--after-cycle', 'let the open cycle finish first')
    .action(async (flags: LoopChoice & { afterCycle?: boolean }) => print(await stopLoop(openLoop(flags), flags)));
}
