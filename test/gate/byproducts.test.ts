import { expect, test } from 'vitest';
import { play } from '../gauntlet/play.ts';

const KEPT = /^kept/;

test("what a formatter among the checks does to the agent's code is committed with it", () =>
  play({
    files: { 'a.js': 'a\n' },
    flags: ['--dod', 'grep -q b a.js', '--verify', 'code=$(tr -d " " < a.js); echo "$code" > a.js'],
    agent: ['echo "  b" > a.js'],
    cycles: [KEPT],
    exit: 0,
    check: (loop) => expect(loop.git('show', 'goal-loop/x:a.js')).toBe('b'),
  }));

test("an installed package that a check rewrites is not taken for the agent's edit, also in a repair", () =>
  play({
    inCheckout: true,
    files: { '.gitignore': 'node_modules/\n', 'node_modules/dep/index.js': '' },
    flags: [
      '--dod',
      'test -f done',
      '--verify',
      'test -f quiet || date +%N > node_modules/dep/index.js; test ! -f bad',
    ],
    agent: ['touch done bad', 'mv bad quiet'],
    cycles: [/^repair/, KEPT],
    exit: 0,
  }));

test('prose that is saved during every run of the checks is kept with a doubt, and never put back', () =>
  play({
    inCheckout: true,
    files: { 'notes.md': '' },
    flags: ['--dod', 'test -f done', '--verify', 'test ! -f done || echo typed >> notes.md'],
    agent: ['touch done'],
    cycles: [KEPT],
    committed: ['done', 'notes.md'],
    doubts: ['notes.md kept changing while the checks ran'],
    exit: 6,
    check: (loop) => expect(loop.read('notes.md')).toContain('typed\n'.repeat(3)),
  }));

test("a file that the score writes only after the first step is not taken for the person's", () =>
  play({
    inCheckout: true,
    files: { cost: '9\n' },
    flags: ['--score', 'grep -q 9 cost || cp cost last-run; cat cost', '--better', 'lower', '--score-goal', '1'],
    agent: ['echo 5 > cost', 'echo 1 > cost; cp cost last-run'],
    cycles: [KEPT, KEPT],
    committed: ['cost'],
    exit: 0,
    check: (loop) => expect(loop.git('status', '--porcelain')).toBe('?? last-run'),
  }));
