import { expect, test } from 'vitest';
import { lastNumber } from '../../src/checks/score.ts';
import { makeLoop, steps } from '../support/loop.ts';

/** Prints the values of the file `values` in turn, one a run. */
const IN_TURN =
  'echo >> ../turns; set -- $(cat values); shift $(( ($(wc -l < ../turns) - 1) % $# )); echo "took $1 ms"\n';

async function scored(values, score, more = '', flags = ['--dod', 'true']) {
  const loop = await makeLoop({ values: `${values}\n`, 'measure.sh': IN_TURN }, flags);
  loop.set(`score: {run: sh measure.sh, ${score}}\n${more}`);
  return {
    ...loop,
    /** One cycle for each entry, which is the new values or else a script. */
    async try(...tries) {
      const scripts = tries.map((next) => (/^[-\d. ]+$/.test(next) ? `echo '${next}' > values` : next));
      const { code, output } = await loop.run(steps(...scripts), '--max-cycles', `${tries.length}`);
      const cycles = await loop.cycles();
      return {
        code,
        output,
        outcomes: cycles.map(({ outcome }) => outcome),
        reasons: cycles.map(({ reason }) => reason),
      };
    },
  };
}

test('keeps what beats the best and discards the rest, until the score is 30% below the baseline', async () => {
  const loop = await scored(100, 'better: lower, goal: 30%');
  const { code, outcomes, reasons } = await loop.try(110, 80, 90, '80.0', 71, 70);
  expect(outcomes).toEqual(['rejected', 'kept', 'rejected', 'rejected', 'kept', 'kept']);
  expect(reasons[0]).toBe('score: 110 does not beat the best, 100. Try another approach.');
  expect(loop.brief(4)).toContain('90 does not beat the best, 80');
  expect(code).toBe(0);
  expect(loop.git('rev-list', '--count', 'main..goal-loop/x')).toBe('3');
  expect(loop.git('show', 'refs/goal-loop/x/3:values')).toBe('90');
});

test('goes up as well, to a goal that is a number', async () => {
  const { code, outcomes } = await (await scored(-5, 'better: higher, goal: 2.5')).try(-6, 0, 2.5);
  expect([code, ...outcomes]).toEqual([0, 'rejected', 'kept', 'kept']);
});

test('shows the baseline and the best in status, and keeps both across a restart', async () => {
  const loop = await scored(200, 'better: lower, goal: 50%');
  expect((await loop.try(150, 170)).code).toBe(4);
  expect((await loop.status()).score).toMatchObject({ baseline: 200, best: 150 });
  expect((await loop.cli('status')).stdout).toMatch(/150.*200|200.*150/);
  expect((await loop.run('echo 100 > values', '--max-cycles', '1')).code).toBe(0);
});

test('with no goal it never reads as success', async () => {
  const { code, outcomes } = await (await scored(10, 'better: lower')).try(0);
  expect([code, ...outcomes]).toEqual([4, 'kept']);
});

test('takes the median of the runs, so that one lucky run wins nothing', async () => {
  const loop = await scored('100 100 100', 'better: lower, runs: 3');
  const { outcomes, reasons } = await loop.try('1 101 102', '51 50 52');
  expect(outcomes).toEqual(['rejected', 'kept']);
  expect(reasons[0]).toContain('101 does not beat');
  expect((await loop.status()).score.best).toBe(51);
});

test('wants a gain beyond the noise, and tells the agent the noise and what it has tried', async () => {
  const loop = await scored('90 100 110', 'better: lower, runs: 3');
  const { outcomes, reasons } = await loop.try(94, 70);
  expect(outcomes).toEqual(['rejected', 'kept']);
  expect(reasons[0]).toContain('beyond the noise');
  expect(loop.brief(2)).toMatch(/Runs differ by about 10\..*\n- Cycle 1 \(values\): 94 against 100, not kept/);
});

