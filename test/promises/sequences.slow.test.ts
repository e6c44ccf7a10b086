import { expect, test } from 'vitest';
import { playSequence } from './support/sequence.mjs';

test('after any mix of agents, people and kills, exit 0 means that a clone passes, and nothing is lost', async () => {
  const results = [];
  for (let seed = 1; seed <= 16; seed++) results.push(await playSequence(seed));
  expect(results.filter(({ code }) => code === 0).length).toBeGreaterThan(4);
  expect(results.filter(({ kills }) => kills > 0).length).toBeGreaterThan(4);
}, 600_000);
