import { expect, test } from 'vitest';
import { compareScores, isBetter, isNoWorse, meetsGoal } from '../../src/checks/comparison.ts';

const RUNS = 1000;
const SCORE = { run: 'bench', better: 'lower', runs: 3, goal: { value: 5, percent: true } } as const;

/** A benchmark with 5% of normal noise, from a seed. It counts its runs. */
function machine(seed) {
  let state = seed * 2654435761;
  const uniform = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state + 0.5) / 2 ** 32;
  };
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  const bench = {
    runs: 0,
    async ask(question, old, now) {
      const side = (mean) => async () => {
        bench.runs++;
        return mean * (1 + 0.05 * normal());
      };
      const sides = { old: side(old), now: side(now), earlier: { value: old, noise: 0 } };
      return (await compareScores(SCORE, sides, question(SCORE))).answer;
    },
  };
  return bench;
}

async function share(trial) {
  let hits = 0;
  for (let seed = 1; seed <= RUNS; seed++) hits += Number(await trial(machine(seed)));
  return hits / RUNS;
}

/** Thirty steps, each of which leaves the score at `level`. Each one that is kept is measured against the goal. */
const night = (level) => async (bench) => {
  for (let step = 0, tip = 100; step < 30; step++) {
    if (!(await bench.ask(isBetter, tip, level))) continue;
    tip = level;
    if (await bench.ask(meetsGoal, 100, tip)) return true;
  }
  return false;
};

test('with 5% noise, a 5% goal is met falsely in at most 1 run of 20', async () => {
  expect(await share(night(100))).toBeLessThanOrEqual(0.05);
  expect(await share(night(97))).toBeLessThanOrEqual(0.05);
});

test('a real 20% gain is kept, and meets that goal, in at least 19 runs of 20', async () => {
  expect(
    await share(async (bench) => (await bench.ask(isBetter, 100, 80)) && bench.ask(meetsGoal, 100, 80)),
  ).toBeGreaterThanOrEqual(0.95);
});

test('a clear loser costs two runs of each side', async () => {
  const bench = machine(1);
  expect([await bench.ask(isBetter, 100, 130), bench.runs]).toEqual([false, 4]);
});

test('code that is as fast is no worse, and code that is 20% slower is', async () => {
  expect(await share((bench) => bench.ask(isNoWorse, 100, 100))).toBeGreaterThanOrEqual(0.95);
  expect(await share((bench) => bench.ask(isNoWorse, 100, 120))).toBeLessThanOrEqual(0.05);
});

test('old and new take turns, and the recorded score stands for old code that fails', async () => {
  const order = [];
  const side = (name, value) => async () => order.push(name) && value;
  const earlier = { value: 50, noise: 0 };
  await compareScores(SCORE, { old: side('old', 9), now: side('new', 8), earlier }, isBetter(SCORE));
  expect(order.join(' ')).toBe('new old old new new old');
  const broken = side('old', { problem: 'exited with 1', output: '' });
  expect(await compareScores(SCORE, { old: broken, now: side('new', 8), earlier }, isBetter(SCORE))).toMatchObject({
    answer: true,
    afresh: false,
    old: earlier,
  });
});
