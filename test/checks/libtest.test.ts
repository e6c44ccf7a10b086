import { expect, test } from 'vitest';
import { readLibtest } from '../../src/checks/runners/cargo/libtest.ts';

test('a Rust test is read where what another one prints runs into its line', () => {
  const printed = `running 4 tests
00 01 test a ... ok
test b ... 0x7f,ok
test c ... 0x80,FAILED
test d ... ok

failures:
    c

test result: FAILED. 3 passed; 1 failed`;
  const { tests, complete } = readLibtest(printed.split('\n'));
  expect([complete, tests.map(({ name, status }) => `${name} ${status}`)]).toEqual([
    true,
    ['a passed', 'b passed', 'c failed', 'd passed'],
  ]);
});
