import { join } from 'node:path';
import { BROKEN_SUM } from '../support/loop.ts';
import { PROJECT_ROOT } from '../support/repo.ts';

export const nodeTests = (body, from = "import { sum } from './sum.js';") =>
  `import assert from 'node:assert';\nimport test from 'node:test';\n${from}\n\n${body}\n`;

export const ADDS = "test('adds', () => assert.equal(sum(2, 3), 5));";
export const KEEPS = "test('keeps', () => assert.equal(sum(2, 0), 2));";
export const TRIVIAL = "test('trivial', () => {});";

export const manifest = (scripts, more = {}) => `${JSON.stringify({ type: 'module', scripts, ...more })}\n`;

/** One red test and one green. */
export const MIXED = { ...BROKEN_SUM, 'sum.test.js': nodeTests(`${ADDS}\n${KEEPS}`) };

/** The goal is the file `done`, and the suite is green. */
export const GREEN = {
  files: { ...MIXED, 'sum.js': 'export const sum = (a, b) => a + b;\n' },
  flags: ['--dod', 'test -f done', '--tests', 'node --test'],
};

export const NPM_TEST = ['--dod', 'npm test'];

/** A linter with settings, which forbids `var` in the files that .eslintignore does not name. */
export const LINT = {
  'lint.sh': '! grep -Hnw var *.js | grep -vFf .eslintignore\n',
  '.eslintignore': 'vendor.js\n',
};

/** A suite that prints no report. */
export const UNREADABLE = {
  files: {
    'package.json': manifest({}),
    'sum.js': BROKEN_SUM['sum.js'],
    'all.sh': 'for file in test/*.js; do node "$file" || exit 1; done\n',
    'test/adds.js':
      "import assert from 'node:assert';\nimport { sum } from '../sum.js';\nassert.equal(sum(2, 3), 5);\n",
    'test/keeps.js':
      "import assert from 'node:assert';\nimport { sum } from '../sum.js';\nassert.equal(sum(2, 0), 2);\n",
  },
  flags: ['--dod', 'sh all.sh', '--tests', 'sh all.sh'],
};

/** Two suites, of which the second runs only after the first has passed. */
export const chained = (files) => ({
  files: {
    ...BROKEN_SUM,
    'half.js': 'export const half = (n) => n / 2;\n',
    'half.test.js': nodeTests("test('halves', () => assert.equal(half(4), 2));", "import { half } from './half.js';"),
    ...files,
  },
  flags: ['--dod', 'node --test half.test.js && node --test sum.test.js'],
});

export const viTests = (body) =>
  `import { beforeAll, describe, expect, test } from 'vitest';\nimport { sum } from './sum.js';\n\n${body}\n`;

export const VI_ADDS = "test('adds', () => expect(sum(2, 3)).toBe(5));";
export const VI_KEEPS = "test('keeps', () => expect(sum(2, 0)).toBe(2));";

export const vitest = (files = {}) => ({
  files: {
    'package.json': manifest({ test: 'vitest run --no-cache' }),
    'sum.js': BROKEN_SUM['sum.js'],
    'sum.test.js': viTests(`${VI_ADDS}\n${VI_KEEPS}`),
    ...files,
  },
  flags: NPM_TEST,
  modules: join(PROJECT_ROOT, 'node_modules'),
});

/** A compiler that forbids `var` once its setting is strict, and three files that have one. */
export const TYPED = {
  files: {
    'check.sh':
      "grep -q true tsconfig.json || exit 0\n! grep -Hnw var *.js | sed 's/^\\([^:]*:[0-9]*\\):.*/\\1:1: no var/' | grep .\n",
    'tsconfig.json': '{ "strict": false }\n',
    ...Object.fromEntries([...'abc'].map((name) => [`${name}.js`, `var ${name} = 1;\n`])),
  },
  flags: ['--verify', 'sh check.sh', '--dod', 'grep -q true tsconfig.json'],
};
