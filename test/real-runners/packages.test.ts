import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../src/system/installation.ts';
import { RegistryOutage } from '../../src/workspace/packages/failures.ts';
import { Packages } from '../../src/workspace/packages/packages.ts';
import { findPackageSets } from '../../src/workspace/packages/sets.ts';
import { drive, makeLoop, steps } from '../support/loop.ts';
import { makeRepo } from '../support/repo.ts';
import { LOCAL_PACKAGES, packed, SHOW_JS, tarballs } from '../workspace/local-packages.ts';
import { filesOf } from '../workspace/support.ts';
import { npmRunner, pythonManagers } from './installed.ts';

/*
 * Each manager goes through the same four steps. A project has the packages `one` and `old`, and its own code as `own`.
 * `show` prints the versions that a program gets. `declare` changes the manifest alone, and `update` is what a person
 * would run after that.
 */

const json = (value) => JSON.stringify(value, null, 2);
const each = (entry) => Object.fromEntries(LOCAL_PACKAGES.map(([name, version]) => entry(name, version)));

function javascript(program, { isMonorepo = false, run = 'node', files = {}, update = 'install', version }) {
  const [app, up] = isMonorepo ? ['apps/app/', '../../'] : ['', './'];
  const own = isMonorepo ? (program === 'pnpm' ? 'workspace:*' : '*') : 'link:./own';
  return {
    programs: () => [join(npmRunner(version?.[0] ?? program, version?.[1]), '.bin', program)],
    files: () => ({
      ...tarballs(),
      '.gitignore': 'node_modules/\n.pnp.*\n.yarn/*\n!.yarn/releases\n',
      ...(isMonorepo && { 'package.json': json({ name: 'top', private: true, workspaces: ['apps/*', 'own'] }) }),
      'own/package.json': json({ name: 'own', version: '1.0.0' }),
      'own/index.js': 'module.exports = 1;',
      [`${app}show.js`]: SHOW_JS,
      ...files,
    }),
    own: 'own/index.js',
    declare: (versions) => ({
      [`${app}package.json`]: json({
        name: 'app',
        version: '1.0.0',
        scripts: { show: 'node show.js' },
        dependencies: {
          own,
          ...Object.fromEntries(versions.map(([name, at]) => [name, `file:${up}local/${name}-${at}.tgz`])),
        },
      }),
    }),
    update: `CI= ${program} ${update}`,
    show: `cd ./${app} && ${run}${run === 'node' ? ' show.js' : ''}`,
  };
}

