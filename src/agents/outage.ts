import type { AgentFailure } from './agent.ts';

/** The waits before a fault that will not pass by itself is given up on. */
const RETRIES_MS: Partial<Record<AgentFailure['kind'], number[]>> = {
  network: [2000, 6000, 18_000],
  'sign-in': [500, 1000, 2000],
  start: [500, 1000, 2000],
  billing: [],
  missing: [],
};
const BACKOFF = { overload: { first: 2000, longest: 15 * 60_000 }, limit: { first: 30_000, longest: 3_600_000 } };

export function isOutage({ kind }: AgentFailure): boolean {
  return kind in RETRIES_MS || kind in BACKOFF;
}

/** When to call again after a fault with so many `earlier` ones of its kind. Undefined where waiting will not help. */
export function retryTime(failure: AgentFailure, earlier: number, now: number): number | undefined {
  const backOff = ({ first, longest }: { first: number; longest: number }): number =>
    Math.min(first * 2 ** earlier, longest);
  if (failure.kind === 'limit') {
    const { resetsAt = 0 } = failure;
    // A reset that has just passed may be a clock's error. Told again, it tells nothing, and trying at once would spin.
    const guess = now + (resetsAt && earlier === 0 ? 1000 : backOff(BACKOFF.limit));
    return resetsAt > now ? resetsAt : guess;
  }
  const pause = failure.kind === 'overload' ? backOff(BACKOFF.overload) : RETRIES_MS[failure.kind]?.[earlier];
  return pause === undefined ? undefined : now + pause;
}
