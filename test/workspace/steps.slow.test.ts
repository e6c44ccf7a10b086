import { describe, expect, test } from 'vitest';
import { steps } from '../support/loop.ts';
import { until } from '../support/repo.ts';
import { checkoutLoop, filesOf, PAUSE, printedCommand, REJECTED } from './support.ts';

const ODD_NAMES = ['with space', 'new\nline', '-rf', '*', '[a]?', ':(top)x', 'Jürgen', '"quoted"', 'constructor'];

describe('a step', () => {
  test('of modes, links, binary files, swaps and odd names is undone, got back and committed exactly', async () => {
    const loop = await checkoutLoop({
      ...Object.fromEntries(ODD_NAMES.flatMap((name) => [`old/${name}`, name]).map((path) => [path, 'old\n'])),
      ...{ 'run.sh': 'true\n', image: Buffer.from([0, 255, 13, 10]), file: 'file\n', 'folder/inner': 'inner\n' },
    });
    loop.sh('ln -s a.txt link; ln -s a.txt unlinked; git add -A; git commit -qm Links');
    const before = filesOf(loop.dir);
    const change = `mkdir new; for f in old/*; do n=\${f#old/}; echo changed > "./$n"; mv "$f" new/; done; rmdir old
      chmod +x run.sh; printf '\\000\\376' > image; rm link unlinked; ln -s nowhere link; echo plain > unlinked
      rm -r file folder; mkdir file; echo inner > file/inner; echo file > folder; touch done`;
    const { output } = await loop.once(`${change}; ${REJECTED}`);
    expect(await loop.outcomes()).toEqual(['rejected']);
    expect(filesOf(loop.dir)).toEqual(before);
    expect(loop.git('status', '--porcelain')).toBe('');

    loop.sh(`${printedCommand(output, 'get it back')}; git checkout HEAD locked`);
    const [gotBack, tree] = [filesOf(loop.dir), loop.git('write-tree')];
    loop.git('reset', '--hard');
    expect((await loop.once(change)).code).toBe(0);
    expect(filesOf(loop.dir)).toEqual(gotBack);
    expect(loop.git('rev-parse', 'HEAD^{tree}')).toBe(tree);
    expect(loop.git('status', '--porcelain')).toBe('');
  });

  test('is seen though each edit keeps the size and comes within a second of the last', async () => {
    const loop = await checkoutLoop();
    await loop.run('echo $CALL > a.txt', '--max-cycles', '5');
    expect(loop.git('log', '-5', '--format=', '-p').match(/^\+\d/gm)).toEqual(['+5', '+4', '+3', '+2', '+1']);
  });

  test('is seen though the agent hides it from the index', async () => {
    const loop = await checkoutLoop();
    await loop.once(`git update-index --assume-unchanged locked; ${REJECTED}`);
    expect([await loop.outcomes(), loop.read('locked')]).toEqual([['rejected'], 'locked\n']);
  });

  test('is committed with LF and undone to CRLF under autocrlf, and line endings alone are no step', async () => {
    const loop = await checkoutLoop();
    loop.sh('git config core.autocrlf true; git config core.safecrlf true; rm a.txt locked; git checkout .');
    await loop.run(steps(REJECTED, 'echo a > a.txt', "printf 'b\\r\\n' > a.txt; echo lf > done"));
    expect(await loop.outcomes()).toEqual(['rejected', 'unchanged', 'kept']);
    expect(loop.read('locked')).toBe('locked\r\n');
    expect(loop.sh('git cat-file blob HEAD:a.txt')).toBe('b\n');
  });

  test('that moves a submodule is undone there too', async () => {
    const loop = await checkoutLoop();
    loop.sh(`git init -q ../lib; git -C ../lib commit -q --allow-empty -m One
      git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm Submodule`);
    const move = 'git -C lib commit -q --allow-empty -m Two';
    await loop.once(`${move}; ${REJECTED}`);
    expect(loop.git('status', '--porcelain')).toBe('');
    await loop.once(`${move}; touch done`);
    expect(loop.committed()).toEqual(['done', 'lib']);
  });

  test('leaves out what a sparse checkout leaves out', async () => {
    const loop = await checkoutLoop({ 'in/file': '1\n', 'out/file': '1\n' });
    loop.git('sparse-checkout', 'set', '--sparse-index', 'in');
    await loop.run(steps(`echo 2 > in/file; ${REJECTED}`, 'echo 3 > in/file; touch done'));
    expect(loop.committed()).toEqual(['done', 'in/file']);
    expect([loop.has('out'), loop.git('status', '--porcelain')]).toEqual([false, '']);
  });
});

describe('a saved step', () => {
  test('comes back by the printed command, from a subfolder, without touching later work', async () => {
    const loop = await checkoutLoop({ 'sub/file': '1\n' });
    const first = `echo idea > idea.txt; git add -A; git commit -qm mine; ${REJECTED}`;
    const { output } = await loop.run(steps(first, 'echo later > a.txt; touch done'));
    loop.write({ 'sub/file': 'uncommitted\n' });
    loop.sh(`cd sub; ${printedCommand(output, 'get it back')}`);
    expect(['idea.txt', 'a.txt', 'sub/file'].map(loop.read)).toEqual(['idea\n', 'later\n', 'uncommitted\n']);
    expect(loop.git('log', '-1', '--format=%s', 'refs/goal-loop/x/1^2')).toBe('mine');
  });

  test('never overwrites another', async () => {
    const loop = await checkoutLoop();
    loop.git('update-ref', 'refs/goal-loop/x/1', 'HEAD');
    await loop.once(REJECTED);
    expect((await loop.cycles())[0].saved).toBe('refs/goal-loop/x/1-2');
    expect(loop.git('rev-parse', 'refs/goal-loop/x/1')).toBe(loop.git('rev-parse', 'main'));
  });
});

