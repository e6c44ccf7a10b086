import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeLoop, steps } from '../support/loop.ts';

const DONE = ['--dod', 'test -f done'];

test.each([
  ['emptied', ': > "$LEDGER"'],
  ['overwritten with something longer', 'seq 100000 > "$LEDGER"'],
  ['given another DoD', `sed 's/test -f done/true || false || false/' "$LEDGER" > "$OUT/new"; mv "$OUT/new" "$LEDGER"`],
])('a ledger that is %s comes back whole, also after a restart', async (_, script) => {
  const loop = await makeLoop({}, DONE);
  const agent = `LEDGER="$GOAL_LOOP_ANCHOR/ledger.jsonl"\n${steps('touch one', script)}`;
  expect(await loop.run(agent, '--max-cycles', '2')).toMatchObject({
    code: 4,
    stdout: expect.stringContaining('restored'),
  });
  expect((await loop.run(agent, '--max-cycles', '1')).code).toBe(4);
  expect((await loop.cycles()).map(({ cycle }) => cycle)).toEqual([1, 2, 3]);
});

test("a board's settings that break during a cycle are set aside, and the step is judged", async () => {
  const loop = await makeLoop({}, DONE);
  const run = await loop.run('echo "[" > "$GOAL_LOOP_ANCHOR/board/config.yml"; touch done');
  expect(run.code, run.output).toBe(0);
  expect(readdirSync(`${loop.anchor}/board`)).toContain('config.yml.broken');
});

test('a board without a column that the loop needs is refused at the start', async () => {
  const loop = await makeLoop({}, DONE);
  const config = '.goal-loop/x/board/config.yml';
  loop.write({ [config]: loop.read(config).replace('name: review', 'name: qa') });
  expect(await loop.run('')).toMatchObject({ code: 2, stderr: expect.stringContaining('no status review') });
});

test('an anchor that git clean took is restored by the next command', async () => {
  const loop = await makeLoop({}, DONE);
  await loop.run('touch one', '--max-cycles', '1');
  const before = [await loop.status(), await loop.cards(), loop.read('.goal-loop/x/attempts/001.md')];
  loop.git('clean', '-fdx');
  expect(loop.has('.goal-loop')).toBe(false);
  expect([await loop.status(), await loop.cards(), loop.read('.goal-loop/x/attempts/001.md')]).toEqual(before);
  expect(loop.git('status', '--porcelain')).toBe('');
});
