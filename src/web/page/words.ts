import type { Status } from '../../app/views/status.ts';
import type { GoalVerdict } from '../../app/views/verdict.ts';
import { verdictOnGoal } from '../../app/views/verdict.ts';
import type { Outcome } from '../../state/verdict.ts';
import type { IconName } from './parts/icon.tsx';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'quiet';

export const OUTCOMES: Record<Outcome, { tone: Tone; icon: IconName }> = {
  kept: { tone: 'good', icon: 'check' },
  repair: { tone: 'warn', icon: 'again' },
  waiting: { tone: 'busy', icon: 'clock' },
  rejected: { tone: 'bad', icon: 'cross' },
  interrupted: { tone: 'quiet', icon: 'stop' },
  error: { tone: 'bad', icon: 'alert' },
  unchanged: { tone: 'quiet', icon: 'dash' },
};

const VERDICTS: Record<GoalVerdict, string> = {
  met: 'Goal met',
  doubts: 'Passes, with doubts',
  unreviewed: 'Not reviewed',
  unproven: 'Not proven',
  'only-here': 'Met only here',
  'not-met': 'Not met on the branch',
};

export function stateOf(status: Status): { label: string; tone: Tone } {
  const { state, reason, crashed } = status;
  const verdict = verdictOnGoal(status);
  if (crashed) return { label: 'Runner died', tone: 'bad' };
  if (reason === 'proposal' || reason === 'old_proposal') return { label: 'Waits for you', tone: 'warn' };
  if (reason === 'dod') return { label: VERDICTS[verdict], tone: verdict === 'met' ? 'good' : 'warn' };
  if (reason === 'infra') return { label: 'Stopped by a fault', tone: 'bad' };
  if (state === 'running') return { label: 'Running', tone: 'busy' };
  if (state === 'paused') return { label: 'Paused', tone: 'warn' };
  if (reason === 'hold') return { label: 'Stuck', tone: 'warn' };
  if (state === 'waiting') return { label: 'Waiting', tone: 'busy' };
  if (state === 'idle') return { label: 'Not started', tone: 'quiet' };
  return reason && reason !== 'sentinel'
    ? { label: 'Stopped at a limit', tone: 'warn' }
    : { label: 'Stopped', tone: 'quiet' };
}

/** How many things wait for a person. */
export function needsOf({ to_review, reason, blocked, held, problems }: Status): number {
  return (
    to_review +
    Number(reason === 'proposal' || reason === 'old_proposal') +
    blocked.length +
    Math.sign(held.length) +
    problems.length
  );
}

export function count(n: number, one: string, many = `${one}s`): string {
  return `${n.toLocaleString('en')} ${n === 1 ? one : many}`;
}

/** Such as "1 of 2". One that has not been run neither passes nor fails. */
export function criteriaWords(dod: Status['dod']): { passing: string; notRun: string } {
  const run = dod.filter(({ checked }) => checked);
  return {
    passing: run.length > 0 ? `${run.filter(({ passed }) => passed).length} of ${run.length}` : '',
    notRun: run.length < dod.length ? `${dod.length - run.length} not run yet` : '',
  };
}

export function figure(value: number): string {
  const compact = Math.abs(value) >= 100_000;
  return value.toLocaleString('en', compact ? { notation: 'compact' } : { maximumSignificantDigits: 5 });
}

export function money(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;
}

export function span(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  return `${Math.floor(seconds / 3600)}h ${Math.floor(seconds / 60) % 60}m`;
}

const TIME = new Intl.DateTimeFormat(undefined, { hour: 'numeric', minute: '2-digit' });
const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });

export function clock(at: string): string {
  const date = new Date(at);
  if (Number.isNaN(date.getTime())) return at;
  return `${date.toDateString() === new Date().toDateString() ? '' : `${DAY.format(date)}, `}${TIME.format(date)}`;
}

export function heading(name: string): string {
  return name.replaceAll('-', ' ').replace(/^./, (letter) => letter.toUpperCase());
}
