import { runWithKills } from '../test/overnight/support/kills.mjs';

const KILLS = 200;

const MOST_FAULTS = 5;

/** A run that breaks an invariant is counted, and printed with its seed and the loop's log. */
export default async function kills() {
  let [done, faults] = [0, 0];
  for (let seed = 100; done < KILLS && faults < MOST_FAULTS; seed++) {
    try {
      done += await runWithKills({
        seed,
        workers: seed % 3 === 0 ? 3 : 1,
        cards: 12,
        most: Math.min(20, KILLS - done),
      });
    } catch (error) {
      faults++;
      console.error(error);
    }
  }
  const what = `Runs with a card lost or doubled, an unverified commit or a process left, over ${done} SIGKILLs`;
  return [{ what, measured: faults, floor: 1, unit: 'runs', target: 0 }];
}
