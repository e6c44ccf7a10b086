import { inStore } from '../state/store.ts';
import { readCache, writeAtomic } from '../system/files.ts';
import type { Message } from '../system/messages.ts';
import type { Loop } from './loop.ts';
import { holdsLease } from './runner.ts';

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
