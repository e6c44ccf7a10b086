import { readdirSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BROKEN_SUM, makeLoop } from '../support/loop.ts';
import { makeRepo, until, writeFiles } from '../support/repo.ts';

const QUICK = ['--dod', 'test -f done', '--agent-cmd', 'true'];

/** The checks by status, each as "message | fix". Whatever is not ok must have a fix, and only a fault may exit 1. */
async function doctor(repo, ...flags) {
  const { stdout, output, code } = await repo.cli('doctor', '--json', ...flags);
  expect(stdout, output).toMatch(/^\{/);
  const { checks, ok } = JSON.parse(stdout);
  const of = (wanted) =>
    checks.filter(({ status }) => status === wanted).map((check) => `${check.message} | ${check.fix}`);
  for (const { status, fix } of checks) expect(Boolean(fix)).toBe(status !== 'ok');
  expect([code, ok]).toEqual(of('fault').length > 0 ? [1, false] : [0, true]);
  return { faults: of('fault'), warnings: of('warning'), fine: of('ok').join('\n') };
}

const like = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

test('finds no fault in a sound loop whose tests are red, and records nothing', async () => {
  const loop = await makeLoop(BROKEN_SUM, ['--dod', 'node --test', '--agent-cmd', 'true']);
  const ledger = loop.read('.goal-loop/x/ledger.jsonl');
  const { faults, warnings, fine } = await doctor(loop);
  expect([faults, warnings]).toEqual([[], []]);
  expect(fine).toContain('read test by test: 1 test, 1 failing');
  expect(loop.read('.goal-loop/x/ledger.jsonl')).toBe(ledger);
});

test('with no loop, tries what scaffold would choose', async () => {
  const repo = makeRepo({ 'package.json': '{"scripts": {"test": "no-such-runner"}}' });
  const { faults, warnings } = await doctor(repo, '--agent', 'gemini');
  expect(faults).toEqual(like(/gemini is not on PATH.*npm install -g/, /`npm test` cannot run.*no-such-runner/));
  expect(warnings).toEqual(like(/no loop.*goal-loop scaffold/));
});

test('names every fault at once, each with its fix', async () => {
  const loop = await makeLoop({ 'lint.sh': 'true\n' }, [...QUICK, '--verify', './lint.sh', '--dod', 'git status']);
  loop.write({ '.goal-loop/x/LOOP.md': loop.read('.goal-loop/x/LOOP.md').replace('git status', 'no-such-tool') });
  await loop.cli('revise');
  loop.git('config', 'commit.gpgsign', 'true');
  loop.git('config', 'gpg.program', 'false');
  loop.write({ STOP: '', '.git/index.lock': '', '.goal-loop/x/board/tasks/001-a.md': '---\ntitle: A\n---\n' });
  utimesSync(loop.path('.git/index.lock'), 0, 0);
  loop.set('patiense: 3');

  expect((await doctor(loop)).faults).toEqual(
    like(
      /\| .*rm .*index\.lock/,
      /cannot sign.*\| Unlock/,
      /LOOP\.md:2.*patiense/,
      /001-a\.md.*no id.*\| Give it/,
      /\| rm .*STOP/,
      /lint\.sh.*\| .*chmod/,
      /needs no-such-tool/,
    ),
  );
  expect((await loop.cli('doctor')).stdout).toMatch(/✗ loop +A STOP file.*\n +fix: rm [\s\S]*7 faults/);
});

test('tells commands that hang or print no score from those that are only weak', async () => {
  const flags = [
    '--dod',
    'sleep 600',
    '--tests',
    'echo fine',
    '--verify',
    'false',
    '--score',
    'true',
    '--better',
    'lower',
  ];
  const loop = await makeLoop({ 'a.txt': '' }, [...QUICK, ...flags]);
  loop.set('check_timeout: 3s');
  loop.write({ 'a.txt': 'mine' });
  const { faults, warnings } = await doctor(loop);
  expect(faults).toEqual(like(/did not end.*check_timeout/, /printed no number/));
  expect(warnings).toEqual(
    like(/a\.txt.*starts without them/, /cannot be read test by test/, /`false` is red already/),
  );
});

test('runs no command under a live runner, and tells a dead runner from it', async () => {
  const loop = await makeLoop({}, [...QUICK, '--dod', 'echo >> ../runs']);
  const runner = loop.start(['run', ...loop.agent('sleep 600')]);
  await until(() => loop.calls() === 1);
  const runs = loop.read('../runs');
  expect(await doctor(loop)).toMatchObject({ faults: [], fine: expect.stringContaining(`pid ${runner.child.pid}`) });
  expect(loop.read('../runs')).toBe(runs);

  runner.child.kill('SIGKILL');
  await runner.result;
  const { faults } = await doctor(loop);
  await loop.cli('stop');
  expect(faults).toEqual(like(/died.*\| goal-loop run/));
  expect((await doctor(loop)).faults).toEqual([]);
});

test('never runs a criterion that was written during a cycle', async () => {
  const loop = await makeLoop({}, QUICK);
  await loop.run(`sed -i.bak 's/test -f done/touch ..\\/ran/' "$GOAL_LOOP_ANCHOR/LOOP.md"`, '--max-cycles', '1');
  expect((await doctor(loop)).warnings).toEqual(like(/edited during a cycle.*goal-loop revise/));
  expect(loop.has('../ran')).toBe(false);
});

test('follows the hooks from missing to installed to lost', async () => {
  const loop = await makeLoop({}, QUICK);
  writeFiles(loop.bin, { claude: '#!/bin/sh\necho 1.2.3\n' });
  expect((await doctor(loop)).warnings).toEqual(like(/no hooks.*goal-loop install --agent claude/));
  await loop.cli('install', '--agent', 'claude');
  expect(await doctor(loop, '--agent', 'claude')).toEqual({
    faults: [],
    warnings: [],
    fine: expect.stringMatching(/hooks \(project\)[\s\S]*claude starts: 1\.2\.3/),
  });
  rmSync(loop.path('.claude'), { recursive: true });
  expect((await doctor(loop)).faults[0]).toMatch(/No longer installed.*\| goal-loop install/);
});

describe('--smoke', () => {
  test('calls the agent once for two loops, away from the project, and leaves nothing behind', async () => {
    const repo = makeRepo();
    const tmp = join(repo.outside, 'tmp');
    writeFiles(tmp, { keep: '' });
    Object.assign(repo.env, { TMPDIR: tmp });
    const agent = `pwd >> '${repo.outside}/calls'; grep -o 'echo ok > [a-z.]*' | sh`;
    for (const name of ['a', 'b'])
      await repo.cli('scaffold', '--project', name, '--goal', 'Do it', '--dod', 'false', '--agent-cmd', agent);
    await doctor(repo);
    expect(repo.has('../calls')).toBe(false);

    expect((await doctor(repo, '--smoke')).fine).toContain('answered a real call and ran a command');
    expect(repo.read('../calls').trim().split('\n')).toEqual([expect.stringContaining(tmp)]);
    expect(readdirSync(tmp).filter((name) => name.includes('smoke'))).toEqual([]);
  });

  test.each([
    ['echo broken >&2; exit 3', 'faults', /broken/],
    ['./gone.sh', 'faults', /needs \.\/gone\.sh/],
    ['echo I cannot', 'warnings', /did not run the command.*I cannot/],
    ['sh agent.sh', 'warnings', /No call was made.*agent\.sh/],
  ])('of `%s` is among the %s', async (command, kind, pattern) => {
    const loop = await makeLoop({ 'agent.sh': '' }, QUICK);
    expect((await doctor(loop, '--smoke', '--agent-cmd', command))[kind]).toEqual(like(pattern));
  });
});

describe('workspaces', () => {
  const placeOfChecks = ['--dod', 'pwd > "$HOME/place"; touch litter; test -f .env'];

  test('the checks run in one that is removed again, unless the loop works in the checkout', async () => {
    const loop = await makeLoop({ '.gitignore': '.env\n' }, [...QUICK, ...placeOfChecks]);
    loop.write({ '.env': '' });
    expect((await doctor(loop)).fine).toMatch(/test -f \.env` passes/);
    expect([loop.has('litter'), loop.has(loop.read('../home/place').trim())]).toEqual([false, false]);
    await loop.run('touch done', '--no-worktree');
    await doctor(loop);
    expect(loop.read('../home/place').trim()).toBe(loop.dir);
  });

  test('their size is shown, and how to remove those whose repository is gone', async () => {
    const loop = await makeLoop({ '.gitignore': '*.csv\n', locked: '' }, [...QUICK, '--protect', 'locked']);
    await loop.run('touch made.csv; echo >> locked', '--max-cycles', '2');
    expect((await doctor(loop)).fine).toMatch(
      /take \d+ MB. Once you need none: rm -rf .*\.kept[\s\S]*workspaces take \d+ MB/,
    );
    const other = makeRepo({}, { moreEnv: { HOME: loop.home } });
    const lost = async () =>
      (await doctor(other, '--agent-cmd', 'true')).warnings.filter((text) => /is gone/.test(text));
    expect(await lost()).toEqual([]);
    rmSync(loop.dir, { recursive: true });
    expect(await lost()).toEqual(like(/repo is gone.* MB\. \| .*rm -rf .*goal-loop\/\w{8}$/));
  });
});
