import type { Command } from 'commander';
import { EventPrinter } from '../../app/terminal/events.ts';
import { EventReader, type LoopEvent } from '../../app/views/events.ts';
import { openLoop } from '../../loop/loop.ts';
import { runnerOf } from '../../loop/runner.ts';
import { isLeaseChangingHands } from '../../runner/start/lease.ts';
import type { LoopChoice } from '../../state/locate.ts';
import { sleep } from '../../system/duration.ts';
import { wholeNumber, withLoopOptions } from '../options.ts';
import { print, untilInterrupted, warn } from '../output.ts';

type Flags = LoopChoice & { json?: boolean; follow?: boolean; last?: number };

const FOLLOW_EVERY_MS = 200;

async function log(flags: Flags): Promise<void> {
  const loop = openLoop(flags);
  const { ledger } = loop;
  const [reader, printer] = [new EventReader(), new EventPrinter()];
  const show = (event: LoopEvent): void => {
    for (const line of flags.json ? [JSON.stringify(event)] : printer.lines(event)) print(line);
  };
  const events = ledger.history().flatMap((entry) => reader.read(entry) ?? []);
  const first = flags.last && events.filter(({ type }) => type === 'open').at(-flags.last);
  for (const event of events.slice(first ? events.indexOf(first) : 0)) show(event);
  if (events.length === 0 && !flags.json) print('Nothing has happened yet. Start with goal-loop run.');
  if (!flags.follow) return;

  ledger.onEntry = (entry) => {
    const event = reader.read(entry);
    if (event) show(event);
  };
  for (const signal = untilInterrupted(); !signal.aborted; await sleep(FOLLOW_EVERY_MS, signal)) {
    // A run that picks up from a crash first ends the old one.
    if (isLeaseChangingHands(loop)) continue;
    const runner = runnerOf(loop);
    const { run, ended } = ledger.read();
    // A loop that has not started yet is waited for; one that has ended has nothing more to say.
    if (ended && !isLeaseChangingHands(loop)) return;
    if (run && runner?.alive === false) return warn('The runner has died. goal-loop run picks up where it was.');
  }
}

export function define(command: Command): void {
  withLoopOptions(command)
    .option('-f, --follow', 'go on printing until the run ends')
    .option('-n, --last <n>', 'start this many cycles back', wholeNumber)
    .option('--json', 'print an event a line')
    .action(log);
}
