import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { drive, steps } from '../support/loop.ts';
import { makeRepo, until, writeFiles } from '../support/repo.ts';
import { SHOW_JS, tarball, tarballs } from './local-packages.ts';
import { filesOf } from './support.ts';

const ONE = { one: 'file:local/one-1.tgz' };
const TWO = { two: 'file:local/two-1.tgz' };
/** Each install adds a line to `installs`, and tries to leave traces in the project. */
const manifest = (dependencies, more = {}) =>
  JSON.stringify({
    name: 'app',
    scripts: { postinstall: 'echo "$PWD" >> "$HOME/../installs"; echo traced > traced.txt; : > made.txt' },
    dependencies,
    ...more,
  });
const declare = (...args) => `cat > package.json <<'END'\n${manifest(...args)}\nEND`;
const INSTALL = 'npm install --ignore-scripts >&2';

/** Each check notes in `seen` which packages it gets, and fails with `one` at 2. */
async function npmLoop({ install = INSTALL, files = {} } = {}) {
  const repo = makeRepo(
    {
      ...tarballs(),
      '.gitignore': 'node_modules/\n',
      'package.json': manifest({ ...ONE, old: 'file:local/old-1.tgz' }),
      'show.js': SHOW_JS,
      'traced.txt': '',
      ...files,
    },
    { moreEnv: { npm_config_fetch_retries: '0', npm_config_audit: 'false' } },
  );
  const script = `${install}; git add -A; git commit -qm Install --allow-empty`;
  execFileSync('sh', ['-ec', script], { cwd: repo.dir, env: repo.env, stdio: 'pipe' });
  const verify = 'node show.js one two old | tee -a "$HOME/../seen" | grep one=1';
  const flags = ['--dod', 'test -f done', '--verify', verify, '--protect', 'locked', '--discovery', 'none'];
  expect((await repo.cli('scaffold', '--project', 'x', '--goal', 'Finish', ...flags)).code).toBe(0);
  const loop = drive(repo);
  loop.set('repairs: 0');
  const lines = (name) => {
    const file = join(repo.outside, name);
    return existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : [];
  };
  return {
    ...loop,
    lines,
    outcomes: async () => (await loop.cycles()).map(({ outcome }) => outcome),
    changed: () => loop.git('diff', '--name-only', 'main', 'goal-loop/x').split('\n'),
  };
}

test('nothing is installed for a step that changes no dependency, or that breaks an earlier rule', async () => {
  const loop = await npmLoop();
  const { code, output } = await loop.run(
    steps(
      `${declare({ ...ONE, ...TWO })}\ntouch locked`,
      `${declare({ ...ONE, ...TWO })}\ntouch yarn.lock`,
      `${declare({ ...ONE, old: 'file:local/old-1.tgz' }, { description: 'New' })}\ntouch done`,
    ),
  );
  expect(code, output).toBe(0);
  expect(await loop.outcomes()).toEqual(['rejected', 'rejected', 'kept']);
  expect(output).toContain("this project's lock file is package-lock.json");
  expect(loop.lines('installs')).toEqual([]);
});

test('a part of the project that the person has not installed, and that no command uses, stays so', async () => {
  const loop = await npmLoop({ files: { '.gitignore': 'node_modules/\n.venv/\n' } });
  rmSync(loop.path('node_modules'), { recursive: true });
  loop.write({ '.venv/pyvenv.cfg': '' });
  expect([(await loop.run('touch done')).code, loop.lines('installs')]).toEqual([0, []]);
});

