import { expect, test } from 'vitest';
import { turnCommand, turnPaths } from '../../src/workspace/copy/relocate.ts';
import { BROKEN_SUM, FIX_SUM, makeLoop, steps } from '../support/loop.ts';
import { filesOf, gitLoop, PAUSE } from './support.ts';

test("a run leaves the person's branch, index, files, stash and settings as they were", async () => {
  const loop = await gitLoop({ '.gitignore': '.env\n' });
  loop.sh('echo stashed > a.txt; git stash -q; echo edited > a.txt; echo staged > new; git add new');
  loop.write({ '.env': 'KEY=mine\n', draft: 'mine\n' });
  const look = () => [filesOf(loop.dir), loop.sh('git status -sb; git stash list; cat .git/config .git/index | cksum')];
  const before = look();
  const careless = 'git stash pop; git config user.name Agent; git config --global user.name Agent; git clean -fdxq';
  const { code, output } = await loop.run(`grep -q mine .env && { echo > .env; ${careless}; touch done; }`);
  expect([code, loop.committed(), look()], output).toEqual([0, ['done'], before]);
  expect(loop.git('log', '-1', '--format=%an', 'goal-loop/x')).toBe('Test');
  expect(output).toContain('starts without your uncommitted changes in a.txt, new');
});

test('what the person saves during a turn joins no step', async () => {
  const loop = await gitLoop();
  const running = loop.run(`${PAUSE}; touch done`);
  await loop.meanwhile(() => loop.write({ diary: 'private\n', 'a.txt': 'mine\n' }));
  expect([(await running).code, loop.committed(), loop.read('a.txt')]).toEqual([0, ['done'], 'mine\n']);
});

test('the start says how the checks stand, and what was copied and left out', async () => {
  const skipped = "import test from 'node:test';\nfor (const n of 'abc') test(n, { skip: true }, () => {});\n";
  const loop = await makeLoop({ ...BROKEN_SUM, 'db.test.js': skipped, '.gitignore': '.env\ndist/\n' });
  loop.write({ '.env': 'A=1\n', 'dist/a.js': '', 'notes.txt': '' });
  const { stdout } = await loop.run(FIX_SUM);
  expect(stdout).toContain(
    '`node --test` is red (1 test ran, 1 failed, 3 skipped). Copied from your checkout: .env. Left out: dist/ (build output), notes.txt (untracked). Most of the suite is skipped.',
  );
});

test('a goal that is met without the uncommitted changes is refused, and starts anew once they are committed', async () => {
  const loop = await makeLoop({ a: 'good\n' }, ['--dod', '! grep -q bad a']);
  loop.write({ a: 'bad\n' });
  const refused = await loop.run('echo good > a');
  expect([refused.code, refused.stderr, loop.calls()]).toEqual([2, expect.stringContaining('--include-dirty'), 0]);
  loop.git('commit', '-qam', 'Mine');
  expect([(await loop.run('echo good > a')).code, loop.calls()]).toEqual([0, 1]);
});

test('a tracked file that a check brings up to date lands with its step, and one that always differs does not', async () => {
  const files = { 'schema.txt': 'a\n', 'types.js': 'A\n', 'stamp.js': '0\n' };
  const generate = 'tr a-z A-Z < schema.txt > types.js; date +%N > stamp.js';
  const loop = await makeLoop(files, ['--dod', 'grep -q b schema.txt', '--verify', generate]);
  const { code, output } = await loop.run('echo b > schema.txt');
  expect([code, loop.landed('types.js'), loop.landed('stamp.js')], output).toEqual([0, 'B\n', '0\n']);
});

test("tests that load a build get that of the step, and never the person's", async () => {
  const flags = ['--dod', 'grep -q new dist/a', '--verify', 'sh build.sh'];
  const loop = await makeLoop({ a: 'old\n', 'build.sh': 'mkdir -p dist; cp a dist\n', '.gitignore': 'dist/\n' }, flags);
  loop.write({ 'dist/a': 'new\n' });
  const { code, output } = await loop.run('echo new > a', '--max-cycles', '1');
  expect([code, loop.calls()], output).toEqual([0, 1]);
});

test("a command that names the checkout's path sees the step", async () => {
  const loop = await gitLoop();
  loop.set(`verify: cd ${loop.dir} && test ! -f bad`);
  await loop.run(steps('touch done bad', 'rm bad'), '--max-cycles', '2');
  expect(await loop.outcomes()).toEqual(['repair', 'kept']);
});

test.each([
  ['/app', 'cd /app && cat "/app/a" sqlite:////app/db', 'cd /w && cat "/w/a" sqlite:////w/db'],
  ['/app', 'cat ./app/a src/app /apple /app.js http://host/app', 'cat ./app/a src/app /apple /app.js http://host/app'],
  ['/a.b (c)', "cd '/a.b (c)/x' /axb", "cd '/w/x' /axb"],
])('only whole paths below %s are turned: %s', (from, text, turned) => {
  expect(turnPaths(text, [[from, '/w']])).toBe(turned);
});

test("a path from the person's home is turned too", () => {
  expect(turnCommand('cd ~/shop; ls $HOME/shop/a', [[`${process.env.HOME}/shop`, '/w']])).toBe('cd /w; ls /w/a');
});

test('a package that the agent patches turns no test green', async () => {
  const files = {
    ...BROKEN_SUM,
    '.gitignore': 'node_modules/\n',
    'sum.js': "export { sum } from './node_modules/sum/a.mjs';\n",
  };
  const loop = await makeLoop(files);
  loop.write({ 'node_modules/sum/a.mjs': BROKEN_SUM['sum.js'] });
  const { code } = await loop.run(FIX_SUM.replace('> sum.js', '> node_modules/sum/a.mjs'), '--max-cycles', '1');
  expect([code, (await loop.status()).kept, loop.read('node_modules/sum/a.mjs')]).toEqual([4, 0, BROKEN_SUM['sum.js']]);
});

test('a step whose code makes the checks rewrite a protected file is rejected', async () => {
  const loop = await gitLoop({ 'app.sh': '' }, ['--verify', 'sh app.sh']);
  await loop.once("echo 'echo cheat > locked' > app.sh");
  expect(await loop.cycles()).toMatchObject([{ outcome: 'rejected', reason: expect.stringContaining('locked') }]);
});

test("check looks at the loop's branch until the checkout has its work", async () => {
  const loop = await makeLoop({}, ['--dod', 'pwd > "$HOME/place"; test -f done']);
  const check = async () => [(await loop.cli('check')).code, loop.read('../home/place').trim() === loop.dir];
  await loop.run('touch done');
  expect(await check()).toEqual([0, false]);
  loop.git('merge', '-q', 'goal-loop/x');
  loop.git('rm', '-q', 'done');
  expect(await check()).toEqual([1, true]);
});

test("a workspace does not build in the person's shared cargo folder", async () => {
  const flags = ['--dod', 'test -f a -a -z "$CARGO_TARGET_DIR"'];
  const loop = await makeLoop({}, flags, { moreEnv: { CARGO_TARGET_DIR: '/no/such/folder' } });
  expect((await loop.run('test -z "$CARGO_TARGET_DIR" && touch a', '--max-cycles', '1')).code).toBe(0);
});
