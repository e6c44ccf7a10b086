import { noteBoardEdits } from '../cards/outside-edits.ts';
import type { Loop } from '../loop/loop.ts';
import { isLoopsClaim } from '../loop/worker.ts';

const LONGEST_RENEWAL_MS = 10 * 60_000;

function renew(loop: Loop): void {
  try {
    // A changed card would wake a loop that is stuck.
    if (loop.ledger.read().wait?.kind === 'hold') return;
    // The write would pass an edit by the agent off as the loop's own, so that is looked over first.
    for (const { id } of noteBoardEdits(loop).filter(({ claimed_by }) => isLoopsClaim(loop, claimed_by)))
      loop.board.update(id, ({ claimed_by }) => (isLoopsClaim(loop, claimed_by) ? { claim: claimed_by } : undefined));
  } catch {
    // A board that is broken or gone is dealt with when the cycle ends.
  }
}

/** Keeps the workers' claims from expiring through long turns, checks and waits. Returns the way to stop. */
export function keepClaimsFresh(loop: Loop): () => void {
  const timeout = loop.board.claimTimeoutMs();
  if (timeout === 0) return () => {};
  const timer = setInterval(() => renew(loop), Math.max(100, Math.min(timeout / 3, LONGEST_RENEWAL_MS)));
  return () => clearInterval(timer);
}