const wheelName = (name, version) => `local/${name}-${version}-py3-none-any.whl`;
const WHEEL = 'Wheel-Version: 1.0\nGenerator: test\nRoot-Is-Purelib: true\nTag: py3-none-any\n';
const wheel = (name, version) => {
  const info = `${name}-${version}.dist-info`;
  const files = {
    [`${name}/__init__.py`]: `version = ${version}\n`,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`,
    [`${info}/WHEEL`]: WHEEL,
  };
  const record = [...Object.keys(files), `${info}/RECORD`].map((path) => `${path},,\n`).join('');
  return packed(
    { ...files, [`${info}/RECORD`]: record },
    `cd package && ${pythonManagers()}/python3 -m zipfile -c ../packed *`,
  );
};
/** Makes an editable install with nothing from an index. */
const BACKEND = `import os, tomllib, zipfile
def build_editable(folder, *_, **__):
    needs = tomllib.load(open("pyproject.toml", "rb"))["project"].get("dependencies", [])
    with zipfile.ZipFile(folder + "/own-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("own.pth", os.path.abspath("src"))
        wheel.writestr("own-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: own\\nVersion: 1\\n" + "".join(f"Requires-Dist: {each}\\n" for each in needs))
        wheel.writestr("own-1.dist-info/WHEEL", ${JSON.stringify(WHEEL)})
        wheel.writestr("own-1.dist-info/entry_points.txt", "[console_scripts]\\nshow = own:show\\n")
        wheel.writestr("own-1.dist-info/RECORD", "")
    return "own-1-py3-none-any.whl"
`;
const OWN_PY = `import importlib, sys
version = 1
def find(name):
    try: return importlib.import_module(name).version
    except ImportError: return 0
def show(): print(*[f"{name}={find(name)}" for name in sys.argv[1:]])
`;
const PROJECT = '[project]\nname = "own"\nversion = "1"\nrequires-python = ">=3.11"\nscripts = { show = "own:show" }\n';
const BUILD = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n';
const pinned = (versions) => versions.map(([name, version]) => `${name}==${version}`);

const python = (row) => ({
  programs: () => ['python3', 'uv', 'poetry'].map((name) => join(pythonManagers(), name)),
  files: () => ({
    ...each((name, version) => [wheelName(name, version), wheel(name, version)]),
    '.gitignore': '.venv/\n__pycache__/\n',
    'backend.py': BACKEND,
    'src/own/__init__.py': OWN_PY,
  }),
  own: 'src/own/__init__.py',
  ...row,
});
const pip = (venv, row) =>
  python({
    declare: (versions) => ({
      'pyproject.toml': `${PROJECT}${BUILD}`,
      'requirements.txt': `--no-index\n--find-links local\n${pinned(versions).join('\n')}\n`,
    }),
    first: `python3 -m venv ${venv} && ${venv}/bin/pip install -r requirements.txt -e .`,
    isLocked: false,
    ...row,
  });
const poetry = (env) =>
  python({
    env: () => ({ POETRY_KEYRING_ENABLED: 'false', ...env }),
    declare: (versions) => ({
      'pyproject.toml': `${PROJECT}[tool.poetry.dependencies]\n${versions.map(([name, version]) => `${name} = { path = "${wheelName(name, version)}" }\n`).join('')}`,
    }),
    update: 'poetry lock && poetry install',
    show: 'poetry run show',
  });
const activated = (venv) => (repo) => ({
  VIRTUAL_ENV: repo.path(venv),
  PATH: `${repo.path(venv)}/bin:${repo.env.PATH}`,
});

const gem = (name, version) =>
  packed(
    {
      [`lib/${name}.rb`]: `$${name} = ${version}`,
      spec: `Gem::Specification.new("${name}", "${version}") { |s| s.summary = s.author = "x"; s.files = ["lib/${name}.rb"] }`,
    },
    'cd package && gem build spec -o ../packed',
  );

const MANAGERS = {
  'pnpm, in a monorepo': javascript('pnpm', {
    isMonorepo: true,
    run: 'pnpm --silent run show',
    update: 'install --no-frozen-lockfile',
    files: { 'pnpm-workspace.yaml': 'packages: [apps/*, own]\n' },
  }),
  'classic yarn, in a monorepo': javascript('yarn', { isMonorepo: true }),
  "yarn with Plug'n'Play": javascript('yarn', {
    version: ['@yarnpkg/cli-dist', '4.19.0'],
    run: 'yarn run show',
    update: 'install --no-immutable',
    files: { '.yarnrc.yml': 'enableTelemetry: false\n' },
  }),
  bun: javascript('bun', { isMonorepo: true }),
  uv: python({
    env: () => ({ UV_OFFLINE: '1' }),
    declare: (versions) => ({
      'pyproject.toml': `${PROJECT}optional-dependencies = { test = ${JSON.stringify(pinned(versions))} }\n${BUILD}[tool.uv]\nno-index = true\nfind-links = ["local"]\n`,
    }),
    update: 'uv sync --extra test',
    show: 'uv run show',
  }),
  'poetry, with a venv in the project': poetry({ POETRY_VIRTUALENVS_IN_PROJECT: 'true' }),
  'poetry, with a venv in its cache': poetry({}),
  'pip, with a venv that commands name': pip('.venv', {
    update: '.venv/bin/pip install -r requirements.txt',
    show: '.venv/bin/show',
  }),
  'pip, with an active venv outside the project': pip('../venv', {
    env: activated('../venv'),
    update: 'pip install -r requirements.txt',
    show: 'show',
    mayBeAbsent: false,
  }),
  bundler: {
    programs: () => [],
    files: () => ({
      ...each((name, version) => [`vendor/cache/${name}-${version}.gem`, gem(name, version)]),
      '.gitignore': 'vendor/bundle/\n',
      '.bundle/config': 'BUNDLE_PATH: "vendor/bundle"\nBUNDLE_NO_PRUNE: "true"\n',
      'own.rb': '$own = 1',
      'show.rb': `$: << "."; puts ARGV.map { |name| "#{name}=#{begin; require name; eval "$#{name}"; rescue LoadError; 0; end}" }.join(" ")`,
    }),
    own: 'own.rb',
    declare: (versions) => ({
      Gemfile: `source "http://127.0.0.1:1"\n${versions.map(([name, version]) => `gem "${name}", "${version}"\n`).join('')}`,
    }),
    update: 'bundle install --local',
    show: 'bundle exec ruby show.rb',
  },
  composer: {
    programs: () => [],
    env: () => ({ COMPOSER_ALLOW_SUPERUSER: '1' }),
    files: () => ({
      ...each((name, version) => [`local/${name}-${version}/code.php`, `<?php const ${name} = ${version};`]),
      ...each((name, version) => [
        `local/${name}-${version}/composer.json`,
        json({ name: `a/${name}`, version: `${version}.0.0`, autoload: { files: ['code.php'] } }),
      ]),
      '.gitignore': 'vendor/\n',
      'own.php': '<?php const own = 1;',
      'show.php': `<?php require 'vendor/autoload.php';
echo implode(' ', array_map(fn($name) => "$name=" . (defined($name) ? constant($name) : 0), array_slice($argv, 1))), "\\n";`,
    }),
    own: 'own.php',
    declare: (versions) => ({
      'composer.json': json({
        repositories: [{ type: 'path', url: 'local/*', options: { symlink: false } }, { 'packagist.org': false }],
        require: Object.fromEntries(versions.map(([name, version]) => [`a/${name}`, `${version}.0.0`])),
        autoload: { files: ['own.php'] },
      }),
    }),
    update: 'composer update -n --no-audit',
    show: 'php show.php',
  },
};

