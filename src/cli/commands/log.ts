import type { Command } from 'commander';
import type { LoopChoice } from '../../anchor/locate.ts';
import { openLoop } from '../../cycle/loop.ts';
import { runnerOf } from '../../ledger/state.ts';
import { sleep } from '../../system/duration.ts';
import { EventPrinter } from '../../views/event-text.ts';
import { EventReader, type LoopEvent } from '../../views/events.ts';
import { wholeNumber, withLoopOptions } from '../options.ts';
import { print, untilInterrupted, warn } from '../output.ts';

type Flags = LoopChoice & { json?: boolean; follow?: boolean; last?: number };

const FOLLOW_EVERY_MS = 200;

async function log(flags: Flags): Promise<void> {
  const { ledger } = openLoop(flags);
  const [reader, printer] = [new EventReader(), new EventPrinter()];
  const show = (event: LoopEvent): void => {
    for (const line of flags.json ? [JSON.stringify(event)] : printer.lines(event)) print(line);
  };
  const events = ledger.history().flatMap((entry) => reader.read(entry) ?? []);
  const first = flags.last && events.filter(({ type }) => type === 'open').at(-flags.last);
  for (const event of events.slice(first ? events.indexOf(first) : 0)) show(event);
  if (events.length === 0 && !flags.json) print('Nothing has happened yet. Start with goal-loop run.');
  if (!flags.follow) return;

  let ended = false;
  ledger.onEntry = (entry) => {
    const event = reader.read(entry);
    if (event) show(event);
    ended ||= event?.type === 'end' && event.reason !== null;
  };
  const signal = untilInterrupted();
  // A loop that has not started yet is waited for; one that has ended has nothing more to say.
  while (!signal.aborted && !ended && !ledger.read().ended?.reason) {
    if (runnerOf(ledger.read())?.alive === false && ledger.read().run)
      return warn('The runner has died. goal-loop run picks up where it was.');
    await sleep(FOLLOW_EVERY_MS, signal);
  }
}

export function define(command: Command): void {
  withLoopOptions(command)
    .option('-f, --follow', 'go on printing until the run ends')
    .option('-n, --last <n>', 'start this many cycles back', wholeNumber)
    .option('--json', 'print an event a line')
    .action(log);
}
