import { availableParallelism } from 'node:os';
import { playSequence } from '../test/promises/support/sequence.mjs';

const SEQUENCES = 1000;

/** A sequence that breaks a promise is counted, and printed with its seed and all that its commands said. */
export default async function promises() {
  const seeds = Array.from({ length: SEQUENCES }, (_, index) => index + 1).values();
  let [faults, met, kills] = [0, 0, 0];
  const play = async () => {
    for (const seed of seeds) {
      try {
        const result = await playSequence(seed);
        met += Number(result.code === 0);
        kills += result.kills;
      } catch (error) {
        faults++;
        console.error(error.message);
      }
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, play));
  const what = `Of ${SEQUENCES} random sequences (${met} ended in exit 0, with ${kills} SIGKILLs in all), those that broke a promise`;
  return [{ what, measured: faults, floor: 1, unit: 'sequences', target: 0 }];
}
