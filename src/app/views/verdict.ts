import type { Status } from './status.ts';

/** How the goal stands on the branch. The exit code, the terminal, the page and the report all go by this. */
export type GoalVerdict = 'met' | 'doubts' | 'unreviewed' | 'unproven' | 'only-here' | 'not-met';

export function verdictOnGoal({ met, met_here, doubts, unreviewed, unproven }: Status): GoalVerdict {
  if (unreviewed) return 'unreviewed';
  if (unproven > 0) return 'unproven';
  if (!met) return met_here ? 'only-here' : 'not-met';
  return doubts > 0 ? 'doubts' : 'met';
}

const EXIT_CODES: Record<string, number> = { sentinel: 3, infra: 5 };

/** For a loop that has ended. */
export function exitCodeOf(status: Status): number {
  if (status.reason !== 'dod') return EXIT_CODES[status.reason ?? 'sentinel'] ?? 4;
  const verdict = verdictOnGoal(status);
  if (verdict === 'met') return 0;
  return (verdict === 'not-met' || verdict === 'only-here') && status.doubts === 0 ? 4 : 6;
}
