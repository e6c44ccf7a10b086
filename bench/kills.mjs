import { runWithKills } from '../test/overnight/support/kills.mjs';

const KILLS = 200;

/** A broken invariant throws, with its seed and the loop's log. */
export default async function kills() {
  let done = 0;
  for (let seed = 100; done < KILLS; seed++) {
    const workers = seed % 3 === 0 ? 3 : 1;
    done += await runWithKills({ seed, workers, cards: 12, most: Math.min(20, KILLS - done) });
  }
  const what = `Cards lost or doubled, unverified commits and processes left, after ${done} SIGKILLs at random moments`;
  return [{ what, measured: 0, floor: 1, unit: 'faults', target: 0 }];
}
