import { type Command, Option } from 'commander';
import type { Overrides } from '../state/entries.ts';
import { dollars, duration, positiveDuration, wholeNumber } from './options.ts';

export interface PaceFlags {
  interval?: number;
  cycleTimeout?: number;
  mode?: 'auto' | 'copilot';
  maxCycles?: number;
  maxRuntime?: number;
  maxCost?: number;
  breaker?: number;
}

/** Adds the options that set a run's pace and bounds. With `removable`, a bound may be `none`, which parses as 0. */
export function withPaceOptions(command: Command, { removable = false } = {}): Command {
  const bound =
    (parse: (text: string) => number) =>
    (text: string): number =>
      removable && text.trim() === 'none' ? 0 : parse(text);
  return command
    .option('--interval <duration>', 'the wait between cycles', duration)
    .option('--cycle-timeout <duration>', "the longest that an agent's turn may take", positiveDuration)
    .addOption(
      new Option('--mode <mode>', 'copilot waits for `continue` after each kept step').choices(['auto', 'copilot']),
    )
    .option('--max-cycles <n>', 'stop after this many cycles', bound(wholeNumber))
    .option('--max-runtime <duration>', 'stop after this long', bound(positiveDuration))
    .option('--max-cost <usd>', 'stop once this much is spent', bound(dollars))
    .option('--breaker <n>', 'stop after this many cycles in a row with nothing kept', bound(wholeNumber));
}

export function overridesOf({
  interval,
  cycleTimeout,
  mode,
  maxCycles,
  maxRuntime,
  maxCost,
  breaker,
}: PaceFlags): Overrides {
  const all = {
    intervalMs: interval,
    cycleTimeoutMs: cycleTimeout,
    mode,
    maxCycles,
    maxRuntimeMs: maxRuntime,
    maxCost,
    breaker,
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}
