import { expect, test } from 'vitest';
import { code, GREEN, planned, testOf } from '../plans/support.ts';
import { makeLoop, says, steps } from '../support/loop.ts';

const FINISH_ALL = `echo "{\\"finished\\": [$(echo $GOAL_LOOP_CARDS | tr ' ' ,)]}"`;
const MAKE_ALL = 'echo $GOAL_LOOP_CARDS >> $OUT/offers; for n in $GOAL_LOOP_CARDS; do echo ok > card$n; done';
const tasks = (from, to) =>
  Array.from({ length: to - from + 1 }, (_, index) => `- [ ] Task ${from + index}\n`).join('');
const offers = (loop) => loop.read('../offers').trim().split('\n');

function backlog(plan, flags = []) {
  return makeLoop({ 'plan.md': plan }, ['--dod', 'goal-loop board drained', '--seed-backlog', 'plan.md', ...flags]);
}

test('groups grow while they land whole, and stay inside a phase', async () => {
  const loop = await backlog(`## Phase 1\n${tasks(1, 5)}## Phase 2\n${tasks(6, 9)}`);
  expect((await loop.run(`${MAKE_ALL}; ${FINISH_ALL}`)).code).toBe(0);
  expect(offers(loop)).toEqual(['1', '2 3', '4 5', '6 7 8 9']);
  expect((await loop.json('review')).at(-1)).toMatchObject({ shared_with: [6, 7, 8], cost: { calls: 0.25 } });
  expect((await loop.cli('review')).stdout).toMatch(/A revert also takes back the work of card 7.*the same as card 6/s);
});

test.each([
  ['batch: 1', ['1', '2', '3', '4', '5']],
  ['batch: 2', ['1', '2 3', '4 5']],
])('with %s', async (setting, wanted) => {
  const loop = await backlog(tasks(1, 5));
  loop.set(setting);
  await loop.run(`${MAKE_ALL}; ${FINISH_ALL}`);
  expect(offers(loop)).toEqual(wanted);
});

test('a card that is not finished goes back, and a large one goes alone', async () => {
  const loop = await backlog(`${tasks(1, 3)}- [ ] Large\n  ${'It asks for much. '.repeat(60)}\n${tasks(5, 5)}`);
  const onlyLast =
    'echo $GOAL_LOOP_CARDS >> $OUT/offers; for n in $GOAL_LOOP_CARDS; do :; done; touch card$n; echo "{\\"finished\\": [$n]}"';
  expect((await loop.run(onlyLast)).code).toBe(0);
  expect(offers(loop)).toEqual(['1', '2 3', '2', '4', '5']);
});

test('a group that is refused halves, and only the bad card spends attempts', async () => {
  const loop = await backlog(tasks(1, 7), ['--verify', '! grep -qs BAD card5']);
  loop.set('repairs: 0\ncard_attempts: 1');
  await loop.run(`${MAKE_ALL}; [ ! -e card5 ] || echo BAD > card5; ${FINISH_ALL}`, '--max-cycles', '9');
  expect(offers(loop)).toEqual(['1', '2 3', '4 5 6 7', '4 5', '4', '5 6', '5', '6', '7']);
  expect((await loop.status()).blocked).toMatchObject([{ id: 5 }]);
});

test('each card of a group has its own tests as evidence, and a revert opens them all', async () => {
  const loop = await planned('- A\n- B\n- C\n- D\n', GREEN);
  const both = `${code('c')}; ${testOf('c')}; ${code('d')}; ${testOf('d')}\n${says({ finished: [2, 3], tests: { 2: ['c is two'] } })}`;
  await loop.run(steps(`${code('b')}; ${testOf('b')}`, both), '--max-cycles', '2');
  expect(await loop.json('review')).toMatchObject([
    { id: 1 },
    { id: 2, tests: [{ name: 'c is two' }] },
    { id: 3, proven: false },
  ]);
  await loop.cli('review', 'reject', '2', '--note', 'No', '--revert');
  expect((await loop.status()).cards).toMatchObject({ review: 1, todo: 3 });
});

test("one rule's diagnostics come in one brief, with totals and the linter's fix, whatever max_new_cards says", async () => {
  const files = Object.fromEntries(Array.from({ length: 24 }, (_, n) => [`f${n}.js`, 'var a;\n']));
  const lint = `grep -l '^var' *.js | sed 's/$/:1:1: warning: use let (no-var)/' | grep . || exit 0
echo '24 problems potentially fixable with the \`--fix\` option.'; exit 1`;
  const loop = await makeLoop({ ...files, 'lint.sh': lint }, ['--dod', 'sh lint.sh', '--verify', 'sh lint.sh']);
  expect([(await loop.run("sed -i 's/^var/let/' *.js")).code, loop.calls()]).toEqual([0, 1]);
  expect(loop.brief(1)).toMatch(/24 diagnostics in 24 files. Of `no-var`.*`sh lint.sh --fix`.*a group of 24/s);
  expect((await loop.json('review')).map(({ commits }) => commits.length)).toEqual(Array(24).fill(1));
});

test('no worker holds more than its share', async () => {
  const files = Object.fromEntries(Array.from({ length: 6 }, (_, n) => [`f${n}.js`, 'var a;\n']));
  const lint = `! grep -l '^var' *.js | sed 's/$/:1:1: warning: use let (no-var)/' | grep .`;
  const loop = await makeLoop({ ...files, 'lint.sh': lint }, ['--dod', 'sh lint.sh', '--verify', 'sh lint.sh']);
  const fix = `echo $GOAL_LOOP_CARDS >> $OUT/offers; grep -o 'diagnostics in f[0-9].js' $BRIEF | cut -d' ' -f3 | xargs sed -i 's/^var/let/'`;
  expect((await loop.run(fix, '--workers', '2')).code).toBe(0);
  expect(Math.max(...offers(loop).map((offer) => offer.split(' ').length))).toBe(3);
});

test('a step back is kept, and the step forth again is not', async () => {
  const loop = await makeLoop({ mode: 'a\n' }, ['--dod', 'test -f never']);
  await loop.run('sed -i y/ab/ba/ mode', '--max-cycles', '4');
  expect((await loop.cycles()).map(({ outcome }) => outcome)).toEqual(['kept', 'kept', 'rejected', 'rejected']);
});