test('an undone upgrade and a removed package are gone, and a stale lock file goes back', async () => {
  const loop = await npmLoop();
  const before = filesOf(loop.dir);
  const { code, output } = await loop.run(
    steps(
      `${declare({ one: 'file:local/one-2.tgz' })}\n${INSTALL}`,
      `node show.js one old > "$OUT/agents"\n${declare({ ...ONE, ...TWO })}`,
      `${declare({ ...ONE, ...TWO })}\n${INSTALL}`,
      'touch done',
    ),
  );
  expect(code, output).toBe(0);
  expect(await loop.outcomes()).toEqual(['rejected', 'rejected', 'kept', 'kept']);
  expect(loop.lines('agents')).toEqual(['one=1 old=1']);
  expect(loop.brief(3)).toContain('The install with `npm` failed');
  expect(loop.lines('seen').at(-1)).toBe('one=1 two=1 old=0');
  expect(loop.lines('installs')).not.toEqual([]);
  expect(loop.changed()).toEqual(['done', 'package-lock.json', 'package.json']);
  expect(filesOf(loop.dir)).toEqual(before);
});

test.each([
  ['no install and no lock file', { install: ':' }],
  ['a lock file that git ignores', { files: { '.gitignore': 'node_modules/\npackage-lock.json\n' } }],
])('a step adds a package to a checkout with %s', async (_, options) => {
  const loop = await npmLoop(options);
  const { code, output } = await loop.run(steps(declare({ ...ONE, ...TWO }), 'touch done'));
  expect(code, output).toBe(0);
  expect(loop.lines('seen').at(-1)).toBe('one=1 two=1 old=0');
  expect(loop.changed()).toEqual(['done', 'package.json']);
});

test('a package that the person has pulled and not installed is there', async () => {
  const loop = await npmLoop();
  rmSync(loop.path('node_modules/one'), { recursive: true });
  const { code, output } = await loop.run('touch done');
  expect(code, output).toBe(0);
  expect(loop.lines('seen')[0]).toBe('one=1 two=0 old=1');
});

test('`setup` runs again whenever the packages are made anew', async () => {
  const loop = await npmLoop();
  loop.set(`setup: mkdir -p node_modules/two && echo 'module.exports = 9' > node_modules/two/index.js`);
  const { code, output } = await loop.run(steps(declare({ ...ONE, ...TWO }), 'touch done'));
  expect(code, output).toBe(0);
  expect(new Set(loop.lines('seen'))).toEqual(new Set(['one=1 two=9 old=1']));
});

/** Has the package `two`. Its port is closed until it is given a status to answer with. */
async function registry() {
  const packed = tarball('two', 1);
  const state = { status: 503, hits: 0, url: '' };
  const server = createServer(({ url }, response) => {
    state.hits++;
    const two = { name: 'two', version: '1.0.0', dist: { tarball: `${state.url}/two.tgz` } };
    const body = { '/two': JSON.stringify({ name: 'two', versions: { '1.0.0': two } }), '/two.tgz': packed }[url];
    response.writeHead(state.status === 200 && !body ? 404 : state.status).end(state.status === 200 ? body : '');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  state.url = `http://127.0.0.1:${port}`;
  await once(server.close(), 'close');
  onTestFinished(() => void server.close());
  return Object.assign(state, { open: () => once(server.listen(port, '127.0.0.1'), 'listening') });
}

test('a registry that is down blames no step, and a package that it lacks does', async () => {
  const served = await registry();
  const loop = await npmLoop({ install: `${INSTALL} --no-package-lock` });
  writeFiles(loop.home, { '.npmrc': `registry=${served.url}\n` });
  const script = steps(declare({ ...ONE, two: '1.0.0' }), declare({ ...ONE, nowhere: '1.0.0' }), 'touch done');
  const { seen, result } = loop.start(['run', ...loop.agent(script)]);
  await until(() => seen.output.includes('cannot reach its registry'));
  await served.open();
  await until(() => served.hits > 0);
  served.status = 200;
  const { code, output } = await result;
  expect(code, output).toBe(0);
  expect(await loop.outcomes()).toEqual(['kept', 'rejected', 'kept']);
  expect(loop.calls()).toBe(3);
  expect(loop.brief(3)).toContain('404');
});