describe('an agent that uses git', () => {
  test('has its commits made into one, with the trailers', async () => {
    const loop = await checkoutLoop();
    await loop.run('for n in 1 2; do echo $n > done; git add -A; git commit -qm $n; done');
    expect(loop.git('log', '--format=%(trailers:separator=%x2C)', 'main..')).toBe(
      'Goal-Loop-Project: x,Goal-Loop-Cycle: 1,Goal-Loop-Card: 1',
    );
  });

  test('cannot take kept commits off the branch', async () => {
    const loop = await checkoutLoop();
    await loop.run(steps('echo 1 > a.txt', `git reset -q --hard HEAD~; ${REJECTED}`), '--max-cycles', '2');
    expect([loop.git('show', 'HEAD:a.txt'), loop.read('a.txt')]).toEqual(['1', '1\n']);
  });

  test.each([
    ['switches branch', 'git checkout -q -b other'],
    ['detaches HEAD', 'git checkout -q --detach'],
    ['commits and then leaves', 'git add -A; git commit -qm unjudged; git checkout -q main'],
    ['makes an orphan branch', 'git checkout -q --orphan other'],
  ])('and %s has its step saved; the loop holds, and goes on without that step', async (_, leave) => {
    const loop = await checkoutLoop();
    loop.write({ 'notes.txt': 'mine\n' });
    const run = loop.start([
      'run',
      ...loop.agent(steps(`rm notes.txt; touch done; ${REJECTED}; ${leave}`, 'echo 2 > done')),
    ]);
    await until(() => run.seen.output.includes('HEAD has left'));
    expect(loop.git('show', 'refs/goal-loop/x/1:locked')).toContain('cheat');
    expect(loop.git('rev-parse', 'goal-loop/x')).toBe(loop.git('rev-parse', 'main'));
    // Git will not carry the files of a branch with no commit.
    if (leave.includes('orphan')) loop.git('checkout', '-f', 'goal-loop/x');
    else loop.git('switch', 'goal-loop/x');
    expect((await run.result).code).toBe(0);
    expect(await loop.outcomes()).toEqual(['interrupted', 'kept']);
    expect(['locked', 'done', 'notes.txt'].map(loop.read)).toEqual(['locked\n', '2\n', 'mine\n']);
  });

  test("is not blamed for the person's switch: their work on the other branch stays", async () => {
    const loop = await checkoutLoop();
    const run = loop.start(['run', ...loop.agent(steps(PAUSE, 'touch done'))]);
    await loop.meanwhile(() => loop.sh('git switch -q main; echo mine > a.txt; git commit -qam Mine'));
    await until(() => run.seen.output.includes('HEAD has left'));
    loop.sh('echo new > new.txt; git switch -q goal-loop/x');
    expect((await run.result).code).toBe(0);
    expect([loop.git('show', 'main:a.txt'), loop.read('new.txt')]).toEqual(['mine', 'new\n']);
  });

  test('may leave a merge and a lock behind', async () => {
    const loop = await checkoutLoop();
    loop.sh('git switch -qc side; echo side > a.txt; git commit -qam Side; git switch -q main');
    const mess = 'echo own > a.txt; git commit -qam own; git merge side; touch .git/index.lock';
    await loop.run(steps(`${mess}; ${REJECTED}`, `${mess}; echo both > a.txt; touch done`));
    expect(await loop.outcomes()).toEqual(['rejected', 'kept']);
    expect(loop.git('rev-list', '--count', 'main..')).toBe('1');
    expect([loop.has('.git/MERGE_HEAD'), loop.has('.git/index.lock')]).toEqual([false, false]);
    expect(loop.git('status', '--porcelain')).toBe('');
  });

  test.each([
    ['a plain remote', 'true'],
    [
      'a push URL of its own',
      'git clone -q --bare . ../other.git; git config remote.origin.pushurl "$PWD/../other.git"',
    ],
    ['a push URL that is also fetched from', 'git config remote.origin.pushurl "$(git remote get-url origin)"'],
  ])('can fetch and cannot push, with %s', async (_, setUp) => {
    const loop = await checkoutLoop();
    loop.sh(`git clone -q --bare . "../it's bare.git"; git remote add origin "$PWD/../it's bare.git"; ${setUp}`);
    loop.hook('post-commit', 'git push origin HEAD');
    expect((await loop.once('git fetch origin && ! git push origin HEAD && touch done')).code).toBe(0);
    const pushed = () => loop.sh('git ls-remote "$(git remote get-url --push origin)" goal-loop/x');
    expect(pushed()).toBe('');
    loop.git('push', 'origin', 'HEAD');
    expect(pushed()).not.toBe('');
  });
});
