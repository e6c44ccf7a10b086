import { join } from 'node:path';
import { cycleTime, loopIn, ROUNDS } from './cycles.mjs';
import { STATUS, startUpRows } from './start-up.mjs';
import { inScratch, median } from './support.mjs';

export default function longRun() {
  return inScratch((dir) => {
    const old = loopIn(join(dir, 'old'));
    cycleTime(old, 2000);
    // Git's own upkeep of 6,000 new objects would otherwise start in the middle of a sample.
    old.time('git', ['gc', '-q']);
    const samples = { young: [], old: [] };
    for (let round = 0; round < ROUNDS; round++) {
      samples.young.push(cycleTime(loopIn(join(dir, `young-${round}`))));
      samples.old.push(cycleTime(old));
    }
    const what = 'A cycle after 2,000, against cycle 10';
    return [
      { what, measured: median(samples.old), floor: median(samples.young), unit: 'ms', target: 1.5 },
      ...startUpRows(old, [{ ...STATUS, what: '`status` after 2,000 cycles' }]),
    ];
  });
}
