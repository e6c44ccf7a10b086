import { expect, test } from 'vitest';
import { says, steps } from '../support/loop.ts';
import { until } from '../support/repo.ts';
import { nightLoop, waitsAt } from './support/night.ts';

const FIRST_IS_LONG = `touch $CALL; [ $CALL != 1 ] || { ${waitsAt('turn')}; }`;
const callsThatSaw = (loop, words) =>
  Array.from({ length: loop.calls() }, (_, index) => index + 1).filter((call) => loop.brief(call).includes(words));
const inState = (loop, state) =>
  until(async () => ((now) => now.state === state && now.working.length === 0)(await loop.status()));

test('a suggestion reaches one cycle, a late one the next, and an edit of GOAL.md all that follow', async () => {
  const loop = await nightLoop();
  await loop.cli('suggest', 'Try the early way');
  const runner = loop.begin(FIRST_IS_LONG, '--max-cycles', '3');
  await loop.reached('turn');
  await loop.cli('suggest', 'Try', 'the late way');
  loop.write({
    '.goal-loop/x/suggestions/007.md': Buffer.from('\ufeffTry it by hand\r\n', 'utf16le'),
    '.goal-loop/x/GOAL.md': `${loop.read('.goal-loop/x/GOAL.md')}\nMind the gap.\n`,
  });
  loop.release('turn');
  await runner.result;
  const seen = ['the early way', 'the late way', 'Try it by hand', 'Mind the gap'].map((words) =>
    callsThatSaw(loop, words),
  );
  expect(seen).toEqual([[1], [2], [2], [2, 3]]);
  expect((await loop.status()).held).toEqual([]);
});

test('a suggestion whose cycle was cut off goes into the next brief', async () => {
  const loop = await nightLoop();
  await loop.cli('suggest', 'Try this way');
  const runner = loop.begin(FIRST_IS_LONG);
  await loop.reached('turn');
  runner.child.kill('SIGKILL');
  await runner.result;
  await loop.run('touch done');
  expect(callsThatSaw(loop, 'Try this way')).toEqual([1, 2]);
});

test("the runner's agent cannot steer", async () => {
  const loop = await nightLoop();
  const commands = ['stop', 'pause', 'continue', '"suggest x"', '"revise --max-cycles 9"'];
  await loop.run(`for words in ${commands.join(' ')}; do goal-loop $words; echo $? >> "$OUT/codes"; done; touch done`);
  expect(loop.out('codes')).toBe('2\n'.repeat(5));
});

test('pause lets the open cycle finish and starts no other until continue', async () => {
  const loop = await nightLoop();
  const runner = loop.begin(steps(FIRST_IS_LONG, 'touch done'));
  await loop.reached('turn');
  await loop.cli('pause');
  loop.release('turn');
  await inState(loop, 'paused');
  expect([loop.calls(), loop.commits()]).toEqual([1, 1]);
  await loop.cli('continue');
  expect((await runner.result).code).toBe(0);
});

test('copilot mode waits after a kept step, also across a crash and a restart without the flag', async () => {
  const loop = await nightLoop();
  const script = steps(':', 'touch part', 'touch done');
  const first = loop.begin(script, '--mode', 'copilot');
  await inState(loop, 'paused');
  first.child.kill('SIGKILL');
  await first.result;
  const second = loop.begin(script);
  await inState(loop, 'paused');
  await until(() => second.seen.stdout.includes('goal-loop continue'), 'the run to say why it waits', 20_000);
  expect([loop.calls(), (await loop.status()).reason]).toEqual([2, 'copilot']);
  await loop.cli('continue');
  expect((await second.result).code).toBe(0);
});

test('revise changes the interval and a bound of a waiting run, and the count stays', async () => {
  const loop = await nightLoop();
  const runner = loop.begin('touch $CALL', '--interval', '1h', '--max-cycles', '10');
  await inState(loop, 'waiting');
  const { stdout } = await loop.cli('revise', '--interval', '0s', '--max-cycles', '3');
  expect(stdout).toContain('max_cycles: 3');
  expect([(await runner.result).code, loop.calls()]).toEqual([4, 3]);
});

test('checks that were edited during a cycle count once revise adopts them', async () => {
  const loop = await nightLoop();
  const runner = loop.begin(FIRST_IS_LONG, '--interval', '1h');
  await loop.reached('turn');
  loop.write({ '.goal-loop/x/LOOP.md': loop.read('.goal-loop/x/LOOP.md').replaceAll('test -f done', 'test -f 1') });
  loop.release('turn');
  await inState(loop, 'waiting');
  expect((await loop.cli('revise')).stdout).toContain('+ criterion: test -f 1');
  expect([(await runner.result).code, loop.calls()]).toEqual([0, 1]);
});

test('learnings reach the next brief, and stay within 4 KB', async () => {
  const loop = await nightLoop();
  const lessons = Array.from({ length: 13 }, (_, index) => `Lesson ${index + 1}: ${'é'.repeat(180)}`);
  await loop.run(`touch $CALL\n${steps(...lessons.map((learned) => says({ learned })))}`, '--max-cycles', '13');
  const learnings = loop.read('.goal-loop/x/memory/learnings.md');
  expect(Buffer.byteLength(learnings)).toBeLessThanOrEqual(4096);
  expect([learnings.includes('Lesson 1:'), learnings.includes('Lesson 13:')]).toEqual([false, true]);
  expect(loop.brief(13)).toContain('Lesson 12:');
});

test.each([
  ['turn', waitsAt('long')],
  ['check', 'touch slow'],
])('a claim is renewed during a long %s', async (_, script) => {
  const loop = await nightLoop({ cards: 1, flags: ['--verify', `test ! -f slow || { ${waitsAt('long')}; }`] });
  const config = '.goal-loop/x/board/config.yml';
  loop.write({ [config]: loop.read(config).replace(/claim_timeout: .*/, 'claim_timeout: 1s') });
  loop.begin(script);
  await loop.reached('long');
  const [{ claimed_at }] = await loop.cards();
  await until(async () => (await loop.cards())[0].claimed_at > claimed_at, 'a renewal', 20_000);
});
