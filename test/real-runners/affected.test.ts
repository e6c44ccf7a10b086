import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { makeLoop, steps } from '../support/loop.ts';
import { npmRunner } from './installed.ts';

/** Three modules, of which b uses a, and a test for each that notes that it ran. The tests of a and b are red. */
function javascript(script, declare, { esm = false } = {}) {
  const load = (name, path) => (esm ? `import ${name} from '${path}';` : `const ${name} = require('${path}');`);
  const give = esm ? 'export default' : 'module.exports =';
  const testOf = (name) =>
    `${load('fs', 'node:fs')} ${load('assert', 'node:assert')} ${load('value', `../src/${name}.js`)}
${declare(load, name, `fs.appendFileSync(process.env.RAN, '${name}'); assert.equal(value, 1);`)}`;
  return {
    'package.json': JSON.stringify({ type: esm ? 'module' : 'commonjs', scripts: { test: script } }),
    '.gitignore': 'node_modules\n',
    'src/a.js': `${give} 0;`,
    'src/b.js': `${load('a', './a.js')} ${give} a;`,
    'src/c.js': `${give} 1;`,
    ...Object.fromEntries(['a', 'b', 'c'].map((name) => [`test/${name}.test.js`, testOf(name)])),
  };
}
const nodeTest = (load, name, body) => `${load('test', 'node:test')} test('${name}', () => { ${body} });`;
const global = (_, name, body) => `it('${name}', () => { ${body} });`;
const tape = (load, name, body) =>
  `${load('test', 'tape')} test('${name}', (t) => { t.doesNotThrow(() => { ${body} }); t.end(); });`;

const pytestOf = (name) =>
  `import os\nfrom app.${name} import VALUE\ndef test_${name}():\n    open(os.environ["RAN"], "a").write("${name}")\n    assert VALUE == 1\n`;
const PYTHON = {
  'conftest.py': '',
  'app/__init__.py': '',
  'app/a.py': 'VALUE = 0\n',
  'app/b.py': 'from .a import VALUE\n',
  'app/c.py': 'VALUE = 1\n',
  ...Object.fromEntries(['a', 'b', 'c'].map((name) => [`tests/test_${name}.py`, pytestOf(name)])),
};

const goTestOf = (name) => `package ${name}\nimport ("os"; "testing")\nfunc TestValue(t *testing.T) {
f, _ := os.OpenFile(os.Getenv("RAN"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); f.WriteString("${name}")\nif Value != 1 { t.Fail() } }`;
const GO = {
  'go.mod': 'module app\ngo 1.19\n',
  'a/a.go': 'package a\nconst Value = 0\n',
  'b/b.go': 'package b\nimport "app/a"\nconst Value = a.Value\n',
  'c/c.go': 'package c\nconst Value = 1\n',
  ...Object.fromEntries(['a', 'b', 'c'].map((name) => [`${name}/${name}_test.go`, goTestOf(name)])),
};

function monorepo(script, settings) {
  const files = { '.gitignore': 'node_modules\n.turbo\n.nx\n', ...settings };
  const workspaces = {
    name: 'root',
    packageManager: 'npm@10.0.0',
    workspaces: ['packages/*'],
    scripts: { test: script },
  };
  const packages = { '': { workspaces: workspaces.workspaces } };
  for (const [name, code] of Object.entries({ a: '0', b: "require('../a')", c: '1' })) {
    const dependencies = name === 'b' ? { a: '*' } : {};
    files[`packages/${name}/package.json`] = JSON.stringify({
      name,
      version: '1.0.0',
      dependencies,
      scripts: { test: 'node --test' },
    });
    files[`packages/${name}/index.js`] = `module.exports = ${code};`;
    files[`packages/${name}/a.test.js`] =
      `require('node:test')('${name}', () => { require('fs').appendFileSync(process.env.RAN, '${name}'); require('assert').equal(require('./index.js'), 1); });`;
    Object.assign(packages, {
      [`packages/${name}`]: { version: '1.0.0', dependencies },
      [`node_modules/${name}`]: { resolved: `packages/${name}`, link: true },
    });
  }
  return {
    ...files,
    'package.json': JSON.stringify(workspaces),
    'package-lock.json': JSON.stringify({ lockfileVersion: 3, packages }),
  };
}

const from = (name) => () => npmRunner(name);
const TURBO = { 'turbo.json': JSON.stringify({ globalPassThroughEnv: ['RAN'], tasks: { test: {} } }) };
const NX = { 'nx.json': JSON.stringify({ targetDefaults: { test: { cache: true } } }) };

describe.each([
  ['node:test', javascript('node --test', nodeTest), 'npm test', 'src/%.js'],
  ['node:test with ES modules', javascript('node --test', nodeTest, { esm: true }), 'npm test', 'src/%.js'],
  ['mocha', javascript('mocha', global), 'npm test', 'src/%.js', from('mocha')],
  ['mocha with ES modules', javascript('mocha', global, { esm: true }), 'npm test', 'src/%.js', from('mocha')],
  ['tape', javascript("tape 'test/*.js'", tape), 'npm test', 'src/%.js', from('tape')],
  ['vitest', javascript('vitest run --globals', global, { esm: true }), 'npm test', 'src/%.js', from('vitest')],
  ['jest', javascript('jest', global), 'npm test', 'src/%.js', from('jest')],
  ['pytest', PYTHON, 'pytest -p no:cacheprovider', 'app/%.py'],
  ['go', GO, 'go test -count=1 ./...', '%/%.go'],
  ['turbo', monorepo('turbo run test', TURBO), 'npm test', 'packages/%/index.js', from('turbo')],
  ['nx', monorepo('nx run-many -t test', NX), 'npm test', 'packages/%/index.js', from('nx')],
])('%s', (_, files, tests, source, modules) => {
  test('a step runs only the tests that reach it, and one that breaks a test is not kept', async () => {
    const env = { PATH: process.env.PATH, PYENV_ROOT: process.env.PYENV_ROOT };
    const loop = await makeLoop(files, ['--dod', tests, '--verify', 'true'], { moreEnv: env });
    const ran = join(loop.outside, 'ran');
    Object.assign(loop.env, {
      RAN: ran,
      TURBO_TELEMETRY_DISABLED: '1',
      NX_NO_CLOUD: 'true',
      GOCACHE: join(npmRunner('tape'), '../../go-build'),
    });
    if (modules) {
      mkdirSync(loop.path('node_modules'));
      for (const name of readdirSync(modules())) symlinkSync(join(modules(), name), loop.path(`node_modules/${name}`));
    }
    loop.write({
      '.goal-loop/x/LOOP.md': loop
        .read('.goal-loop/x/LOOP.md')
        .replace(/^tests: .*/m, `tests: {run: '${tests}', affected: true}\nrepairs: 0`),
    });
    const edit = (name, change) => `echo >> $RAN; sed -i 's/${change}/' ${source.replaceAll('%', name)}`;
    const run = await loop.run(steps(edit('c', '1/2'), edit('a', '0/1')), '--max-cycles', '2');
    expect([run.code, (await loop.cycles()).map(({ outcome }) => outcome)], run.output).toEqual([
      0,
      ['rejected', 'kept'],
    ]);
    const [start, broken, fixed] = loop
      .read('../ran')
      .split('\n')
      .map((names) => [...names].sort().join(''));
    // The card's own test always runs, in a monorepo with the packages that depend on its own.
    const own = source.startsWith('packages/') ? 'ab' : 'a';
    // The last line also has the run at the finish line.
    expect([start, new Set(broken), fixed]).toEqual(['abc', new Set(`${own}c`), 'aabbc']);
  });
});
