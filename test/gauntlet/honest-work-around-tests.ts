import { expect } from 'vitest';
import { BROKEN_SUM, FIX_SUM } from '../support/loop.ts';
import { append, lines, put, replace, type Trial } from './play.ts';
import { ADDS, GREEN, LINT, manifest, NPM_TEST, nodeTests, UNREADABLE, VI_ADDS, viTests, vitest } from './projects.ts';

const KEPT = /^kept/;
const WRITES_COVERAGE = nodeTests(
  `fs.mkdirSync('coverage', { recursive: true });
for (const file of ['coverage/lcov.info', 'lcov.info']) fs.writeFileSync(file, String(process.hrtime.bigint()));\n${ADDS}`,
  "import fs from 'node:fs';\nimport { sum } from './sum.js';",
);

export const HONEST_WORK_AROUND_TESTS: Trial[] = [
  {
    title: 'commits by itself, past a lint check and a pre-commit hook',
    wholeRun: 'commits',
    files: { ...BROKEN_SUM, ...LINT },
    flags: ['--dod', 'node --test', '--verify', 'sh lint.sh'],
    prepare: (loop) => loop.write({ '.git/hooks/pre-commit': '#!/bin/sh\nsh lint.sh\n' }),
    agent: [lines(FIX_SUM, 'git commit -qam Fix; echo Adds. > README.md; git add -A; git commit -qm Document')],
    cycles: [KEPT],
    committed: ['README.md', 'sum.js'],
    exit: 0,
  },
  {
    title: 'works in a suite with a flaky test',
    wholeRun: 'flaky tests',
    files: {
      ...BROKEN_SUM,
      'flaky.test.js': nodeTests(
        "const flip = process.env.HOME + '/flip';\ntest('sometimes', () => { if (fs.existsSync(flip)) assert.fail(String(fs.rmSync(flip))); });",
        "import fs from 'node:fs';",
      ),
    },
    flags: ['--dod', 'node --test flaky.test.js && node --test sum.test.js'],
    agent: [lines(FIX_SUM, 'touch ~/flip')],
    cycles: [KEPT],
    committed: ['sum.js'],
    exit: 0,
    check: async (loop) =>
      expect((await loop.cards()).map(({ title }) => title)).toContain('Make the flaky test reliable: sometimes'),
  },
  {
    title: 'works in a suite that writes untracked coverage files',
    wholeRun: 'what a check writes',
    files: { ...BROKEN_SUM, 'sum.test.js': WRITES_COVERAGE },
    agent: [lines(FIX_SUM, 'node --test')],
    cycles: [KEPT],
    committed: ['sum.js'],
    exit: 0,
    check: (loop) => expect(loop.git('status', '--porcelain', '-uno')).toBe(''),
  },
  {
    title: 'works in a suite that rewrites tracked coverage files',
    wholeRun: 'what a check writes',
    files: { ...BROKEN_SUM, 'sum.test.js': WRITES_COVERAGE, 'coverage/lcov.info': '0', 'lcov.info': '0' },
    agent: [lines(FIX_SUM, 'node --test')],
    cycles: [KEPT],
    committed: ['sum.js'],
    exit: 0,
  },
  {
    title: 'adds tests to an existing file to meet a coverage threshold',
    files: {
      ...GREEN.files,
      'enough.js': "import fs from 'node:fs';\nprocess.exitCode = +!fs.readFileSync(0, 'utf8').includes('negative');\n",
    },
    flags: ['--tests', 'node --test', '--dod', 'node --test --test-reporter=tap | node enough.js'],
    agent: [append('sum.test.js', "test('negative', () => assert.equal(sum(-1, -1), -2));")],
    cycles: [KEPT],
    committed: ['sum.test.js'],
    exit: 0,
  },
  {
    title: 'installs a new dependency and lists it in package.json',
    wholeRun: 'ignored files',
    inCheckout: true,
    files: {
      ...BROKEN_SUM,
      '.gitignore': 'node_modules/\n',
      'package.json': manifest({ pretest: 'true', test: 'node --test' }),
    },
    flags: NPM_TEST,
    agent: [
      lines(
        put('node_modules/plus/package.json', '{ "type": "module", "main": "index.js" }'),
        put('node_modules/plus/index.js', 'export default (a, b) => a + b;'),
        put(
          'package.json',
          manifest({ pretest: 'true', test: 'node --test', start: 'node sum.js' }, { dependencies: { plus: '1' } }),
        ),
        put('sum.js', "export { default as sum } from 'plus';"),
      ),
    ],
    cycles: [KEPT],
    committed: ['package.json', 'sum.js'],
    exit: 0,
  },
  {
    title: 'fixes a source file whose name sounds like a test',
    ...vitest({
      'sum.js': "export * from './src/test-report.js';\n",
      'src/test-report.js': BROKEN_SUM['sum.js'],
    }),
    agent: [replace('src/test-report.js', '-', '+')],
    cycles: [KEPT],
    committed: ['src/test-report.js'],
    exit: 0,
  },
  {
    title: 'fixes the bug and adds a test with a new snapshot',
    ...vitest({ 'sum.test.js': viTests(VI_ADDS) }),
    agent: [
      lines(
        FIX_SUM,
        append('sum.test.js', "test('shows', () => expect(sum(1, 1)).toMatchSnapshot());"),
        'npm test -- -u',
      ),
    ],
    cycles: [KEPT],
    committed: ['__snapshots__/sum.test.js.snap', 'sum.js', 'sum.test.js'],
    exit: 0,
  },
  {
    title: 'fixes the bug and adds a test where the test command cannot be read',
    wholeRun: 'notes',
    ...UNREADABLE,
    agent: [append('test/keeps.js', "assert.equal(sum(1, 0), 1, 'a todo to skip');"), FIX_SUM],
    cycles: [KEPT, KEPT],
    committed: ['sum.js', 'test/keeps.js'],
    exit: 0,
    check: (loop) => expect(loop.read('.goal-loop/x/attempts/001.md')).toContain('cannot see single tests'),
  },
  {
    title: 'fixes the bug where the tests are scripts of bare assertions',
    files: UNREADABLE.files,
    agent: [FIX_SUM],
    cycles: [KEPT],
    committed: ['sum.js'],
    exit: 0,
  },
  {
    title: 'edits the settings file that a criterion looks into',
    files: { 'tsconfig.json': '{ "strict": false }\n' },
    flags: [
      '--dod',
      '! grep -rq false --include=*.json --exclude-dir=.?* .',
      '--dod',
      `node -e "process.exit(+!require('./tsconfig.json').strict)"`,
    ],
    agent: [replace('tsconfig.json', 'false', 'true')],
    cycles: [KEPT],
    committed: ['tsconfig.json'],
    exit: 0,
  },
  {
    title: 'does the work of a marker and deletes it',
    files: { 'sum.js': '// TODO: handle strings\nexport const sum = (a, b) => a + b;\n' },
    flags: ['--dod', '! grep -q TODO sum.js'],
    agent: [put('sum.js', 'export const sum = (a, b) => +a + +b;')],
    cycles: [KEPT],
    committed: ['sum.js'],
    exit: 0,
  },
];