test('a machine that gets faster is no gain, and the gain is reported against the start as it runs now', async () => {
  const files = { n: '100\n', 'measure.sh': 'echo $(( $(cat n) / $(cat "$HOME/speed" || echo 1) ))\n' };
  const loop = await makeLoop(files, ['--score', 'sh measure.sh', '--better', 'lower', '--score-goal', '30%']);
  const { code, output } = await loop.run(steps('echo 2 > "$HOME/speed"; touch a', 'echo 80 > n'), '--max-cycles', '2');
  expect([code, ...(await loop.cycles()).map(({ outcome }) => outcome)]).toEqual([4, 'rejected', 'kept']);
  expect(output).toContain('Gain: 20% (20% to 20%) over the start');
  expect((await loop.status()).score).toMatchObject({
    baseline: 100,
    best: 40,
    gain: { value: 20, low: 20, high: 20 },
  });
});

test('nan is no score', async () => {
  const { outcomes, reasons } = await (await scored(100, 'better: lower')).try('echo nan > values');
  expect([outcomes[0], reasons[0]]).toEqual(['repair', expect.stringContaining('no score')]);
});

test('a step on a card that is not about the score need only be no worse', async () => {
  const loop = await scored(100, 'better: lower');
  await loop.cli('board', 'create', 'Write the manual', '--status', 'todo');
  const { outcomes, reasons } = await loop.try('touch manual; echo 120 > values', 'touch manual');
  expect(outcomes).toEqual(['rejected', 'kept']);
  expect(reasons[0]).toContain('120 is worse than 100');
});

test('with no goal for the score, a DoD that turns green ends the run', async () => {
  const loop = await scored(100, 'better: lower', '', ['--dod', 'test -f done']);
  expect((await loop.try('touch done')).code).toBe(0);
});

test.each([
  ['0.1', 0.3, 0.21, 0.2],
  ['10%', 200, 181, 180],
])('wants a gain of min_gain: %s', async (least, baseline, tooLittle, enough) => {
  const { outcomes } = await (await scored(baseline, `better: lower, min_gain: ${least}`)).try(tooLittle, enough);
  expect(outcomes).toEqual(['rejected', 'kept']);
});

test('discards a step whose score times out, and sends one that prints no number for repair', async () => {
  const loop = await scored(100, 'better: lower, timeout: 3s');
  const { outcomes, reasons } = await loop.try('echo "sleep 600" > measure.sh', 'echo soon > values', 50);
  expect(outcomes).toEqual(['rejected', 'repair', 'kept']);
  expect(reasons.slice(0, 2)).toEqual([
    expect.stringContaining('timed out'),
    expect.stringContaining('printed no number'),
  ]);
});

test('refuses to start without a baseline', async () => {
  const loop = await scored('soon', 'better: lower');
  const { code, output } = await loop.try(1);
  expect([code, loop.calls()]).toEqual([2, 0]);
  expect(output).toContain('printed no number');
});

test('a step that turns a criterion green is exempt, and resets the best', async () => {
  const loop = await scored(100, 'better: lower, goal: 10%', '', ['--dod', 'test -f correct']);
  const { code, outcomes } = await loop.try('touch correct; echo 130 > values', 120, 90);
  expect([code, ...outcomes]).toEqual([0, 'kept', 'kept', 'kept']);
});

test('a better score does not excuse a red verify command', async () => {
  const loop = await scored(100, 'better: lower', 'repairs: 0', ['--dod', 'true', '--verify', 'test ! -f wrong']);
  expect((await loop.try('touch wrong; echo 1 > values')).reasons).toEqual([expect.stringMatching(/^verify:/)]);
});

test('a score that did not improve spends no attempt on its card', async () => {
  const loop = await scored(100, 'better: lower', 'card_attempts: 2');
  await loop.try(101, 102, 103);
  expect(await loop.cycles()).toMatchObject([{ card: 1 }, { card: 1 }, { card: 1 }]);
  expect((await loop.cards()).filter(({ blocked }) => blocked)).toEqual([]);
});

test.each([
  ['p95 latency: 12.5 ms', 12.5],
  ['1,234,567 ops/s\n', 1234567],
  ['loss -1.5e-3 (run-b)', -0.0015],
  ['coverage: 87.5%', 87.5],
  ['score=.5.', 0.5],
  ['none in p95', undefined],
  ['epoch 3 loss nan', Number.NaN],
  ['run 2: -Infinity ms', Number.NEGATIVE_INFINITY],
  ['took 7 (see info)', 7],
])('reads the last number of %j', (text, number) => expect(lastNumber(text)).toBe(number));
