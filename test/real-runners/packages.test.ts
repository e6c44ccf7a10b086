import { execFile } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { drive, steps } from '../support/loop.ts';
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
  for (const program of row.programs()) symlinkSync(program, join(repo.bin, program.split('/').at(-1)));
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
    expect(new Set(loop.lines('seen'))).toEqual(new Set(['own=1 one=1 two=0 old=1']));
    expect(loop.git('diff', '--name-only', 'main', 'goal-loop/x')).toBe('done');
    expect(filesOf(loop.dir)).toEqual(before);
  },
);
