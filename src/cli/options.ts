import { type Command, InvalidArgumentError } from 'commander';
import { parseDuration } from '../system/duration.ts';

/** Adds the two options that choose a loop. */
export function withLoopOptions(command: Command): Command {
  return command
    .option('--project <name>', 'the loop, where there is more than one')
    .option('--anchor-dir <dir>', "the loop's folder");
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text.trim()) || Number(text) < 1) {
    throw new InvalidArgumentError('Give a whole number from 1 up, such as 3.');
  }
  return Number(text);
}

export function portNumber(text: string): number {
  if (!/^\d{1,5}$/.test(text.trim()) || Number(text) > 65_535)
    throw new InvalidArgumentError('Give a port from 0 to 65535.');
  return Number(text);
}

export function dollars(text: string): number {
  const amount = Number(text.trim().replace(/^\$/, ''));
  if (!Number.isFinite(amount) || amount <= 0) throw new InvalidArgumentError('Give an amount above 0, such as 2.50.');
  return amount;
}

export function duration(text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined) throw new InvalidArgumentError('Give a duration such as 90s, 30m or 1h30m.');
  return ms;
}

export function positiveDuration(text: string): number {
  const ms = duration(text);
  if (ms === 0) throw new InvalidArgumentError('Give a duration above 0, such as 30m.');
  return ms;
}

/** For an option that may be given more than once. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
