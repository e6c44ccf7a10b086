import { expect, test } from 'vitest';
import { forHook } from '../../src/chat/words.ts';
import { excerptOf } from '../../src/checks/findings/excerpt.ts';
import { BROKEN_SUM, makeLoop, says, steps } from '../support/loop.ts';
import { adds, code, GREEN, planned } from './support.ts';

const noise = (word) => Array.from({ length: 900 }, (_, n) => `${word} error-utils ${n}`).join('\n');

test('an excerpt has the errors from the middle, their count by file, and the end', () => {
  const errors = ['a.ts(1,2): error TS1: one', 'a.ts(3,2): error TS1: two', 'b.ts(1,2): error TS1: three'];
  const excerpt = excerptOf([noise('compiling'), ...errors, noise('linking'), 'the end'].join('\n'), 1000);
  expect(excerpt).toMatch(/^3 errors: a\.ts \(2\), b\.ts \(1\)\n[\s\S]*one\n.*two\n.*three[\s\S]*the end$/);
  expect(Buffer.byteLength(excerpt)).toBeLessThanOrEqual(1000);
});

test('a repair names the log with all of the output', async () => {
  const build = 's=0; seq 3000; if [ -f b.js ]; then echo "ERROR: no widget"; s=1; fi; seq 3000; exit $s';
  const loop = await makeLoop({ ...GREEN, 'build.sh': build }, ['--dod', 'test -f b.js', '--verify', 'sh build.sh']);
  await loop.run(code('b'), '--max-cycles', '2');
  expect(loop.brief(2)).toContain('ERROR: no widget');
  expect(loop.brief(2)).not.toContain('still red');
  expect(loop.read(loop.brief(2).match(/whole output: `(.*)`/)[1]).split('\n')).toHaveLength(6002);
});

test('a long plan leaves the brief within 8 KB, with its place, what was kept and the non-goals', async () => {
  const stories = Array.from({ length: 51 }, (_, n) => `### US-${n + 1}: Story ${n + 1}`).join('\n');
  const loop = await planned(`## Overview\n${noise('prose')}\n## Stories\n${stories}\n## Non-goals\n- Card payments`);
  await loop.run(adds('m$CALL'), '--max-cycles', '2');
  expect(loop.brief(2)).toMatch(
    /`npm test`[\s\S]*1 of 51 cards[\s\S]*Card 1: Add a module \(m1\.js, test\/m1\.test\.js\)[\s\S]*Card payments/,
  );
  expect(Buffer.byteLength(loop.brief(2))).toBeLessThan(8200);
});

test('a plan for the next step is not passed on once that step is made', async () => {
  const loop = await planned('- B\n- C\n');
  await loop.run(steps(`touch x\n${says({ status: 'progress', next: 'Write b' })}`, adds('b'), adds('c')));
  expect([2, 3].map((call) => loop.brief(call).includes('Write b'))).toEqual([true, false]);
});

test('after an undo it names the saved step', async () => {
  const loop = await makeLoop(BROKEN_SUM);
  await loop.run('rm sum.test.js', '--max-cycles', '2');
  expect(loop.brief(2)).toMatch(/files were reset.*refs\/goal-loop\/x\/1/);
});

test('a card that was sent back has its commit and the note, and its green criterion is not called red', async () => {
  const loop = await makeLoop(GREEN, ['--dod', 'test -f b.js']);
  await loop.run(code('b'));
  await loop.cli('review', 'reject', '1', '--note', 'Name it better');
  await loop.run('', '--max-cycles', '1');
  expect(loop.brief(2)).toContain(
    `Name it better\n\nIts earlier work is still on the branch: \`git show ${loop.git('rev-parse', '--short=7', 'goal-loop/x')}\``,
  );
  expect(loop.brief(2)).not.toMatch(/is red|still red/);
});

test('with a long goal, the rules, the report and the task come within what a hook may print', async () => {
  const loop = await makeLoop(BROKEN_SUM);
  loop.write({ '.goal-loop/x/GOAL.md': noise('goal') });
  const printed = forHook((await loop.cli('next')).stdout, '');
  expect(printed).toMatch(/Never push[\s\S]*goal-loop done[\s\S]*Your task[\s\S]*read all of it: goal-loop next$/);
  expect(printed.length).toBeLessThan(10_000);
});
