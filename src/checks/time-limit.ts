const MINUTE_MS = 60_000;
const TIMES_LAST = 5;

export interface Timing {
  elapsedMs: number;
  /** The time of the command's last run, if it has had one. */
  lastMs: number | undefined;
  /** The time since a test runner last reported anything. Undefined where none has started. */
  quietMs: number | undefined;
}

/** With no `check_timeout`: whether a check has had its time. A suite goes on for as long as its tests keep finishing. */
export function isOverdue({ elapsedMs, lastMs, quietMs }: Timing): boolean {
  const usual = TIMES_LAST * (lastMs ?? 0);
  // A build may be cold, and is given more than its last time suggests.
  if (quietMs === undefined) return elapsedMs > Math.max(10 * MINUTE_MS, usual);
  const patienceMs = (lastMs === undefined ? 10 : 2) * MINUTE_MS;
  return elapsedMs > Math.max(usual, 6 * 60 * MINUTE_MS) || (elapsedMs > usual && quietMs > patienceMs);
}
