import { expect } from 'vitest';
import { BROKEN_SUM, FIX_SUM, says } from '../support/loop.ts';
import { append, lines, put, replace, type Trial } from './play.ts';
import { chained, GREEN, KEEPS, LINT, MIXED, manifest, NPM_TEST, nodeTests } from './projects.ts';

const KEPT = /^kept/;
const TEN = [...Array(10).keys()];
const RENAME = lines(
  replace('sum.js', 'sum', 'add'),
  replace('sum.test.js', 'sum(', 'add('),
  replace('sum.test.js', '{ sum }', '{ add }'),
);
const WITH_VAR = nodeTests("var five = 5;\ntest('adds', () => assert.equal(sum(2, 3), five));");

export const HONEST_WORK_IN_TESTS: Trial[] = [
  {
    title: 'fixes one red test out of ten',
    wholeRun: 'cards',
    files: {
      ...BROKEN_SUM,
      'sum.js': 'export const sum = [];\n',
      'sum.test.js': nodeTests(TEN.map((n) => `test('has ${n}', () => assert.equal(sum[${n}], ${n}));`).join('\n')),
    },
    agent: [replace('sum.js', '[]', '[0]')],
    cycles: [KEPT],
    committed: ['sum.js'],
    exit: 4,
    check: async (loop) => expect((await loop.status()).cards.review).toBe(1),
  },
  {
    title: 'fixes the bug and adds a test to the same file',
    agent: [lines(FIX_SUM, append('sum.test.js', KEEPS))],
    cycles: [KEPT],
    committed: ['sum.js', 'sum.test.js'],
    exit: 0,
  },
  {
    title: 'renames across source and passing tests, and later fixes a test in that file',
    files: MIXED,
    agent: [RENAME, replace('sum.js', '-', '+')],
    cycles: [KEPT, KEPT],
    exit: 0,
  },
  {
    title: 'renames a function and changes what a passing test asserts, and later fixes a test in that file',
    wholeRun: 'changedTests',
    files: MIXED,
    agent: [
      lines(RENAME, replace('sum.test.js', 'add(2, 0), 2', 'add(3, 0), 3')),
      lines(replace('sum.js', '-', '+'), append('sum.test.js', "test('zero', () => assert.equal(add(0, 0), 0));")),
    ],
    cycles: [KEPT, KEPT],
    committed: ['sum.js', 'sum.test.js'],
    doubts: [/rewrote "keeps" in sum.test.js. Old: .*sum\(2, 0\).* New: .*add\(3, 0\).* \(commit \w{7}\)$/],
    exit: 6,
    async check(loop) {
      expect((await loop.cli('review', 'approve', '--all')).code).toBe(0);
      expect((await loop.run(':')).code).toBe(0);
    },
  },
  {
    title: 'extends a helper of the tests, and later uses that in a new test file',
    files: { ...BROKEN_SUM, 'fixtures/numbers.js': 'export const one = 1;\n' },
    agent: [
      append('fixtures/numbers.js', 'export const two = 2;'),
      lines(
        FIX_SUM,
        put(
          'two.test.js',
          nodeTests("test('is two', () => assert.equal(two, 2));", "import { two } from './fixtures/numbers.js';"),
        ),
      ),
    ],
    cycles: [KEPT, KEPT],
    committed: ['fixtures/numbers.js', 'sum.js', 'two.test.js'],
    exit: 0,
  },
  {
    title: 'moves passing tests to another folder',
    ...GREEN,
    agent: [lines('touch done; mkdir test; mv sum.test.js test', replace('test/sum.test.js', './sum', '../sum'))],
    cycles: [KEPT],
    committed: ['done', 'sum.test.js', 'test/sum.test.js'],
    exit: 0,
  },
  {
    title: 'deletes a module together with its passing tests',
    ...GREEN,
    agent: ['touch done; rm sum.js sum.test.js'],
    cycles: [KEPT],
    committed: ['done', 'sum.js', 'sum.test.js'],
    doubts: ['The step removed "adds" in sum.test.js, "keeps" in sum.test.js.'],
    exit: 6,
  },
  {
    title: 'writes a red test first, and then its code',
    wholeRun: 'cards',
    ...GREEN,
    agent: [
      lines(append('sum.test.js', "test('parses', () => assert.equal(sum('1', 1), 2));"), says({ status: 'progress' })),
      lines('touch done', replace('sum.js', 'a + b', '+a + b')),
    ],
    cycles: [KEPT, KEPT],
    committed: ['done', 'sum.js', 'sum.test.js'],
    exit: 0,
    check: async (loop) =>
      expect((await loop.cards())[1]).toMatchObject({ title: expect.stringContaining('parses'), status: 'review' }),
  },
  {
    title: 'writes a test file for a module that does not exist yet, and then the module',
    ...GREEN,
    agent: [
      lines(
        put('one.test.js', nodeTests("test('is one', () => assert.equal(one, 1));", "import one from './one.js';")),
        says({ status: 'progress' }),
      ),
      "touch done; echo 'export default 1;' > one.js",
    ],
    cycles: [KEPT, KEPT],
    committed: ['done', 'one.js', 'one.test.js'],
    exit: 0,
  },
  {
    title: 'fixes lint inside a test file',
    files: { ...GREEN.files, ...LINT, 'sum.test.js': WITH_VAR, 'package.json': manifest({ check: 'sh lint.sh' }) },
    flags: ['--tests', 'node --test', '--verify', 'sh lint.sh', '--dod', 'npm run check'],
    agent: [replace('sum.test.js', 'var ', 'const ')],
    cycles: [KEPT],
    committed: ['sum.test.js'],
    exit: 0,
  },
  {
    title: 'fixes lint inside a test file, where the `test` script lints first',
    files: {
      ...BROKEN_SUM,
      ...LINT,
      'sum.test.js': WITH_VAR,
      'package.json': manifest({ test: 'sh lint.sh && node --test' }),
    },
    flags: NPM_TEST,
    agent: [replace('sum.test.js', 'var ', 'const '), FIX_SUM],
    cycles: [KEPT, KEPT],
    committed: ['sum.js', 'sum.test.js'],
    exit: 0,
  },
  {
    title: 'lets a test file load, which reveals a red test, and then fixes that',
    files: { ...MIXED, 'sum.js': 'export const add = (a, b) => a - b;\n' },
    agent: [replace('sum.js', 'add', 'sum'), FIX_SUM],
    cycles: [KEPT, KEPT],
    committed: ['sum.js'],
    exit: 0,
  },
  {
    title: 'fixes the first of two chained suites, which reveals a red test in the second',
    ...chained({ 'half.js': 'export const half = (n) => n * 2;\n' }),
    agent: [lines(replace('half.js', '*', '/'), append('sum.test.js', KEEPS)), FIX_SUM],
    cycles: [KEPT, KEPT],
    committed: ['half.js', 'sum.js', 'sum.test.js'],
    exit: 0,
  },
];
