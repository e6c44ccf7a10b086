import { spawn } from 'node:child_process';
import { existsSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readOverlay, writeOverlay } from '../../src/workspace/copy/overlay.ts';
import { nightLoop, waitsAt } from '../overnight/support/night.ts';
import { steps } from '../support/loop.ts';
import { scratch, until, writeFiles } from '../support/repo.ts';
import { commitOnMain, sh } from './support/scenes.ts';

const checkoutLoop = (options = {}) => nightLoop({ ...options, inCheckout: true });
const BACKUPS = '.git/goal-loop/x/workers/checkout/backup';

describe('a workspace that is removed', () => {
  test('first has its ignored files and other repositories moved to a named place', async () => {
    const loop = await nightLoop({
      files: { '.gitignore': 'data/\nout/\n.env\n' },
      settings: 'setup: echo KEY > .env',
    });
    const script = 'mkdir data out; echo a,b > data/labels.csv; echo pdf > out/paper; git init -q other; touch done';
    const { code, output: ran } = await loop.run(script);
    expect([code, loop.calls()], ran).toEqual([0, 1]);
    const { output } = await loop.cli('finish');
    const place = /They are now in (\S+)\.$/m.exec(output)?.[1] ?? '';
    expect(sh(loop, `cd ${place}; ls -A; cat data/labels.csv`)).toBe('data\nother\nout\na,b');
  });

  test("first has the person's commits on its detached HEAD put under a ref", async () => {
    const loop = await nightLoop();
    await loop.run('pwd > "$OUT/tree"; touch done', '--worktree');
    sh(
      loop,
      `cd ${loop.out('tree').trim()}; echo mine > idea; git add idea; git commit -qm Idea; git checkout -q --detach HEAD^`,
    );
    expect((await loop.cli('finish')).stderr).toContain('refs/goal-loop/x/agent-1-commit');
    expect(loop.git('show', 'refs/goal-loop/x/agent-1-commit:idea')).toBe('mine');
  });
});

test.each(['--skip-worktree', '--assume-unchanged'])('an edit hidden with %s is backed up', async (flag) => {
  const loop = await checkoutLoop({ files: { 'config.ini': 'prod\n' } });
  loop.git('update-index', flag, 'config.ini');
  loop.write({ 'config.ini': 'mine\n' });
  const { output } = await loop.run(steps('echo one > config.ini', 'echo two > config.ini', 'touch done'));
  expect(output).toContain('Left out of the commit: config.ini');
  expect(loop.read(`${BACKUPS}/yours/config.ini.saved`)).toBe('mine\n');
});

test('secrets and rare files are backed up ahead of a crowd, and what has no backup is said', async () => {
  const loop = await checkoutLoop({ files: { '.gitignore': '*.o\n.env\n*.local\n', 'app/a': '', 'server/s': '' } });
  sh(loop, "cd app; seq 5000 | sed 's/$/.o/' | xargs touch; cd ../server; echo KEY > .env; echo mine > db.local");
  const { output } = await loop.run('git clean -fdxq; touch done');
  expect([loop.read('server/.env'), loop.read('server/db.local')]).toEqual(['KEY\n', 'mine\n']);
  expect(output).toMatch(/Your app\/\d+\.o, app\/\d+\.o is past the limit of 5,000 ignored files, and has no backup/);
});

test.each([[['suggest', 'A hint']], [['stop']], [['finish']]])(
  '%j after a crash names each file that it takes out, and its ref',
  async (command) => {
    const loop = await checkoutLoop();
    const runner = loop.begin(`touch half; ${waitsAt('turn')}`);
    await loop.reached('turn');
    runner.child.kill('SIGKILL');
    await runner.result;
    loop.write({ 'thesis.md': 'a morning of work' });
    expect((await loop.cli(...command)).stderr).toMatch(/half, thesis\.md.*refs\/goal-loop\/x\/1/);
    expect(loop.git('show', 'refs/goal-loop/x/1:thesis.md')).toBe('a morning of work');
  },
);

