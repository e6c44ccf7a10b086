import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectNameFor } from '../../scaffold/name.ts';
import { checkScripts } from '../../src/checks/detect/check-scripts.ts';
import { detectCommands } from '../../src/checks/detect/commands.ts';
import { Project } from '../../src/checks/detect/project.ts';
import { ruleFiles } from '../../src/checks/detect/rule-files.ts';
import { isTestCommand } from '../../src/config/test-command.ts';
import { makeRepo, scratch, writeFiles } from '../support/repo.ts';

const manifest = (scripts, more = {}) => ({ 'package.json': JSON.stringify({ scripts, ...more }) });
const empty = (...names) => Object.fromEntries(names.map((name) => [name, '']));

function folder(files) {
  const dir = scratch();
  writeFiles(dir, files);
  return dir;
}

function detect(files, programs, from = '.') {
  const root = folder(files);
  const bin = folder(Object.fromEntries(programs.split(' ').map((name) => [name, '#!/bin/sh\n'])));
  return detectCommands(join(root, from), root, bin);
}

test.each([
  [
    { ...manifest({ test: 'jest', lint: 'eslint .', typecheck: 'tsc' }), ...empty('package-lock.json') },
    'npm',
    { tests: 'npm test', lint: 'npm run lint', typecheck: 'npm run typecheck', setup: 'npm ci' },
  ],
  [
    { ...manifest({ test: 'x' }), ...empty('pnpm-lock.yaml') },
    'npm pnpm',
    { tests: 'pnpm test', setup: 'pnpm install --frozen-lockfile' },
  ],
  [{ ...manifest({ test: 'x' }), ...empty('pnpm-lock.yaml') }, 'npm', { tests: 'npm test' }],
  [
    { ...manifest({ test: 'x' }), ...empty('yarn.lock', '.yarnrc.yml') },
    'yarn',
    { tests: 'yarn test', setup: 'yarn install --immutable' },
  ],
  [manifest({ test: 'x' }, { packageManager: 'bun@1' }), 'bun npm', { tests: 'bun run test' }],
  [manifest({ test: 'echo "Error: no test specified" && exit 1', lint: 'eslint --fix .' }), 'npm node', {}],
  [{ 'package.json': '{broken', ...empty('sum.test.js') }, 'npm node', { tests: 'node --test' }],
  [{ 'package.json': `\uFEFF${manifest({ test: 'x' })['package.json']}` }, 'npm', { tests: 'npm test' }],
  [empty('node_modules/a/a.test.js'), 'node', {}],
  [
    { 'pyproject.toml': '[tool.ruff]\n', ...empty('tests/test_a.py') },
    'pytest ruff mypy',
    { tests: 'pytest', lint: 'ruff check .' },
  ],
  [
    { 'uv.lock': 'name = "pytest"', ...empty('test_a.py') },
    'uv',
    { tests: 'uv run pytest', setup: 'uv sync --frozen' },
  ],
  [empty('manage.py', 'shop/test_a.py'), 'python3 pytest', { tests: 'python3 manage.py test --noinput' }],
  [empty('manage.py', 'conftest.py'), 'python3 pytest', { tests: 'pytest' }],
  [{ '.venv/bin/python': '#!/bin/sh\n', ...empty('test_a.py', 'mypy.ini') }, 'pytest mypy', {}],
  [empty('go.mod'), 'go', { tests: 'go test ./...', lint: 'go vet ./...', build: 'go build -o /dev/null ./...' }],
  [empty('go.mod'), 'node', {}],
  [empty('Cargo.toml'), 'cargo', { tests: 'cargo test --no-fail-fast', build: 'cargo build' }],
  [empty('pom.xml'), 'mvn', { tests: 'mvn -B test', build: 'mvn -B -q -DskipTests package' }],
  [
    { 'pom.xml': '', mvnw: '#!/bin/sh\n' },
    'mvn',
    { tests: './mvnw -B test', build: './mvnw -B -q -DskipTests package' },
  ],
  [{ Makefile: 'build: app\n' }, 'make', { build: 'make build' }],
  [
    { Makefile: 'build: linux darwin\n', 'Cargo.toml': '' },
    'make cargo',
    { tests: 'cargo test --no-fail-fast', build: 'cargo build' },
  ],
  [{ Makefile: 'lint := 1\nall check: a\r\n\ttrue\n' }, 'make', { tests: 'make check' }],
])('the commands of %j with %s installed are detected', (files, programs, commands) => {
  expect(detect(files, programs)).toEqual(commands);
});

