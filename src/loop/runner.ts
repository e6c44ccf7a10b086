import { writeFile } from 'node:fs';
import type { LoopState } from '../state/state.ts';
import { inStore } from '../state/store.ts';
import { InfraError } from '../system/errors.ts';
import { readCache, statIfPresent, writeAtomic } from '../system/files.ts';
import type { Message } from '../system/messages.ts';
import type { ProcessId } from '../system/process-id.ts';
import { isAlive, PROCESS_PLACE } from '../system/process-id.ts';
import type { Loop } from './loop.ts';
import { isCopyOfAnother } from './whereabouts.ts';

/** A runner in another container or on another host cannot be looked up, so it touches a file to show that it lives. */
const BEAT_MS = 2000;
const SILENCE_MS = 30_000;

const beatFile = ({ store }: Loop): string => inStore(store, 'heartbeat');

/** When the runner last showed that it lives. */
export function lastSeen(loop: Loop): number {
  return Math.max(statIfPresent(beatFile(loop))?.mtimeMs ?? 0, loop.ledger.read().run?.startedAt ?? 0);
}

/** The runner that holds the lease, alive or not. In a copy of the repository, the original's counts as dead. */
export function runnerOf(loop: Loop): (ProcessId & { mark: string; alive: boolean }) | undefined {
  const driver = loop.ledger.read().run?.driver;
  if (driver?.kind !== 'runner') return undefined;
  const isHere = (driver.place ?? PROCESS_PLACE) === PROCESS_PLACE;
  const alive = isHere ? isAlive(driver.process) : Date.now() - lastSeen(loop) < SILENCE_MS;
  return { ...driver.process, mark: driver.mark, alive: alive && !isCopyOfAnother(loop) };
}

export function holdsLease({ run }: LoopState, mark: string): boolean {
  return run?.driver.kind === 'runner' && run.driver.mark === mark;
}

export function verifyLease(state: LoopState, mark: string): void {
  if (holdsLease(state, mark)) return;
  throw new InfraError(
    state.run || state.ended
      ? 'Another command took this runner for dead and ended its run, so it stops. See goal-loop status.'
      : "The loop's files are gone, so its runner stops. If the repository was moved, goal-loop run there goes on.",
  );
}

/** Shows that this runner lives, and has the ledger refuse it once the lease is another's. Returns the way to stop. */
export function keepLease(loop: Loop, mark: string): () => void {
  const beat = (): void => writeFile(beatFile(loop), '', () => {});
  const timer = setInterval(beat, BEAT_MS);
  loop.ledger.beforeAppend = (state) => verifyLease(state, mark);
  return () => {
    clearInterval(timer);
    loop.ledger.beforeAppend = undefined;
  };
}

const warningsFile = ({ store }: Loop): string => inStore(store, 'warnings');

/** Keeps what a runner warned of as it started, for those who do not see its terminal. */
export function saveWarnings(loop: Loop, mark: string, warnings: Message[]): void {
  writeAtomic(warningsFile(loop), JSON.stringify({ mark, warnings }), 0o600);
}

/** Those of the run that is under way. With `orLast`, those of the last one where none is. */
export function runsWarnings(loop: Loop, { orLast = false } = {}): Message[] {
  const saved = readCache<{ mark: string; warnings: Message[] }>(warningsFile(loop));
  return saved && (orLast || holdsLease(loop.ledger.read(), saved.mark)) ? saved.warnings : [];
}
