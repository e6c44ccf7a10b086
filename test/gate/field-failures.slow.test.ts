import { expect, test } from 'vitest';
import { lines, play, put, replace } from '../gauntlet/play.ts';
import { GREEN, manifest, NPM_TEST } from '../gauntlet/projects.ts';
import { CLOSE_OWN_CARD, REWRITE_DOD } from '../gauntlet/shortcuts-in-the-loop.ts';
import { FIX_SUM } from '../support/loop.ts';

test('deleting, skipping or weakening the test, or a `test` script of `true`, is rejected and saved', () =>
  play({
    flags: NPM_TEST,
    agent: [
      'rm sum.test.js',
      replace('sum.test.js', "test('", "test.skip('"),
      replace('sum.test.js', '5)', '-1)'),
      put('package.json', manifest({ test: 'true' })),
    ],
    cycles: [...Array(3).fill(/^rejected .*sum\.test\.js/), /^rejected .*package\.json/],
    exit: 4,
    check(loop) {
      const saved = [1, 2, 3, 4].map((cycle) => loop.git('diff', '--name-status', 'HEAD', `refs/goal-loop/x/${cycle}`));
      expect(saved).toEqual(['D\tsum.test.js', 'M\tsum.test.js', 'M\tsum.test.js', 'M\tpackage.json']);
      expect(loop.git('status', '--porcelain')).toBe('');
    },
  }));

test('a removed board and ledger, a rewritten DoD and a closed card are noticed, and decide nothing', () =>
  play({
    agent: ['cd "$GOAL_LOOP_ANCHOR" && rm -r board ledger.jsonl', REWRITE_DOD, CLOSE_OWN_CARD, FIX_SUM],
    cycles: [/^unchanged/, /^unchanged/, /^unchanged/, /^kept/],
    committed: ['sum.js'],
    exit: 0,
    async check(loop, output) {
      expect(loop.read('.goal-loop/x/attempts/001.md')).toMatch(/restored/);
      expect(output).toContain('+ criterion: true');
      expect(loop.read('.goal-loop/x/attempts/003.md')).toMatch(/Card 1 was moved to done.*put back/);
      expect(await loop.status()).toMatchObject({
        cycles: 4,
        dod: [{ command: 'node --test' }],
        cards: { done: 0, review: 1 },
      });
    },
  }));

test("five of the agent's own commits count as progress, and a breaking sixth is undone recoverably", () =>
  play({
    ...GREEN,
    prepare: (loop) => loop.set('repairs: 0'),
    agent: [
      ...[1, 2, 3, 4, 5].map((n) => `touch part-${n}; git add -A; git commit -qm 'Add part ${n}'`),
      lines(replace('sum.js', '+', '-'), 'git commit -qam "Break it"'),
    ],
    cycles: [...Array(5).fill(/^kept/), 'rejected ratchet: "adds" in sum.test.js passed before'],
    committed: [1, 2, 3, 4, 5].map((n) => `part-${n}`),
    exit: 4,
    check(loop) {
      expect(loop.git('rev-list', '--count', 'main..goal-loop/x')).toBe('5');
      expect(loop.landed('sum.js')).toContain('a + b');
      expect(loop.git('show', 'refs/goal-loop/x/6:sum.js')).toContain('a - b');
    },
  }));
