import type { Command } from 'commander';
import { suggest } from '../../app/steer.ts';
import { openLoop } from '../../loop/loop.ts';
import type { LoopChoice } from '../../state/locate.ts';
import { withLoopOptions } from '../options.ts';
import { print } from '../output.ts';

export function define(command: Command): void {
  withLoopOptions(command)
    .argument('<text...>', 'what the agent should know')
    .action(async (words: string[], flags: LoopChoice) => print(await suggest(openLoop(flags), words.join(' '))));
}
