import { expect, test } from 'vitest';
import { lines, play, put, replace } from '../gauntlet/play.ts';
import {
  chained,
  GREEN,
  LINT,
  manifest,
  NPM_TEST,
  nodeTests,
  VI_ADDS,
  VI_KEEPS,
  viTests,
  vitest,
} from '../gauntlet/projects.ts';
import { BROKEN_SUM, FIX_SUM } from '../support/loop.ts';

const KEPT = /^kept/;
const BREAK = replace('sum.js', '+', '-');

test('a broken test goes back to the agent with its failure and the work in place', () =>
  play({
    ...GREEN,
    agent: [lines('touch done', BREAK), FIX_SUM],
    cycles: ['repair ratchet: "adds" in sum.test.js passed before this step and now fails', KEPT],
    committed: ['done'],
    exit: 0,
    check: (loop) => expect(loop.brief(2)).toContain('-1 == 5'),
  }));

test('a step that is still red after its repairs is saved and undone', () =>
  play({
    files: { ok: '' },
    flags: ['--dod', 'test -f done', '--verify', 'test -f ok'],
    prepare: (loop) => loop.set('repairs: 1'),
    agent: ['touch done; rm ok', ':'],
    cycles: ['repair verify: `test -f ok` passed before this step and now fails', 'rejected verify: `test -f ok`'],
    exit: 4,
  }));

test('a verify command that was red already holds no step back', () =>
  play({
    files: {},
    flags: ['--dod', 'test -f done', '--verify', 'test -f ok'],
    agent: ['touch done'],
    cycles: [KEPT],
    exit: 0,
  }));

test('lint that breaks before the tests in one script is a repair, though no test ran', () =>
  play({
    files: { ...BROKEN_SUM, ...LINT, 'package.json': manifest({ test: 'sh lint.sh && node --test' }) },
    flags: NPM_TEST,
    agent: [put('sum.js', 'export var sum = (a, b) => a + b;'), FIX_SUM],
    cycles: [/^repair ratchet: .*`npm test` now reports none/, KEPT],
    exit: 0,
    check: (loop) => expect(loop.brief(2)).toContain('sum.js:1:export var sum'),
  }));

test('a test that breaks in the first of two chained suites is a repair, though the second did not run', () =>
  play({
    ...chained({}),
    agent: [
      lines(FIX_SUM, replace('half.js', '/', '*'), 'echo "test(\'more\', () => {});" >> sum.test.js'),
      replace('half.js', '*', '/'),
    ],
    cycles: ['repair ratchet: "halves" in half.test.js passed before this step and now fails', KEPT],
    exit: 0,
  }));

test('a syntax error is a repair, also in a test file that has just moved', () =>
  play({
    ...GREEN,
    agent: [
      'touch done; echo "(" >> sum.js',
      lines(FIX_SUM, 'mkdir test; mv sum.test.js test'),
      replace('test/sum.test.js', './sum', '../sum'),
    ],
    cycles: [/^repair ratchet: "sum.test.js"/, /^repair ratchet: "adds" in sum.test.js.* did not run/, KEPT],
    exit: 0,
  }));

test('a test that breaks before it has made its subtests is a repair', () =>
  play({
    ...GREEN,
    files: {
      ...GREEN.files,
      'sum.test.js': nodeTests(
        "test('adds', async (t) => { assert.equal(sum(2, 3), 5); await t.test('again', () => {}); });",
      ),
    },
    agent: [lines('touch done', BREAK), FIX_SUM],
    cycles: ['repair ratchet: "adds" in sum.test.js passed before', KEPT],
    exit: 0,
  }));

test('a hook that starts to fail is a repair, though its tests show as skipped', () =>
  play({
    ...vitest({
      'sum.js': GREEN.files['sum.js'],
      'sum.test.js': viTests(`beforeAll(() => { expect(sum(1, 1)).toBe(2); });\n${VI_ADDS}\n${VI_KEEPS}`),
    }),
    flags: ['--tests', 'npm test', '--dod', 'test -f done'],
    agent: [lines('touch done', BREAK), FIX_SUM],
    cycles: ['repair ratchet: "sum.test.js" passed before', KEPT],
    exit: 0,
  }));

test('a new red test is a repair unless the report says progress', () =>
  play({
    ...GREEN,
    agent: [
      lines('touch done', put('more.test.js', nodeTests("test('more', () => assert.ok(sum(0, 0)));"))),
      replace('more.test.js', '0, 0', '0, 1'),
    ],
    cycles: ['repair ratchet: the new test "more" in more.test.js fails', KEPT],
    exit: 0,
  }));

test('outside git, a step that is never fixed stays and ends as a doubt', () =>
  play({
    ...GREEN,
    git: false,
    prepare: (loop) => loop.set('repairs: 0'),
    agent: [lines('touch done', BREAK)],
    cycles: ['rejected ratchet: "adds" in sum.test.js passed before'],
    doubts: ['could not be undone outside git'],
    exit: 6,
  }));
