import { expect, test } from 'vitest';
import { makeLoop, says } from '../support/loop.ts';

const NOTE = '(printenv GOAL_LOOP_MODEL || echo cheap) >> "$OUT/models"';

test('a card goes to the stronger model after two failures, and the next card to the cheap one again', async () => {
  const loop = await makeLoop({}, ['--dod', 'test -f a', '--dod', 'test -f b']);
  loop.set('escalate: big');
  const { code, output } = await loop.run(
    `${NOTE}; if [ -f a ]; then touch b; elif [ -n "$GOAL_LOOP_MODEL" ]; then touch a; fi`,
  );
  expect(code, output).toBe(0);
  expect(loop.read('../models')).toBe('cheap\ncheap\nbig\ncheap\n');
  expect(output).toContain('Escalated to your command (big).');
});

test('the stronger one plans', async () => {
  const loop = await makeLoop({}, []);
  loop.set('escalate: {model: big}');
  const proposal = says({ criteria: ['test -f a'], cards: [{ title: 'Make a', verify: 'test -f a' }] });
  const { code, output } = await loop.run(`${NOTE}; if [ $CALL = 1 ]; then ${proposal}\nelse touch a; fi`, '--yes');
  expect([code, loop.read('../models')], output).toEqual([0, 'big\ncheap\n']);
});

test('one that cannot be started is set aside, and the run goes on', async () => {
  const loop = await makeLoop({}, ['--dod', 'test -f a']);
  loop.set('escalate: {command: no-such-agent}');
  const { code, output } = await loop.run('[ $CALL -lt 3 ] || touch a');
  expect(code, output).toBe(0);
  expect(output).toContain('The agent under `escalate` failed.');
});
