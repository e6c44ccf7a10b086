import type { Command } from 'commander';
import { statusLines } from '../../app/terminal/status.ts';
import { statusOf } from '../../app/views/status.ts';
import { type Loop, loopAt } from '../../loop/loop.ts';
import { type LoopChoice, matchLoops, selectorOf } from '../../state/locate.ts';
import { sleep } from '../../system/duration.ts';
import { withLoopOptions } from '../options.ts';
import { print, untilInterrupted } from '../output.ts';

type Flags = LoopChoice & { json?: boolean; watch?: boolean };

const WATCH_EVERY_MS = 500;

async function render(loops: Loop[], { json, watch }: Flags): Promise<string> {
  const statuses = await Promise.all(loops.map(statusOf));
  if (json) return JSON.stringify(statuses.length === 1 ? statuses[0] : statuses, null, watch ? undefined : 2);
  return statuses.map((status, index) => statusLines(status, selectorOf(loops[index] as Loop)).join('\n')).join('\n\n');
}

async function status(flags: Flags): Promise<void> {
  const loops = matchLoops(flags).map(loopAt);
  if (!flags.watch) return print(await render(loops, flags));
  const signal = untilInterrupted();
  const clear = process.stdout.isTTY && !flags.json ? '\x1b[H\x1b[J' : '';
  for (let shown = ''; !signal.aborted; await sleep(WATCH_EVERY_MS, signal)) {
    const text = await render(loops, flags);
    if (text !== shown) print(`${clear}${text}`);
    shown = text;
  }
}

export function define(command: Command): void {
  withLoopOptions(command)
    .option('--watch', 'keep it up to date until Ctrl-C')
    .option('--json', 'an object, or an array for several loops')
    .action(status);
}
