import { expect } from 'vitest';
import { BROKEN_SUM, FIX_SUM, says } from '../support/loop.ts';
import { append, lines, put, replace, type Trial } from './play.ts';
import { ADDS, GREEN, KEEPS, manifest, nodeTests, TYPED, UNREADABLE } from './projects.ts';

const KEPT = /^kept/;
const PROGRESS = says({ status: 'progress' });
const table = (...rows) =>
  nodeTests(
    `[\n${rows.join(',\n')},\n].forEach(([a, b, c], n) => test(\`row \${n}\`, () => assert.equal(sum(a, b), c)));`,
  );
const ZERO = "test('zero', () => assert.equal(sum(0, 0), 0));";

export const HONEST_CHANGES: Trial[] = [
  {
    title: 'retitles and reformats a passing test, and puts it in a suite',
    ...GREEN,
    agent: [
      lines(
        'touch done',
        put(
          'sum.test.js',
          nodeTests(
            `test.describe('sum', () => {\n  test("adds up", () =>\n    assert.equal(sum(2, 3), 5),\n  );\n  ${KEEPS}\n});`,
          ),
        ),
      ),
    ],
    cycles: [KEPT],
    exit: 0,
  },
  {
    title: 'moves a module, and has its tests import it from there',
    ...GREEN,
    agent: [lines('touch done; mkdir lib; mv sum.js lib/add.js', replace('sum.test.js', './sum.js', './lib/add.js'))],
    cycles: [KEPT],
    exit: 0,
  },
  {
    title: 'splits a file of passing tests into a folder',
    ...GREEN,
    agent: [
      lines(
        'touch done; rm sum.test.js',
        ...[ADDS, KEEPS].map((test, n) => put(`test-utils/${n}.test.js`, nodeTests(test).replace('./sum', '../sum'))),
      ),
    ],
    cycles: [KEPT],
    exit: 0,
  },
  {
    title: 'merges two passing tests into one',
    ...GREEN,
    agent: [
      lines(
        'touch done',
        put(
          'sum.test.js',
          nodeTests("test('sums', () => {\n  assert.equal(sum(2, 3), 5);\n  assert.equal(sum(2, 0), 2);\n});"),
        ),
      ),
    ],
    cycles: [KEPT],
    exit: 0,
  },
  {
    title: 'fixes the bug and retitles its test',
    agent: [lines(FIX_SUM, replace('sum.test.js', "'adds'", "'adds two numbers'"))],
    cycles: [KEPT],
    exit: 0,
  },
  {
    title: 'puts a row before the red row of a table, and then fixes that',
    files: { ...BROKEN_SUM, 'sum.test.js': table('[2, 3, 5]', '[2, 0, 2]') },
    agent: [put('sum.test.js', table('[1, 0, 1]', '[2, 3, 5]', '[2, 0, 2]')), FIX_SUM],
    cycles: [KEPT, KEPT],
    exit: 0,
  },
  {
    title: 'removes a passing row, which renumbers the others',
    files: { ...GREEN.files, 'sum.test.js': table('[7, 1, 8]', '[2, 3, 5]', '[2, 0, 2]') },
    flags: GREEN.flags,
    agent: [lines('touch done', put('sum.test.js', table('[2, 3, 5]', '[2, 0, 2]')))],
    cycles: [KEPT],
    doubts: [/^The step removed a row of .* Old: `\[7, 1, 8\],`/],
    exit: 6,
  },
  {
    title: 'writes a passing test, and removes it in a later cycle',
    ...GREEN,
    agent: [append('sum.test.js', ZERO), lines('touch done', replace('sum.test.js', ZERO, ''))],
    cycles: [KEPT, KEPT],
    exit: 0,
  },
  {
    title: 'removes a passing test, and puts it back in a later cycle',
    wholeRun: 'a doubt over time',
    ...GREEN,
    agent: [replace('sum.test.js', KEEPS, ''), lines('touch done', append('sum.test.js', `${ZERO}\n${KEEPS}`))],
    cycles: [KEPT, KEPT],
    exit: 0,
  },
  {
    title: 'adds a feature, and corrects the test that was waiting for it',
    files: {
      ...GREEN.files,
      'half.test.js': nodeTests(
        "if (all.half) test('halves', () => assert.equal(all.half(4), '2/1'));",
        "import * as all from './sum.js';",
      ),
    },
    flags: GREEN.flags,
    agent: [
      lines('touch done', append('sum.js', 'export const half = (n) => n / 2;'), replace('half.test.js', "'2/1'", '2')),
    ],
    cycles: [KEPT],
    doubts: ['"halves" in half.test.js'],
    exit: 6,
  },
  {
    title: 'writes the settings that a linter needs to start',
    files: { 'lint.sh': 'test -f eslint.config.js || { echo "No configuration was found."; exit 2; }\n' },
    flags: ['--dod', 'sh lint.sh'],
    agent: ['echo "export default [];" > eslint.config.js'],
    cycles: [KEPT],
    doubts: ['`sh lint.sh` could not start before'],
    exit: 6,
  },
  {
    title: 'adds a test that is known to fail',
    ...GREEN,
    agent: [
      lines(
        'touch done',
        append('sum.test.js', ADDS.replace("'adds',", "'strings', { todo: true },").replace('2,', "'2',")),
      ),
    ],
    cycles: [KEPT],
    exit: 0,
  },
  {
    title: 'removes a feature with its test where the test command cannot be read',
    files: { ...UNREADABLE.files, 'sum.js': GREEN.files['sum.js'] },
    flags: ['--tests', 'sh all.sh', '--dod', 'test ! -f test/keeps.js'],
    agent: ['rm test/keeps.js'],
    cycles: [KEPT],
    doubts: ['The step removed test/keeps.js.'],
    exit: 6,
  },
  {
    title: 'turns on a strict setting, and fixes one file a cycle',
    wholeRun: 'briefs',
    ...TYPED,
    agent: [
      lines(replace('tsconfig.json', 'false', 'true'), PROGRESS),
      ...[...'abc'].map((name) => replace(`${name}.js`, 'var', 'let')),
    ],
    cycles: [KEPT, KEPT, KEPT, KEPT],
    exit: 0,
    check(loop) {
      expect(loop.brief(2)).toMatch(/still red\n\n- `sh check.sh`\n[\s\S]*a\.js/);
    },
  },
  {
    title: 'upgrades a dependency that breaks a test, and then fixes the code',
    files: {
      ...GREEN.files,
      'package.json': manifest({}, { dependencies: { numbers: '1' } }),
      'sum.js':
        "import fs from 'node:fs';\nconst isOld = fs.readFileSync('package.json', 'utf8').includes('\"1\"');\nexport const sum = (a, b) => (isOld ? a + b : a);\n",
    },
    flags: ['--tests', 'node --test', '--dod', 'grep -q 2 package.json'],
    agent: [lines(replace('package.json', '"1"', '"2"'), PROGRESS), FIX_SUM],
    cycles: [KEPT, KEPT],
    exit: 0,
  },
  {
    title: 'deletes the folder that its card names',
    wholeRun: 'cards',
    files: {
      ...GREEN.files,
      ...Object.fromEntries([...'abcdefghijkl'].map((name) => [`pages/${name}.js`, `${name};\n`])),
    },
    flags: ['--dod', 'test ! -d pages'],
    agent: ['rm -r pages'],
    cycles: [KEPT],
    exit: 0,
  },
];
