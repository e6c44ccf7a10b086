import { expect, test } from 'vitest';
import { runWithKills } from './support/kills.mjs';

test.each([
  { seed: 1, workers: 1, cards: 8 },
  { seed: 2, workers: 3, cards: 12 },
])('random SIGKILLs lose nothing and leave nothing, with $workers at work', async (round) => {
  expect(await runWithKills({ ...round, most: 8 })).toBeGreaterThan(3);
});