test('the packages that others load in a monorepo are built first, in order', () => {
  const member = (name, dependencies = {}) => JSON.stringify({ name, scripts: { build: 'tsc' }, dependencies });
  const files = {
    ...manifest({}),
    ...empty('pnpm-workspace.yaml', 'pnpm-lock.yaml'),
    'apps/web/package.json': member('web', { lib: 'workspace:*', react: '1' }),
    'apps/docs/package.json': member('docs'),
    'libs/a lib/package.json': member('lib', { util: 'workspace:*' }),
    'libs/util/package.json': member('util'),
  };
  const both = "libs/util && pnpm run build && cd '../a lib' && pnpm run build";
  expect(detect(files, 'pnpm').build).toBe(`cd ${both}`);
  expect(detect(files, 'pnpm', 'apps/web').build).toBe(`cd ../../${both} && cd ../../apps/web && pnpm run build`);
  expect(detect(files, 'pnpm', 'apps/docs').build).toBe('pnpm run build');
  expect(detect({ ...files, ...manifest({ build: 'turbo build' }) }, 'pnpm').build).toBe('pnpm run build');
});

test('the manifest nearest to the folder decides', () => {
  expect(detect({ ...manifest({ test: 'x' }), ...empty('api/go.mod') }, 'npm go', 'api').tests).toBe('go test ./...');
});

test('a test command is told from other commands', () => {
  const suites = [
    'npm t',
    'cd a && pnpm run test:unit',
    'CI=1 npx vitest run',
    'node --test a',
    'python3 -m pytest',
    '.venv/bin/pytest',
    'uv run python3 manage.py test --noinput',
    './manage.py test',
  ];
  const others = ['test -f x', 'npm run lint', 'grep pytest x', 'node cli.js', 'npm install jest', 'make build'];
  expect([...suites, ...others].filter(isTestCommand)).toEqual(suites);
});

test('check scripts are found through package scripts, makefiles and shell scripts; source and tests are not', () => {
  const root = folder({
    ...manifest({ pretest: 'node scripts/lint.mjs', test: 'make unit' }, { bin: { spell: 'spell-check.js' } }),
    Makefile: 'unit: more\n\t@./ci/all.sh\nmore:\n\tcd web && python3 check_links.py\n',
    'ci/all.sh': '#!/bin/sh\nset -e\nbash -c "sh test/run.sh"\nnode test/a.js\nnode sum.test.js\n',
    ...empty('scripts/lint.mjs', 'web/check_links.py', 'test/run.sh', 'test/a.js', 'sum.test.js', 'score.js'),
    ...empty('cli.js', 'src/check.js', 'spell-check.js', 'validate.js', 'check-unused.sh'),
  });
  const checks = [
    'npm test',
    'node cli.js',
    'node src/check.js',
    'node spell-check.js',
    'node validate.js',
    'cat check-unused.sh',
  ];
  expect(checkScripts(new Project(root, root), checks, 'node score.js').sort()).toEqual([
    'ci/all.sh',
    'score.js',
    'scripts/lint.mjs',
    'test/run.sh',
    'web/check_links.py',
  ]);
});

test('rule files are those from the root down to the folder', () => {
  const root = folder(empty('AGENTS.md', '.cursor/rules/a.mdc', 'web/claude.md', 'api/AGENTS.md', 'README.md'));
  expect(ruleFiles(root, join(root, 'web'))).toEqual(['AGENTS.md', '.cursor/rules/a.mdc', 'web/claude.md']);
});

test('a project name is made from any goal', () => {
  expect(['Get the tests green!', '../Café $(x)', '修复测试'].map(projectNameFor)).toEqual([
    'get-tests-green',
    'cafe-x',
    '修复测试',
  ]);
  expect(projectNameFor('🎉')).toMatch(/^goal-[0-9a-f]{6}$/);
});

test('scan counts the files that git does not ignore, by kind and folder', async () => {
  const repo = makeRepo({
    '.gitignore': 'out\n',
    ...empty('src/a/b.js', 'src/c.js', 'test/a.js', 'src/AGENTS.md', 'out/x.js'),
  });
  repo.write(empty('new.py'));
  const inventory = await repo.json('scan', '--depth', '1');
  expect(inventory).toMatchObject({ files: 6, rule_files: ['src/AGENTS.md'], commands: { tests: 'node --test' } });
  expect(inventory.folders).toEqual([
    { path: '.', files: 2, kinds: { config: 1, source: 1 } },
    { path: 'src', files: 3, kinds: { source: 2, docs: 1 } },
    { path: 'test', files: 1, kinds: { tests: 1 } },
  ]);
  expect((await repo.cli('scan')).stdout).toMatch(/^src\/a +1 +1$[\s\S]*^Tests +node --test$/m);
});
