import type { Command } from 'commander';
import type { LoopChoice } from '../../anchor/locate.ts';
import { openLoop } from '../../loop/loop.ts';
import { pauseLoop } from '../../operations/steer.ts';
import { withLoopOptions } from '../options.ts';
import { print } from '../output.ts';

export function define(command: Command): void {
  withLoopOptions(command).action(async (flags: LoopChoice) => print(await pauseLoop(openLoop(flags))));
}
