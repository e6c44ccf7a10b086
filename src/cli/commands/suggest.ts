import type { Command } from 'commander';
import type { LoopChoice } from '../../anchor/locate.ts';
import { openLoop } from '../../loop/loop.ts';
import { suggest } from '../../operations/steer.ts';
import { withLoopOptions } from '../options.ts';
import { print } from '../output.ts';

export function define(command: Command): void {
  withLoopOptions(command)
    .argument('<text...>', 'what the agent should know')
    .action(async (words: string[], flags: LoopChoice) => print(await suggest(openLoop(flags), words.join(' '))));
}
