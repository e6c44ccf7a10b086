import type { AgentFailure } from './agent.ts';
import { quoted } from './launch.ts';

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

/** The first match counts. */
const WORDINGS: [RegExp, AgentFailure['kind']][] = [
  [/hit your usage limit|rate limit (?:reached|exceeded)|too many requests/i, 'limit'],
  [
    /quota exceeded|exceeded your current quota|credit balance is too low|out of credits|spend cap|upgrade to plus/i,
    'billing',
  ],
  [
    /access token could not be refreshed|(?:log|sign) in again|missing environment variable|(?:invalid|incorrect) (?:x-)?api.key|API key (?:not valid|expired|is missing)/i,
    'sign-in',
  ],
  [/high demand|at capacity|overloaded/i, 'overload'],
  [
    /connection failed|error sending request|waiting for network|stream disconnected|fetch failed|cannot connect|timed out/i,
    'network',
  ],
];

/** For an error that has only prose. It must be the agent program's own, and never the model's. */
export function kindOfWords(message: string): AgentFailure['kind'] | undefined {
  return WORDINGS.find(([wording]) => wording.test(message))?.[1];
}

export interface Fixes {
  title: string;
  signInFix: string;
  billingFix: string;
}

export function withFix(client: Fixes, failure: AgentFailure): AgentFailure {
  const said = `${client.title}: ${quoted(failure.message, 400)}`;
  const fix = failure.kind === 'sign-in' ? client.signInFix : failure.kind === 'billing' && client.billingFix;
  return { ...failure, message: fix ? `${said.replace(/\.$/, '')}. ${fix}` : said };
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
