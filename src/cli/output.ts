import { maskValues } from '../system/secrets.ts';
import { plain } from '../system/text.ts';

export function print(text = ''): void {
  process.stdout.write(`${maskValues(text)}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function warn(text: string): void {
  process.stderr.write(`goal-loop: ${maskValues(plain(text))}\n`);
}

/** For commands that print until Ctrl-C, or until nobody reads them any more. */
export function untilInterrupted(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(name, () => controller.abort());
  process.stdout.once('error', () => controller.abort());
  return controller.signal;
}
