import { formatDuration, sleep } from '../system/duration.ts';
import { InfraError, Interrupted, RETRY } from '../system/errors.ts';
import { RegistryOutage } from '../workspace/packages/failures.ts';
import type { Loop } from './loop.ts';

const PATIENCE_MS = 30 * 60_000;
const PAUSE_MS = { first: 2000, longest: 60_000 };

/**
 * Tells the person of a fault that no step is to blame for, and waits until `isOver`. A step that is being judged stays
 * in its files meanwhile. Ends the run where the fault lasts.
 */
export async function waitOut(
  loop: Loop,
  signal: AbortSignal | undefined,
  message: string,
  isOver: () => Promise<boolean>,
): Promise<void> {
  // A chat, and an agent's `verify`, have somebody waiting for the answer.
  if (!signal || loop.ledger.read().run?.driver.kind !== 'runner') throw new InfraError(message);
  const until = Date.now() + PATIENCE_MS;
  loop.ledger.append({ type: 'waiting', wait: { kind: 'backoff', message, until, isForChecks: true } });
  for (let pause = PAUSE_MS.first; Date.now() < until; pause = Math.min(2 * pause, PAUSE_MS.longest)) {
    await sleep(pause, signal);
    if (signal.aborted || loop.ledger.read().run?.stop) throw new Interrupted('stopped while it waited');
    if (await isOver()) return void loop.ledger.append({ type: 'woke' });
  }
  throw new InfraError(`${message} That has lasted ${formatDuration(PATIENCE_MS)}. Mend it.`, RETRY);
}

/** Tries work that installs packages again for as long as their registry is down. */
export async function despiteOutages<T>(
  loop: Loop,
  signal: AbortSignal | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const attempt = (): Promise<T | RegistryOutage> =>
    work().catch((error) => {
      if (error instanceof RegistryOutage) return error;
      throw error;
    });
  let result = await attempt();
  if (result instanceof RegistryOutage)
    await waitOut(loop, signal, result.message, async () => {
      result = await attempt();
      return !(result instanceof RegistryOutage);
    });
  return result as T;
}
