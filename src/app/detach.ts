import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Loop } from '../loop/loop.ts';
import { verifyNoRunner } from '../runner/start/lease.ts';
import { inStore } from '../state/store.ts';
import { startDetached } from '../system/detached.ts';
import { sleep } from '../system/duration.ts';
import { InfraError, KnownError, Refusal } from '../system/errors.ts';
import { readCache, readIfPresent, statIfPresent, writeAtomic } from '../system/files.ts';
import { withLongLock } from '../system/lock.ts';
import type { Advice } from '../system/messages.ts';
import { isAlive } from '../system/process-id.ts';
import { maskSecrets } from '../system/secrets.ts';

export interface Detached {
  pid: number;
  logFile: string;
  /** What the runner has printed so far. */
  output: string;
}

/** Leaves a runner's error for the process that started it, which may word its action for the page. */
export function saveRunnersError({ store }: Loop, error: unknown): void {
  if (!(error instanceof KnownError) || !error.action) return;
  const advice: Advice = { problem: maskSecrets(error.problem), action: error.action };
  if (statIfPresent(inStore(store, 'detachLock'))) writeAtomic(inStore(store, 'runnersError'), JSON.stringify(advice));
}

async function startRunner(loop: Loop, flags: string[]): Promise<Detached> {
  verifyNoRunner(loop);
  const logFile = join(loop.anchor, 'logs', 'runner.log');
  rmSync(inStore(loop.store, 'runnersError'), { force: true });
  let started = false;
  let lookedAgain = 0;
  const { ledger } = loop;
  const earlier = ledger.onEntry;
  const runner = startDetached(['run', '--anchor-dir', loop.anchor, ...flags], { cwd: loop.root, logFile });
  ledger.onEntry = (entry) => {
    earlier?.(entry);
    started ||= entry.type === 'started' && entry.driver.kind === 'runner' && entry.driver.process.pid === runner.pid;
  };
  try {
    for (;;) {
      await sleep(25);
      const exitCode = runner.exitCode();
      // A process is gone a moment before its exit code is known, and one that a signal ended has none.
      const alive = exitCode === null && (isAlive(runner) || lookedAgain++ < 20);
      ledger.read();
      const output = readIfPresent(logFile) ?? '';
      if (started && (output || !alive)) return { pid: runner.pid, logFile, output };
      if (alive) continue;
      const message = output
        .split(/^goal-loop: /m)
        .at(-1)
        ?.trim();
      if (!message) throw new InfraError('The runner ended before it had started. Run it without --detach to see why.');
      const advice = readCache<Advice>(inStore(loop.store, 'runnersError'));
      throw new (exitCode === 2 ? Refusal : InfraError)(advice?.problem ?? message, advice?.action);
    }
  } finally {
    ledger.onEntry = earlier;
  }
}

/**
 * Starts `goal-loop run` with these flags, apart from this process and its terminal. It returns once the runner
 * holds the lease, so that a refusal reaches the caller and not just the log.
 */
export function runDetached(loop: Loop, flags: string[]): Promise<Detached> {
  // Of two that start at once, the second would empty the first one's log.
  return withLongLock(inStore(loop.store, 'detachLock'), () => startRunner(loop, flags));
}
