import { runtimeStop, type Stop, urgentStop } from '../loop/limits.ts';
import type { Loop } from '../loop/loop.ts';
import { verifyLease } from '../loop/runner.ts';
import { findStopFile } from '../loop/stop-file.ts';

/** A few stat calls this often cost nothing, and work on file systems that send no events. */
const POLL_MS = 200;

/** Calls back as soon as the run must end, whatever phase it is in. Returns the way to stop watching. */
export function watchForStop(
  loop: Loop,
  onStop: (stop: Stop) => void,
  onError: (error: unknown) => void,
  runnersMark?: string,
): () => void {
  const look = async (): Promise<void> => {
    const stopFile = await findStopFile(loop);
    const state = loop.ledger.read();
    if (runnersMark) verifyLease(state, runnersMark);
    const stop = urgentStop(state, stopFile) ?? runtimeStop(state, Date.now());
    if (stop) onStop(stop);
  };
  const timer = setInterval(() => look().catch(onError), POLL_MS);
  return () => clearInterval(timer);
}
