import { rounded } from '../../checks/score.ts';
import type { Interval, ScoreComparison } from '../../state/entries.ts';

/** In per cent of the starting score. Undefined where that is 0. */
export function percentGain({ gain, old }: ScoreComparison): Interval | undefined {
  const share = (amount: number): number => Number(((100 * amount) / Math.abs(old)).toFixed(1));
  return old === 0 ? undefined : { value: share(gain.value), low: share(gain.low), high: share(gain.high) };
}

/** Such as "21.3% (19.8% to 22.9%) over the start, in 8 runs of each". */
export function gainWords(comparison: ScoreComparison): string {
  const percent = percentGain(comparison);
  const { value, low, high } = percent ?? comparison.gain;
  const shown = (amount: number): string => (percent ? `${amount}%` : `${rounded(amount, 4)}`);
  const method = comparison.afresh
    ? `the start, in ${comparison.pairs} runs of each`
    : `the first reading, in ${comparison.pairs} runs`;
  return `${shown(value)} (${shown(low)} to ${shown(high)}) over ${method}`;
}
