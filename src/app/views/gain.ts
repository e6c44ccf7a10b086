import { rounded } from '../../checks/score.ts';
import type { Interval, ScoreStanding } from '../../state/entries.ts';

/** In per cent of the starting score. Undefined where that is 0. */
export function percentGain({ gain, old }: ScoreStanding): Interval | undefined {
  const share = (amount: number): number => Number(((100 * amount) / Math.abs(old)).toFixed(1));
  return old === 0 ? undefined : { value: share(gain.value), low: share(gain.low), high: share(gain.high) };
}

/** Such as "21.3% (19.8% to 22.9%) over the start, in 8 runs of each". */
export function gainWords(standing: ScoreStanding): string {
  const percent = percentGain(standing);
  const { value, low, high } = percent ?? standing.gain;
  const shown = (amount: number): string => (percent ? `${amount}%` : `${rounded(amount, 4)}`);
  const method = standing.afresh
    ? `the start, in ${standing.pairs} runs of each`
    : `the first reading, in ${standing.pairs} runs`;
  return `${shown(value)} (${shown(low)} to ${shown(high)}) over ${method}`;
}
