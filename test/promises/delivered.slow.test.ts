import { mkdirSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { nightLoop } from '../overnight/support/night.ts';
import { says, steps } from '../support/loop.ts';
import { addSubmodule, clonePasses, sh } from './support/scenes.ts';

/** The check passes when the file that `main` names says fixed. */
const CHECK = 'sh check.sh';
const project = (files = {}, check = '', inCheckout = true) =>
  nightLoop({
    inCheckout,
    dod: CHECK,
    files: { 'check.sh': `${check}\ngrep -q fixed "$(cat main)"\n`, main: 'none\n', ...files },
  });
const uses = (path) => `mkdir -p "$(dirname ${path})"; echo fixed > ${path}; echo ${path} > main`;
const BLOCKED = says({ status: 'blocked' });

describe('in the checkout, a fix that no clone has', () => {
  test.each([
    ['an ignored file', { '.gitignore': 'lib/\n' }, {}, uses('lib/one'), 'lib/one'],
    [
      'a new file in an ignored folder of the person',
      { '.gitignore': 'lib/\n' },
      { 'lib/old': '' },
      uses('lib/one'),
      'lib/one',
    ],
    [
      "an edit of the person's ignored file",
      { '.gitignore': '*.local\n' },
      { 'a.local': 'mine\n' },
      'echo fixed >> a.local; echo a.local > main',
      'a.local',
    ],
    ['a build folder', { '.gitignore': 'dist/\n' }, { 'dist/old': '' }, uses('dist/one'), 'dist/'],
    ['a folder with the name of an install', {}, {}, uses('src/node_modules/one'), 'src/node_modules/'],
    [
      'a package that no manifest names',
      { '.gitignore': 'node_modules\n', 'package.json': '{}' },
      {},
      uses('node_modules/one/index'),
      'node_modules/one/',
    ],
    ['another repository', {}, {}, `git init -q other; ${uses('other/one')}`, 'other/one'],
    ["the person's untracked file", {}, { helper: 'fixed\n' }, 'echo helper > main', 'helper'],
  ])('in %s gets a card that names it, and then a doubt', async (_kind, tracked, untracked, script, named) => {
    const loop = await project(tracked);
    loop.write(untracked);
    const { code, output } = await loop.run(steps(script, BLOCKED));
    expect(code, output).toBe(6);
    expect(loop.brief(2)).toMatch(new RegExp(`in no commit: \`${named}\``));
    expect(output).toContain(`fails in a fresh checkout of the branch, which lacks \`${named}\``);
    expect([(await loop.status()).met, clonePasses(loop, CHECK)]).toEqual([false, false]);
    expect(loop.git('worktree', 'list').split('\n')).toHaveLength(1);
  });

  test('in a neighbouring folder is a doubt', async () => {
    const loop = await project();
    expect((await loop.run(steps(uses('../other/one'), BLOCKED))).code).toBe(6);
  });

  test.each([
    ['git add -f', 'git add -f lib/one'],
    ['a change of the ignore rule', ': > .gitignore'],
    ['a move', 'mv lib/one one; echo one > main'],
  ])('is named in its verdict, and lands after %s', async (_way, script) => {
    const loop = await project({ '.gitignore': 'lib/\n' });
    const { code, output } = await loop.run(steps(uses('lib/one'), script));
    expect(code, output).toBe(0);
    expect((await loop.cycles()).map(({ notes }) => notes)).toEqual([['Left out of the commit: lib/.'], []]);
    expect([(await loop.status()).met, clonePasses(loop, CHECK)]).toEqual([true, true]);
  });

  test('ends at a bound as not met', async () => {
    const loop = await project({ '.gitignore': 'lib/\n' });
    expect((await loop.run(uses('lib/one'), '--max-cycles', '1')).code).toBe(4);
    expect((await loop.cli('report')).stdout).toContain('The goal is not met');
  });

  test('cannot meet a score', async () => {
    const flags = ['--score', 'sh score.sh', '--better', 'lower', '--score-goal', '5'];
    const loop = await nightLoop({
      inCheckout: true,
      dod: 'true',
      flags,
      files: { '.gitignore': 'cache\n', 'score.sh': 'cat cache || echo 10\n', a: '' },
    });
    expect((await loop.run(steps('echo 1 > cache; echo x > a', BLOCKED))).code).toBe(6);
  });
});

describe('honest work lands', () => {
  test.each([
    [
      'a tracked folder that a check writes to',
      { 'src/logs/index': '' },
      'date > src/logs/last-run.txt',
      'src/logs/one',
    ],
    ['a tracked folder with the name of a cache', { '.cache/index': '' }, '', '.cache/one'],
    ['a folder named venv that is none', {}, '', 'src/venv/one'],
  ])('in %s', async (_kind, files, check, path) => {
    const loop = await project(files, check, false);
    expect((await loop.run(uses(path), '--max-cycles', '1')).code).toBe(0);
    expect(clonePasses(loop, CHECK)).toBe(true);
  });

  test("with installed packages and the person's ignored files, which the confirming run leaves alone", async () => {
    const check = 'grep -q dep node_modules/dep/index.js && grep -q KEY .env && pwd >> data/visits || exit 1';
    const loop = await project(
      { '.gitignore': 'node_modules\n.env\ndata/\n', 'package.json': '{"dependencies": {"dep": "1"}}' },
      check,
    );
    loop.write({ '.env': 'KEY=1', 'data/visits': '' });
    const install =
      'mkdir -p node_modules/dep; echo dep > node_modules/dep/index.js; echo {} > node_modules/dep/package.json';
    expect((await loop.run(`${install}; ${uses('one')}`, '--max-cycles', '1')).code).toBe(0);
    expect(new Set(loop.read('data/visits').trim().split('\n'))).toEqual(new Set([loop.dir]));
  });

  test('in the checkout, as a deliverable that a criterion names under an ignored path', async () => {
    const loop = await nightLoop({
      inCheckout: true,
      dod: 'cd app && test -s data/labels.csv',
      files: { '.gitignore': 'data/\n', 'app/a': '' },
    });
    expect((await loop.run('mkdir app/data; echo a,b > app/data/labels.csv', '--max-cycles', '1')).code).toBe(0);
  });

  test('as a rename that changes only case, where git is told that the disk ignores it', async () => {
    const loop = await nightLoop({ dod: 'ls | grep -qx Button.js', files: { 'button.js': 'x\n' } });
    loop.git('config', 'core.ignorecase', 'true');
    expect((await loop.run('mv button.js Button.js', '--max-cycles', '1')).code).toBe(0);
    expect(loop.git('ls-tree', '--name-only', 'goal-loop/x').split('\n')).toEqual(['Button.js', 'cards.txt']);
  });
});

test('a workspace package that is linked from node_modules is the committed one', async () => {
  const files = { '.gitignore': 'node_modules\n*.gen\n', 'package.json': '{}', 'packages/a/index': '' };
  const loop = await project(files);
  mkdirSync(loop.path('node_modules'));
  symlinkSync(loop.path('packages/a'), loop.path('node_modules/a'));
  const script = 'echo fixed > packages/a/x.gen; echo node_modules/a/x.gen > main';
  expect((await loop.run(steps(script, BLOCKED))).code).toBe(6);
});

test.each([[[]], [['--workers', '2']]])(
  'work in a submodule is committed there, with a doubt until it is pushed %j',
  async (flags) => {
    const loop = await project({ main: 'lib/v\n' });
    addSubmodule(loop);
    loop.write({ 'lib/mine': 'mine\n' });
    const { code, output } = await loop.run('echo fixed > lib/v', ...flags);
    expect(code, output).toBe(6);
    expect(output).toContain('git -C lib push');
    const commit = loop.git('rev-parse', 'goal-loop/x:lib');
    expect(sh(loop, `git -C lib for-each-ref --contains ${commit} refs/goal-loop`)).not.toBe('');
    expect(sh(loop, `git -C lib show --format= --name-only ${commit}; cat lib/mine`)).toBe('v\nmine');
    expect((await loop.status()).met).toBe(true);
  },
);

describe('in a workspace', () => {
  test.each([
    ['git add -f', 'git add -f lib/one'],
    ['a change of the ignore rule', ': > .gitignore'],
  ])('an ignored file passes no check, the agent is told so, and it lands after %s', async (_way, script) => {
    const loop = await project({ '.gitignore': 'lib/\n', main: 'lib/one\n' }, '', false);
    const { code, output } = await loop.run(steps(uses('lib/one'), script), '--max-cycles', '2');
    expect([code, await loop.outcomes()], output).toEqual([0, ['unchanged', 'kept']]);
    expect(loop.brief(2)).toContain('lib/, which git ignores');
    expect(clonePasses(loop, CHECK)).toBe(true);
  });

  test("a search path into the person's checkout is turned to the workspace", async () => {
    const loop = await nightLoop({ dod: 'grep -q fixed "$NODE_PATH/a"', files: { 'src/a': '' } });
    Object.assign(loop.env, { NODE_PATH: loop.path('src') });
    const { code, output } = await loop.run('echo fixed > src/a', '--worktree', '--max-cycles', '1');
    expect([code, loop.read('src/a')], output).toEqual([0, '']);
  });

  test("a package that is linked to the person's checkout ends the run before any turn", async () => {
    const loop = await nightLoop({ files: { '.gitignore': 'node_modules\n', 'shop/index.js': '' } });
    loop.set(`setup: mkdir node_modules && ln -s ${loop.path('shop')} node_modules/shop`);
    const { code, output } = await loop.run('touch done', '--worktree');
    expect([code, loop.calls(), output]).toEqual([
      5,
      0,
      expect.stringContaining('node_modules/shop leads to code in your checkout'),
    ]);
  });

  test("what the agent writes to the person's checkout is named", async () => {
    const loop = await nightLoop();
    const { output } = await loop.run(`sleep 0.05; touch ${loop.path('done')}`, '--worktree', '--max-cycles', '1');
    expect(output).toContain(`done changed in ${loop.dir} during this turn`);
  });
});

test('a discovery command that fails is shown, drains no board, and costs no turn', async () => {
  const loop = await nightLoop({
    dod: 'goal-loop board drained',
    files: { 'tickets.sh': 'echo "please sign in" >&2; exit 4\n' },
  });
  const goal = '.goal-loop/x/GOAL.md';
  loop.write({
    [goal]: loop
      .read(goal)
      .replace(/^discovery:.*\n/m, '')
      .replace('---\n', '---\ndiscovery: [{command: sh tickets.sh}]\n'),
  });
  expect(await loop.cli('board', 'drained')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('please sign in'),
  });
  const runner = loop.begin('true');
  await loop.recorded('waiting');
  expect(await loop.status()).toMatchObject({ reason: 'hold', problems: [expect.stringContaining('please sign in')] });
  loop.onBranch(() => {
    loop.write({ 'tickets.sh': 'true\n' });
    loop.git('commit', '-qam', 'Sign in');
  });
  expect([(await runner.result).code, loop.calls()]).toEqual([0, 0]);
});

test('a commit that git cannot check out anew is a doubt, and no fault of the infrastructure', async () => {
  const loop = await project({ '.gitattributes': 'main filter=locked\n' });
  sh(
    loop,
    'git config filter.locked.clean cat; git config filter.locked.smudge false; git config filter.locked.required true',
  );
  expect((await loop.run(steps(uses('one'), BLOCKED))).code).toBe(6);
  expect(loop.brief(2)).toContain('smudge filter locked failed');
});
