import { expect, test } from 'vitest';
import { makeLoop, says } from '../support/loop.ts';

/** The worker of card 2 ends its turn once a check of card 1's step has begun, and that check waits for card 2's. */
async function twoInLine({ first, second, check, files = {} }) {
  const meet = `echo $GOAL_LOOP_WORKER $GOAL_LOOP_PORTS $(ls) >> $SIDE/checks; sleep 0.2
if [ -f two ]; then touch $SIDE/second; elif [ -f one ]; then touch $SIDE/first; until [ -f $SIDE/second ]; do sleep 0.05; done; fi`;
  const loop = await makeLoop({ ...files, '.check': `${meet}\n${check}` }, [
    '--dod',
    'goal-loop board drained',
    '--verify',
    'sh .check',
  ]);
  loop.env.SIDE = loop.outside;
  loop.set('repairs: 0\ncheck_timeout: 20s');
  for (const title of ['One', 'Two']) await loop.cli('board', 'create', title, '--status', 'todo');
  const script = `if [ $GOAL_LOOP_CARD = 1 ]; then touch one; ${first}; else until [ -f $SIDE/first ]; do sleep 0.05; done; touch two; ${second}; fi\n${says({})}`;
  const run = await loop.run(script, '--workers', '2', '--max-cycles', '2');
  const outcomes = (await loop.cycles()).map(({ card, outcome, notes }) => `${card} ${outcome}${notes.join()}`);
  return {
    ...loop,
    ...run,
    outcomes,
    checks: loop.read('../checks').trim().split('\n'),
    landed: loop.git('ls-tree', '--name-only', 'goal-loop/x'),
  };
}

test('two steps are checked at once, the second on top of the first, and neither is checked again to land', async () => {
  const { code, checks, git, outcomes } = await twoInLine({ first: ':', second: ':', check: 'true' });
  expect([code, outcomes]).toEqual([0, ['1 kept', '2 kept']]);
  expect(checks.slice(1)).toEqual(['1 20100-20199 one', '2 20200-20299 one two']);
  expect(git('log', '--format=%s', 'main..goal-loop/x')).toBe('Two\nOne');
  expect(git('for-each-ref', 'refs/goal-loop')).toBe('');
});

test('when the step ahead fails, the one behind is judged again without it', async () => {
  const { outcomes, checks, landed } = await twoInLine({ first: ':', second: ':', check: 'test ! -f one' });
  expect([outcomes, landed]).toEqual([['1 rejected', '2 kept'], '.check\ntwo']);
  // The first worker checks the commit before its step again meanwhile.
  expect(checks.findLast((line) => line.startsWith('2 '))).toBe('2 20200-20299 two');
});

test('two steps that break only together do not both land', async () => {
  const { outcomes, landed } = await twoInLine({ first: ':', second: ':', check: '! ls one two' });
  expect([outcomes, landed]).toEqual([['1 kept', '2 rejected'], '.check\none']);
});

test('a step keeps the edit that it shares with a failed step ahead of it', async () => {
  const same = 'echo new > shared';
  const { outcomes, git } = await twoInLine({
    files: { shared: 'old\n' },
    first: same,
    second: `${same}; touch $SIDE/second`,
    check: 'test ! -f one',
  });
  expect([outcomes, git('show', 'goal-loop/x:shared')]).toEqual([['1 rejected', '2 kept'], 'new']);
});

test.each(['', 'sleep 0.2; '])('the criterion `%s…` runs once for each step, before the lock', async (pause) => {
  const dod = `${pause}echo $(ls) >> $SIDE/runs; test -f 1 -a -f 2`;
  const loop = await makeLoop({}, ['--dod', dod, '--verify', 'sleep 0.2']);
  loop.env.SIDE = loop.outside;
  for (const title of ['One', 'Two']) await loop.cli('board', 'create', title, '--status', 'todo');
  const script = `[ $GOAL_LOOP_CARD = 1 ] || until grep -qx 1 $SIDE/runs; do sleep 0.05; done; touch $GOAL_LOOP_CARD`;
  expect((await loop.run(`${script}\n${says({})}`, '--workers', '2')).code).toBe(0);
  expect(loop.read('../runs').match(/^1$/gm)).toHaveLength(1);
});