/** A project as the person has installed it. Each check notes in `seen` what it gets, and fails with `one` at 2. */
async function installedProject(row) {
  const repo = makeRepo({ ...row.files(), ...row.declare(Object.entries({ one: 1, old: 1 })) });
  for (const program of row.programs()) symlinkSync(program, join(repo.bin, basename(program)));
  Object.assign(repo.env, row.env?.(repo));
  const sh = (script) => promisify(execFile)('sh', ['-ec', script], { cwd: repo.dir, env: repo.env });
  await sh(`${row.first ?? row.update}; git add -A; git commit -qm Install --allow-empty`);
  const show = `(${row.show} own one two old)`;
  const verify = `${show} | tee -a ${repo.outside}/seen | grep one=1`;
  const flags = ['--dod', 'test -f done', '--verify', verify, '--discovery', 'none'];
  expect((await repo.cli('scaffold', '--project', 'x', '--goal', 'Finish', ...flags)).code).toBe(0);
  const lines = (name) => readFileSync(join(repo.outside, name), 'utf8').trim().split('\n');
  return { ...drive(repo), sh, show, lines };
}

const rows = Object.entries(MANAGERS);

test.each(rows)('packages follow the commit with %s', async (_, row) => {
  const loop = await installedProject(row);
  const declare = (versions) =>
    Object.entries(row.declare(Object.entries(versions)))
      .map(([path, text]) => `cat > ${path} <<'END'\n${text.trim()}\nEND`)
      .join('\n');
  const change = (versions) => `${declare(versions)}\n${row.update} >&2`;
  const look = `${loop.show} >> "$OUT/agents"`;
  const persons = async () => [filesOf(loop.dir), (await loop.sh(loop.show)).stdout];
  await loop.sh(loop.show);
  const before = await persons();
  loop.set('repairs: 0');

  const { code, output } = await loop.run(
    steps(
      `sed -i '/version\\|exports\\|own/s/= 1/= 7/' ${row.own}; ${look}`,
      `${change({ one: 2, old: 1 })}; ${look}`,
      `${look}; ${declare({ one: 1, old: 1, two: 1 })}`,
      `${change({ one: 1, two: 1 })}; touch done`,
    ),
    '--max-cycles',
    '4',
  );

  expect(code, output).toBe(0);
  const cycles = await loop.cycles();
  const isLocked = row.isLocked ?? true;
  expect(cycles.map(({ outcome }) => outcome)).toEqual(['kept', 'rejected', isLocked ? 'rejected' : 'kept', 'kept']);
  if (isLocked) expect(JSON.stringify(cycles[2])).toContain('ready: no check could run on this step. The install with');
  expect(loop.lines('agents')).toEqual([
    'own=7 one=1 two=0 old=1',
    'own=7 one=2 two=0 old=1',
    'own=7 one=1 two=0 old=1',
  ]);
  expect(loop.lines('seen').at(-1)).toBe('own=7 one=1 two=1 old=0');
  expect(await persons()).toEqual(before);
});

test.each(rows.filter(([, row]) => row.mayBeAbsent ?? true))(
  'a checkout with no install works with %s',
  async (_, row) => {
    const loop = await installedProject(row);
    await loop.sh('git clean -qfdx -e .goal-loop; rm -rf "$HOME/.cache/pypoetry/virtualenvs"');
    const before = filesOf(loop.dir);
    const { code, output } = await loop.run('touch done', '--max-cycles', '1');
    expect(code, output).toBe(0);
    expect(new Set(loop.lines('seen')), output).toEqual(new Set(['own=1 one=1 two=0 old=1']));
    expect(loop.git('diff', '--name-only', 'main', 'goal-loop/x')).toBe('done');
    expect(filesOf(loop.dir)).toEqual(before);
  },
);

test('pnpm does not take the copy for a stale install', async () => {
  const row = MANAGERS['pnpm, in a monorepo'];
  const top = json({ name: 'top', private: true, scripts: { prepare: 'echo ran >> "$HOME/installs"' } });
  const files = () => ({ ...row.files(), 'package.json': top, '.pnpmfile.cjs': 'module.exports = {};' });
  const loop = await installedProject({ ...row, files });
  const before = loop.read('../home/installs');
  expect([(await loop.run('touch done')).code, loop.read('../home/installs')]).toEqual([0, before]);
});

