import { readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { relocateInstall, turnPaths } from '../../src/workspace/copy/relocate.ts';
import { blocksBehind, outageIn } from '../../src/workspace/packages/failures.ts';
import { managersOf } from '../../src/workspace/packages/install.ts';
import { droppedPackages, pythonNeeds } from '../../src/workspace/packages/requirements.ts';
import { findPackageSets } from '../../src/workspace/packages/sets.ts';
import { packagesIn, removeDropped, sitePackagesOf } from '../../src/workspace/packages/venv.ts';
import { scratch, writeFiles } from '../support/repo.ts';

async function setsOf(tracked, untracked = {}) {
  const root = scratch();
  writeFiles(root, { ...tracked, ...untracked });
  return { root, sets: await findPackageSets(root, Object.keys(tracked)) };
}
const NEEDS_A = '{ "dependencies": { "a": "1" } }';

test('a manifest belongs to the nearest lock file, or else to the topmost manifest', async () => {
  const files = ['web/pnpm-lock.yaml', 'web/a/package.json', 'web/b/package.json', 'web/b/yarn.lock'];
  const python = ['a/requirements.txt', 'requirements/dev.txt'];
  const { sets } = await setsOf(Object.fromEntries([...files, ...python].map((path) => [path, NEEDS_A])));
  expect(sets.map(({ key, parts }) => [key, Object.keys(parts)])).toEqual([
    ['JavaScript web', ['web/a/package.json', 'web/pnpm-lock.yaml']],
    ['JavaScript web/b', ['web/b/package.json', 'web/b/yarn.lock']],
    ['Python .', python],
  ]);
});

test.each([
  ['package.json', NEEDS_A, '\uFEFF{"scripts":{"b":"c"},\r\n"dependencies":{"a":"1"}}', NEEDS_A.replace('1', '2')],
  ['pyproject.toml', '[project]\ndependencies=["a"]', '[project]\ndependencies=["a"]\n[tool.ruff]', '[project]'],
  ['setup.cfg', '[options]\na=1\n', '[options]\na=1\n[flake8]\nb=1\n', '[options]\na=2\n'],
  ['dev-requirements.txt', 'a\n', '\uFEFFa\r\n', 'b\n'],
])('only a change to the dependencies in %s counts', async (name, ...texts) => {
  const [first, same, other] = await Promise.all(
    texts.map(async (text) => (await setsOf({ [name]: text })).sets[0].fingerprint),
  );
  expect(same).toBe(first);
  expect(other).not.toBe(first);
});

test.each([
  ['npm', {}, {}],
  ['pnpm', {}, { 'pnpm-lock.yaml': '' }],
  ['yarn', { 'package.json': '{ "packageManager": "yarn@4.0.0" }' }, {}],
  ['pnpm', { 'pnpm-lock.yaml': '' }, { 'node_modules/.package-lock.json': '' }],
  ['npm', { 'yarn.lock': '', 'package-lock.json': '' }, { 'node_modules/.package-lock.json': '' }],
  ['yarn', { 'yarn.lock': '', 'package-lock.json': '' }, { 'node_modules/.yarn-integrity': '' }],
])('%s installs a project with %j, and beside it %j', async (program, tracked, untracked) => {
  const { root, sets } = await setsOf({ 'package.json': NEEDS_A, ...tracked }, untracked);
  expect(managersOf(sets[0], root)[0].program).toBe(program);
});

const NO_HOSTS = { now: '', earlier: '' };
const URL = 'http://127.0.0.1:1';

test.each([
  'npm error code E503',
  'error: ConnectionRefused downloading package manifest one',
  `error: GET ${URL}/one - 503`,
  'ResponseError: Request failed "503 Service Unavailable"',
  '➤ YN0001: │ RequestError: connect ECONNREFUSED 127.0.0.1:1',
  `Could not fetch URL ${URL}/one/: Max retries exceeded (Caused by ResponseError('too many 503 error responses'))`,
  `  cause: error sending request for url (${URL}/one/)`,
  `503 Server Error: Service Unavailable for url: ${URL}/one/`,
  `failed to get successful HTTP response from \`${URL}/config.json\` (127.0.0.1), got 503`,
  `go: example.com/one@v1.0.0: Get "${URL}/example.com/one/@v/v1.0.0.mod": dial tcp: connect: connection refused`,
  `transfer failed for ${URL}/one-2.6.pom, status: 503 Service Unavailable -> [Help 1]`,
])('an outage: %s', (line) => expect(outageIn(`Installing\n${line}\nFailed`, NO_HOSTS)).toBe(line));

test.each([
  `error: GET ${URL}/one - 404`,
  `error Couldn't find package "one" on the "npm" registry.`,
  `Could not fetch URL ${URL}/one/: 404 Client Error: Not Found for url: ${URL}/one/ - skipping`,
  'Could not resolve dependencies for project a:a:jar:1: Could not find artifact a:one:jar:503',
  `go: example.com/one@v1.0.0: reading ${URL}/example.com/one/@v/v1.0.0.mod: 404 Not Found`,
])('no outage: %s', (line) => expect(outageIn(line, NO_HOSTS)).toBeUndefined());

test('a host without an address is the fault of the step that brought it in', () => {
  const [output, now] = ['getaddrinfo ENOTFOUND made.up', '{ "a": "https://made.up/a.tgz" }'];
  expect(outageIn(output, { now, earlier: '{}' })).toBeUndefined();
  expect(outageIn(output, { now, earlier: now })).toBe(output);
});

test('a blocked write explains only a failure to write', () => {
  const blocked = ['The sandbox blocked a write to /a.'];
  expect(blocksBehind('The lock file is stale', blocked)).toEqual([]);
  expect(blocksBehind('EROFS: read-only file system', blocked)).toEqual(blocked);
});

const pythonSet = (extras, lists = {}) => ({
  dir: '.',
  parts: { 'pyproject.toml': `[project]\ndependencies = ["a"]\n[project.optional-dependencies]\n${extras}`, ...lists },
});
const HAS_PIP = { isPackage: true, hasPip: true };

test("of Python's extras and lists, those are installed that the person has, and the new ones", () => {
  const lists = {
    'requirements-prod.txt': 'gunicorn',
    'requirements/ci.txt': 'Py_Test>=8 # why\nwin; os_name == "nt"',
  };
  const earlier = pythonSet('mine = ["b", "gone"]\ngpu = ["torch"]', lists);
  const now = pythonSet('mine = ["b", "c"]\ngpu = ["torch", "d"]\nfresh = ["e"]\ndocs = ["f"]', lists);
  const persons = { set: earlier, installed: new Set(['a', 'b', 'gone', 'py-test']), editable: ['.'] };
  expect(pythonNeeds(now, persons, HAS_PIP)).toMatchObject({
    extras: ['mine', 'fresh'],
    pipInstalls: [
      ['-r', 'requirements/ci.txt'],
      ['a', 'b', 'c', 'e', '-e', '.'],
    ],
  });
  expect(droppedPackages(earlier, now)).toEqual(['gone']);
});

test('with no venv to go by, what the tests need is installed', () => {
  const set = pythonSet('test = ["b"]\ngpu = ["torch"]', { 'requirements-dev.txt': 'c', 'docs/requirements.txt': 'd' });
  expect(pythonNeeds(set, undefined, HAS_PIP).pipInstalls).toEqual([
    ['-r', 'requirements-dev.txt'],
    ['a', 'b', '-e', '.'],
  ]);
});

test('a dropped Python package goes with what only it requires', () => {
  const venv = scratch();
  const required = { dropped: ['only', 'shared'], only: [], shared: [], tool: ['shared'] };
  for (const [name, names] of Object.entries(required))
    writeFiles(join(venv, 'lib/python3/site-packages'), {
      [`${name}/a.py`]: '',
      [`${name}-1.dist-info/METADATA`]: names.map((each) => `Requires-Dist: ${each}>=1\n`).join(''),
      [`${name}-1.dist-info/RECORD`]: `${name}/a.py,sha256=a,0\r\n`,
    });
  removeDropped(venv, ['dropped'], []);
  expect([...packagesIn(sitePackagesOf(venv)).keys()]).toEqual(['shared', 'tool']);
  expect(() => readFileSync(join(venv, 'lib/python3/site-packages/only'))).toThrow('ENOENT');
});

test('a venv is relocated, also where it was made in another copy of the project', async () => {
  const copy = join(scratch(), 'bin/.venv');
  const files = (project, venv) => ({
    'bin/activate': `export VIRTUAL_ENV="${venv}"\n`,
    'bin/pip': `#!${venv}/bin/python\n`,
    'lib/own.pth': `${project}/src\n`,
    'lib/direct_url.json': `{"url": "file://${encodeURI(project)}"}`,
    'lib/code.py': 'route = "/my app/index"\n',
  });
  writeFiles(copy, files('/my app', '/my app/.venv'));
  symlinkSync('/moved/data', join(copy, 'data'));
  await relocateInstall('/moved/.venv', copy, [['/moved', '/work space']]);
  for (const [path, text] of Object.entries(files('/work space', copy)))
    expect(readFileSync(join(copy, path), 'utf8')).toBe(text);
  expect(readlinkSync(join(copy, 'data'))).toBe('/work space/data');
});

test('a path is turned once, also where its copy lies in a moved folder', () => {
  const moves = [
    ['/home/venv', '/home/state/venv'],
    ['/home', '/home/state/home'],
  ];
  expect(turnPaths('/home/venv/bin:/home/a:./home', moves)).toBe('/home/state/venv/bin:/home/state/home/a:./home');
});
