import type { ScoreSettings } from '../config/settings.ts';
import type { Interval } from '../state/entries.ts';
import type { Score } from '../state/verdict.ts';
import { amountOf, gain, type Measure, rounded, type ScoreProblem, summarise, targetScore } from './score.ts';

/** Student's t for 99%, two-sided, by degrees of freedom from 1. It is this strict since it is asked after each pair. */
const T = [63.66, 9.925, 5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.25, 3.169];
const MOST_PAIRS = { step: 12, goal: 30 };

type Pair = [old: number, now: number];

/** The mean and its interval, with the outer fifths trimmed (Yuen), so that a cold start or a hiccup decides nothing. */
function estimate(values: number[]): Interval {
  const sorted = values.toSorted((a, b) => a - b);
  const cut = Math.floor(sorted.length / 5);
  const kept = sorted.slice(cut, sorted.length - cut);
  const mean = (some: number[]): number => some.reduce((sum, each) => sum + each, 0) / some.length;
  const clamped = sorted.map((each) => Math.min(Math.max(each, kept[0] ?? 0), kept.at(-1) ?? 0));
  const centre = mean(clamped);
  const squares = clamped.reduce((sum, each) => sum + (each - centre) ** 2, 0);
  const freedom = kept.length - 1;
  const margin = (T[freedom - 1] ?? 2.576 + 5.9 / freedom) * Math.sqrt(squares / (kept.length * freedom));
  // Rounded, since 0.3 - 0.2 is a little less than 0.1.
  const [value = 0, low = 0, high = 0] = [0, -margin, margin].map((offset) => rounded(mean(kept) + offset, 12));
  return { value, low, high };
}

/** Looks at the pairs so far. Undefined while the answer is in doubt. */
export type Question = (pairs: Pair[]) => boolean | undefined;

function gainsOf(score: ScoreSettings, pairs: Pair[]): number[] {
  return pairs.map(([old, now]) => gain(score, old, now));
}

/** Is the new code surely better, and by `min_gain`? A loser is let go after two pairs. */
export function isBetter(score: ScoreSettings): Question {
  return (pairs) => {
    const { value, low, high } = estimate(gainsOf(score, pairs));
    const least = rounded(score.minGain ? amountOf(score.minGain, summarise(pairs.map(([old]) => old)).value) : 0, 12);
    if (gainsOf(score, pairs).every((each) => each <= 0) || high < least) return false;
    if (pairs.length >= score.runs && low > 0 && value >= least) return true;
    if (pairs.length > 3 && value <= 0) return false;
    return pairs.length >= Math.max(score.runs, MOST_PAIRS.step) ? false : undefined;
  };
}

/** Only code that is surely worse is refused. */
export function isNoWorse(score: ScoreSettings): Question {
  return (pairs) => {
    const { value, high } = estimate(gainsOf(score, pairs));
    if (pairs.length < score.runs) return undefined;
    if (high < 0) return false;
    return (value >= 0 && pairs.length > 2) || pairs.length >= MOST_PAIRS.step || value === high ? true : undefined;
  };
}

/** Does the whole interval reach the goal? `old` is the starting commit. */
export function meetsGoal(score: ScoreSettings): Question {
  return (pairs) => {
    if (pairs.length < score.runs) return undefined;
    if (!score.goal) return false;
    const { low, high } = estimate(pairs.map(([old, now]) => gain(score, targetScore(score, old) ?? 0, now)));
    if (low >= 0) return true;
    return high < 0 || pairs.length >= Math.max(score.runs, MOST_PAIRS.goal) ? false : undefined;
  };
}

export interface Comparison {
  answer: boolean;
  old: Score;
  now: Score;
  /** In the score's own unit. */
  gain: Interval;
  pairs: number;
}

/** Runs old and new in turn, each first in every other pair, until the question has its answer. */
async function compare(
  score: ScoreSettings,
  sides: Record<'old' | 'now', Measure>,
  question: Question,
): Promise<Comparison | (ScoreProblem & { side: 'old' | 'now' })> {
  for (const pairs: Pair[] = []; ; ) {
    const pair = { old: 0, now: 0 };
    for (const side of pairs.length % 2 === 0 ? (['now', 'old'] as const) : (['old', 'now'] as const)) {
      const value = await sides[side]();
      if (typeof value !== 'number') return { ...value, side };
      pair[side] = value;
    }
    pairs.push([pair.old, pair.now]);
    const answer = pairs.length > 1 ? question(pairs) : undefined;
    if (answer === undefined) continue;
    const [old, now] = [summarise(pairs.map(([each]) => each)), summarise(pairs.map(([, each]) => each))];
    return { answer, old, now, gain: estimate(gainsOf(score, pairs)), pairs: pairs.length };
  }
}

/** Where the old code cannot be run, an earlier reading stands for it, at both ends of its noise in turn. */
function recorded({ value, noise }: Score): Measure {
  let sign = 1;
  return async () => {
    sign = -sign;
    return value + sign * noise;
  };
}

/** With the recorded score in the place of old code that is absent or fails. */
export async function compareScores(
  score: ScoreSettings,
  { old, now, earlier }: { old: Measure | undefined; now: Measure; earlier: Score },
  question: Question,
): Promise<(Comparison & { afresh: boolean }) | ScoreProblem> {
  const result = await compare(score, { old: old ?? recorded(earlier), now }, question);
  if (!('problem' in result)) return { ...result, afresh: old !== undefined };
  return result.side === 'now' ? result : compareScores(score, { old: undefined, now, earlier }, question);
}