test('a Python that is no venv is seen, and gets nothing of a step', async () => {
  const first = 'python3 -m pip install --user -r requirements.txt -e .';
  const loop = await installedProject(pip('', { first, show: '~/.local/bin/show' }));
  const before = filesOf(join(loop.home, '.local/lib'));
  const script = `echo two >> requirements.txt; pip install -r requirements.txt >&2; sed -i 's/= 1/= 7/' src/own/*.py`;
  const { code, output } = await loop.run(`${script}; touch done`, '--max-cycles', '1');
  expect(code, output).toBe(0);
  expect(loop.lines('seen').at(-1)).toBe('own=7 one=1 two=1 old=1');
  expect(filesOf(join(loop.home, '.local/lib'))).toEqual(before);
});

/** A server on loopback that gives every request this status. With none, a port that is closed. */
async function registry(status) {
  const server = createServer((_, response) => response.writeHead(status).end()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  if (status) onTestFinished(() => void server.close());
  else await once(server.close(), 'close');
  return url;
}

const NEEDS_ONE = json({ name: 'app', dependencies: { one: '1.0.0' } });
const fromNpm = (program, more = {}) => ({
  programs: () => [join(npmRunner(program), '.bin', program)],
  files: (url) => ({
    'package.json': NEEDS_ONE,
    '.npmrc': `registry=${url}\nfetch-retries=0\n`,
    ...more,
  }),
});
const fromIndex = (files) => ({ programs: python({}).programs, files });
const REGISTRIES = {
  pnpm: fromNpm('pnpm', { 'pnpm-workspace.yaml': 'packages: []\nfetchRetries: 0\nupdateNotifier: false\n' }),
  bun: fromNpm('bun', { 'bunfig.toml': '' }),
  pip: fromIndex((url) => ({ 'requirements.txt': `--index-url ${url}\none\n` })),
  uv: fromIndex((url) => ({
    'pyproject.toml': `${PROJECT}dependencies = ["one"]\n[tool.uv]\nindex-url = "${url}"\n`,
  })),
  go: {
    programs: () => [findProgram('go')],
    env: (url) => ({ GOPROXY: url }),
    files: () => ({
      'go.mod': 'module app\ngo 1.19\nrequire example.com/one v1.0.0\n',
      'go.sum': ['', '/go.mod'].map((part) => `example.com/one v1.0.0${part} h1:${'A'.repeat(43)}=\n`).join(''),
      'app.go': 'package app\nimport _ "example.com/one"\n',
    }),
    leavesItToChecks: true,
  },
  cargo: {
    programs: () => [findProgram('cargo')],
    files: (url) => ({
      'Cargo.toml': '[package]\nname = "app"\nversion = "0.1.0"\n[dependencies]\none = "1"\n',
      'src/lib.rs': '',
      '.cargo/config.toml': `[source.crates-io]\nreplace-with = "own"\n[source.own]\nregistry = "sparse+${url}/"\n[net]\nretry = 0\n`,
    }),
  },
};

test.each(Object.entries(REGISTRIES))('%s tells a registry that is down from a missing package', async (_, row) => {
  const install = async (status) => {
    const url = await registry(status);
    const moreEnv = {
      ...row.env?.(url),
      PIP_RETRIES: '0',
      UV_HTTP_RETRIES: '0',
      RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
    };
    const { dir: root, env, bin } = makeRepo(row.files(url), { moreEnv });
    for (const program of row.programs()) symlinkSync(program, join(bin, basename(program)));
    const context = { root, cwd: root, env, timeoutMs: 0 };
    const sets = await findPackageSets(root);
    const packages = new Packages(root, { sets: {} }, undefined, () => {});
    await packages.copyPersons(sets, '.', context);
    return packages.install(sets[0], '.', context);
  };
  await expect(install(undefined)).rejects.toThrow(RegistryOutage);
  await expect(install(503)).rejects.toThrow(RegistryOutage);
  expect(await install(404)).toEqual(
    row.leavesItToChecks ? undefined : expect.stringMatching(/^The install with .* failed/),
  );
});

test('a registry that the sandbox blocks ends the run, and names the setting', async () => {
  const url = (await registry(404)).replace('127.0.0.1', 'localhost');
  const files = { 'package.json': '{}', '.npmrc': `registry=${url}\nfetch-retries=0\nnoproxy=none\n` };
  const loop = await makeLoop(files, ['--dod', 'test -f done', '--sandbox']);
  const { code, output } = await loop.cli('run', '--agent-cmd', `echo '${NEEDS_ONE}' > package.json`);
  expect(code, output).toBe(5);
  expect(output).toMatch(/The install with `npm` failed.*sandbox\.network/s);
});
