import type { Amount, ScoreSettings } from '../config/settings.ts';
import type { Score } from '../state/verdict.ts';
import { clipStart } from '../system/text.ts';
import type { CheckResults } from './results.ts';

/** Not the digit in a word such as p95, and not the hyphen in one such as run-3. */
const NUMBER =
  /(?<![\w.])-?(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?(?:e[-+]?\d+)?|(?:nan|inf(?:inity)?)(?=(?:[mnuµ]?s)?\b))/gi;

/** Not finite where that is `nan` or `inf`, so that an earlier number does not pass for the score. */
export function lastNumber(text: string): number | undefined {
  const written = text.slice(-4096).match(NUMBER)?.at(-1);
  return written === undefined ? undefined : Number(written.replaceAll(',', ''));
}

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? 0) + (sorted[Math.ceil(middle)] ?? 0)) / 2;
}

export interface ScoreProblem {
  problem: string;
  output: string;
}

/** One run of the score's command. */
export type Measure = () => Promise<number | ScoreProblem>;

export function measurer(score: ScoreSettings, results: CheckResults): Measure {
  return async () => {
    const { result } = await results.runAnew(score.run, score.timeoutMs);
    const value = lastNumber(result.stdout) ?? lastNumber(result.output);
    const output = clipStart(result.output, 2000);
    if (result.ending === 'timeout') return { problem: 'timed out', output };
    if (!result.passed) return { problem: `exited with ${result.exitCode}`, output };
    if (value === undefined) return { problem: 'printed no number', output };
    return Number.isFinite(value) ? value : { problem: 'printed nan or inf, which is no score', output };
  };
}

/** The median, and as the noise half of the range. */
export function summarise(values: number[]): Score {
  return { value: median(values), noise: (Math.max(...values) - Math.min(...values)) / 2 };
}

/** `runs` runs in a row. */
export async function measureScore(score: ScoreSettings, results: CheckResults): Promise<Score | ScoreProblem> {
  const values: number[] = [];
  while (values.length < score.runs) {
    const value = await measurer(score, results)();
    if (typeof value !== 'number') return value;
    values.push(value);
  }
  return summarise(values);
}

/** How much better `to` is than `from`; negative where it is worse. */
export function gain({ better }: ScoreSettings, from: number, to: number): number {
  return better === 'lower' ? from - to : to - from;
}

export function amountOf({ value, percent }: Amount, whole: number): number {
  return percent ? Math.abs((whole * value) / 100) : value;
}

/** The score that meets the goal. */
export function targetScore({ goal, better }: ScoreSettings, baseline: number): number | undefined {
  if (!goal?.percent) return goal?.value;
  return rounded(baseline + (better === 'lower' ? -1 : 1) * amountOf(goal, baseline), 12);
}

export function rounded(value: number, digits = 6): number {
  return Number.isInteger(value) ? value : Number(value.toPrecision(digits));
}
