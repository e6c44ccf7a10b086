import type { AgentFailure } from './agent.ts';

/** A CLI that means to wait longer than this for a limit is ended: the runner waits better, or turns to its fallback. */
export const LONGEST_WAIT_MS = 60_000;

export function kindOfStatus(status: number | null | undefined): AgentFailure['kind'] | undefined {
  if (status === 401 || status === 403) return 'sign-in';
  if (status === 402) return 'billing';
  if (status === 408) return 'network';
  if (status === 429) return 'limit';
  return status && status >= 500 ? 'overload' : undefined;
}

export function failure(kind: AgentFailure['kind'], message: string, resetsAt?: number): AgentFailure {
  return kind === 'limit' && resetsAt ? { kind, message, resetsAt } : { kind, message };
}

const UNIT_MS: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const AMOUNT = /(\d+(?:\.\d+)?) ?(ms|[dhms])[a-z]*/g;
const HINT = /(?:try again|retry|resets?) (?:in|after) ((?:\d+(?:\.\d+)? ?[dhms][a-z]*,? ?)+)/i;

/** The time meant by a service's "try again in 2 hours 3 minutes" or "retry after 1m30s". */
export function hintedReset(message: string, now = Date.now()): number | undefined {
  const amounts = [...(HINT.exec(message)?.[1]?.toLowerCase().matchAll(AMOUNT) ?? [])];
  if (amounts.length === 0) return undefined;
  return Math.ceil(amounts.reduce((at, [, amount, unit = '']) => at + Number(amount) * (UNIT_MS[unit] ?? 0), now));
}
