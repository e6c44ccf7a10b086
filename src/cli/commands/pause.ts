import type { Command } from 'commander';
import { pauseLoop } from '../../app/steer.ts';
import { openLoop } from '../../loop/loop.ts';
import type { LoopChoice } from '../../state/locate.ts';
import { withLoopOptions } from '../options.ts';
import { print } from '../output.ts';

export function define(command: Command): void {
  withLoopOptions(command).action(async (flags: LoopChoice) => print(await pauseLoop(openLoop(flags))));
}
