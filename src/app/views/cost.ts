import type { Totals } from '../../state/subjects/cycles.ts';
import { count } from '../../system/text.ts';

/** A card has its share of each call that it was in. */
export type Cost = Record<'calls' | 'input_tokens' | 'cached_input_tokens' | 'output_tokens' | 'cost_usd', number>;

export function costOf({ calls, inputTokens, cachedInputTokens, outputTokens, costUsd }: Totals): Cost {
  return {
    calls: Number(calls.toFixed(2)),
    input_tokens: Math.round(inputTokens),
    cached_input_tokens: Math.round(cachedInputTokens),
    output_tokens: Math.round(outputTokens),
    cost_usd: Number(costUsd.toFixed(4)),
  };
}

export function tokenWords({ input_tokens, cached_input_tokens, output_tokens }: Cost): string {
  if (input_tokens + output_tokens === 0) return '';
  const share =
    cached_input_tokens > 0
      ? ` (${Math.round((100 * cached_input_tokens) / input_tokens)}% of the input from the cache)`
      : '';
  return `${input_tokens + output_tokens} tokens${share}`;
}

export function costWords(cost: Cost): string {
  return [count(cost.calls, 'call'), tokenWords(cost), cost.cost_usd > 0 && dollars(cost.cost_usd)]
    .filter(Boolean)
    .join(', ');
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`;
}
