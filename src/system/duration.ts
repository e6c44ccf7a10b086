import { setTimeout } from 'node:timers/promises';

const UNITS: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const PART = /(\d+(?:\.\d+)?) ?(ms|s|m|h|d) ?/g;

/** Milliseconds for `90s`, `1h30m` or a bare number of seconds; undefined for anything else. */
export function parseDuration(text: string): number | undefined {
  const written = text.trim().toLowerCase();
  if (/^\d+(\.\d+)?$/.test(written)) return Math.round(Number(written) * 1000);
  if (written === '' || written.replace(PART, '') !== '') return undefined;
  let total = 0;
  for (const [, amount, unit = ''] of written.matchAll(PART)) total += Number(amount) * (UNITS[unit] ?? 0);
  return Math.round(total);
}

/** The form that `parseDuration` reads, to the second from one second up. */
export function formatDuration(ms: number): string {
  if (ms < 1000) return ms <= 0 ? '0s' : `${Math.round(ms)}ms`;
  const seconds = Math.round(ms / 1000);
  const parts = { h: Math.floor(seconds / 3600), m: Math.floor(seconds / 60) % 60, s: seconds % 60 };
  return Object.entries(parts)
    .map(([unit, amount]) => (amount > 0 ? `${amount}${unit}` : ''))
    .join('');
}

/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Resolves after the time, or as soon as the signal aborts. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return setTimeout(Math.min(ms, LONGEST_TIMER_MS), undefined, { signal }).catch(() => {});
}