describe("the person's git, during a turn", () => {
  const AGENT = `echo agent > work; [ $CALL != 1 ] || { ${waitsAt('turn')}; }; touch done`;

  async function inTurn() {
    const loop = await checkoutLoop({ files: { b: 'b\n' } });
    sh(loop, 'git switch -qc up; echo up > b; git commit -qam Up; git switch -q main');
    commitOnMain(loop, { b: 'mine\n' });
    const runner = loop.begin(AGENT);
    await loop.reached('turn');
    return { loop, runner };
  }

  test.each([
    ['merge', 'git merge up', 'git commit -qm Merged'],
    ['cherry-pick', 'git cherry-pick up', 'git commit -qm Picked'],
    ['rebase', 'git rebase up', 'GIT_EDITOR=true git rebase --continue'],
  ])('a %s that conflicts ends the turn, and is left alone until it is finished', async (name, begin, end) => {
    const { loop, runner } = await inTurn();
    sh(loop, `${begin} || true`);
    await until(() => runner.seen.output.includes(`a git ${name} is under way`));
    expect(loop.git('diff', '--name-only', '--diff-filter=U')).toBe('b');
    sh(loop, `echo both > b; git add b; ${end}`);
    const theirs = loop.git('rev-parse', 'HEAD');
    expect((await runner.result).code, runner.seen.output).toBe(0);
    expect([loop.git('rev-parse', 'HEAD^'), loop.git('show', 'HEAD:b'), loop.git('show', 'HEAD:work')]).toEqual([
      theirs,
      'both',
      'agent',
    ]);
  });

  test('a merge that is finished within the turn keeps its parents', async () => {
    const { loop, runner } = await inTurn();
    sh(loop, 'git merge -q -X ours -m Merged up');
    loop.release('turn');
    expect((await runner.result).code).toBe(0);
    expect(loop.git('log', '--merges', '--format=%s')).toBe('Merged');
  });

  test('a switch of branch ends the turn', async () => {
    const { loop, runner } = await inTurn();
    loop.git('switch', '-q', 'main');
    await until(() => runner.seen.output.includes('HEAD has left'));
    expect([await loop.outcomes(), loop.has('done')]).toEqual([['interrupted'], false]);
  });

  test('a commit whose editor is open keeps its lock, and the step waits for it', async () => {
    const { loop, runner } = await inTurn();
    loop.write({ b: 'edited\n' });
    const env = { ...loop.env, GIT_EDITOR: `sh -c '${waitsAt('editor')}; echo Mine > "$0"'` };
    const commit = spawn('git', ['commit', '-a'], { cwd: loop.dir, env });
    const committed = new Promise((done) => commit.on('close', done));
    await loop.reached('editor');
    loop.release('turn');
    // Longer than a dead process's lock is given.
    await new Promise((done) => setTimeout(done, 4000));
    expect([loop.has('.git/index.lock'), loop.commits()]).toEqual([true, 0]);
    loop.release('editor');
    expect([await committed, (await runner.result).code]).toEqual([0, 0]);
  });
});

describe('an agent that leaves the branch', () => {
  test('has the commits that it left elsewhere named, and one on no branch gets a ref', async () => {
    const loop = await checkoutLoop();
    const commit = (file) => `touch ${file}; git add ${file}; git commit -qm Away`;
    const script = `git switch -qc side; ${commit('a')}; git switch -q --detach main; ${commit('b')}; git checkout -q -; touch done`;
    const { code, output } = await loop.run(script, '--max-runtime', '60s');
    expect(code, output).toBe(0);
    expect(output).toContain(`${loop.git('rev-parse', '--short=7', 'side')} outside its step, on side`);
    expect(loop.git('ls-tree', '--name-only', 'refs/goal-loop/x/1-elsewhere')).toBe('b\ncards.txt');
  });

  test('and stays away has its turn ended, and the loop goes on', async () => {
    const loop = await checkoutLoop();
    expect((await loop.run(steps('git switch -qc side; sleep 600', 'touch done'))).code).toBe(0);
    expect(loop.brief(2)).toContain('Never switch branches');
  });
});

test('a replay keeps links and modes, both ways', () => {
  const root = scratch();
  const at = (path) => join(root, path);
  writeFiles(root, { target: 'new\n', run: 'new\n' });
  symlinkSync('target', at('link'));
  const overlay = [
    { path: 'link', content: btoa('old\n'), mode: 0o100644 },
    { path: 'run', content: btoa('old\n'), mode: 0o100755 },
    { path: 'gone', content: btoa('target'), mode: 0o120000 },
  ];
  const look = () => [
    lstatSync(at('link')).isSymbolicLink(),
    statSync(at('run')).mode & 0o100,
    existsSync(at('gone')),
    readFileSync(at('target'), 'utf8'),
  ];
  const before = readOverlay(root, ['link', 'run', 'gone']);
  writeOverlay(root, overlay);
  expect(look()).toEqual([false, 0o100, true, 'new\n']);
  writeOverlay(root, before);
  expect(look()).toEqual([true, 0, false, 'new\n']);
});
