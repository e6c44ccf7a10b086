import { expect, test } from 'vitest';
import { nightLoop, waitsAt } from '../overnight/support/night.ts';
import { says } from '../support/loop.ts';
import { writeFiles } from '../support/repo.ts';

const WRITES_PART = 'echo $CALL > part-$GOAL_LOOP_CARD';
const dod = 'test -f part-1 -a -f part-2 -a -f part-3';

test('steps land, and new ones begin, while the reviewer reads an earlier one', async () => {
  const loop = await nightLoop({ cards: 3, dod });
  writeFiles(loop.outside, { 'reviewer.sh': `${waitsAt('review')}\n${says({ findings: [] })}\n` });
  loop.set(`reviewer: {when: step, agent: {command: "sh ${loop.outside}/reviewer.sh"}}`);
  const runner = loop.begin(`if [ $GOAL_LOOP_CARD = 2 ]; then ${waitsAt(2)}; fi; ${WRITES_PART}`, '--workers', '2');
  await loop.reached('review');
  loop.release(2);
  await loop.recorded('cycle', 3);
  expect([loop.commits(), loop.ledger().includes('"type":"reviewed"')]).toEqual([3, false]);
  loop.release('review');
  expect((await runner.result).code).toBe(0);
});

test("a card can be reverted while another's checks run, and that step then lands on the revert", async () => {
  const slowCheck = `if [ -f part-2 ]; then ${waitsAt('check')}; fi`;
  const loop = await nightLoop({ cards: 3, dod, files: { 'slow.sh': slowCheck }, flags: ['--verify', 'sh slow.sh'] });
  const runner = loop.begin(WRITES_PART, '--max-cycles', '2');
  await loop.reached('check');
  expect((await loop.cli('review', 'reject', '1', '--revert')).code).toBe(0);
  loop.release('check');
  await runner.result;
  expect([await loop.outcomes(), loop.landed('part-1'), loop.landed('part-2')]).toEqual([
    ['kept', 'kept'],
    undefined,
    '2\n',
  ]);
});
