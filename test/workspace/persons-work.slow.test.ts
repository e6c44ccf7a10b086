import { describe, expect, test } from 'vitest';
import { steps } from '../support/loop.ts';
import { BIN, until } from '../support/repo.ts';
import { checkoutLoop, filesOf, PAUSE, printedCommand, REJECTED } from './support.ts';

const SECRET = 'TOKEN=hunter2-of-the-person\n';

/** With an untracked file, an ignored secret and an ignored folder. */
async function livedIn(flags: string[] = []) {
  const loop = await checkoutLoop({ '.gitignore': '.env\nprivate/\n', 'b.txt': 'b\n' }, flags);
  loop.write({ 'notes/todo.txt': 'my notes\n', '.env': SECRET, 'private/diary': 'dear diary\n' });
  return loop;
}

function expectUntouched(loop) {
  expect(loop.read('notes/todo.txt')).toBe('my notes\n');
  expect(loop.read('.env')).toBe(SECRET);
  expect(loop.read('private/diary')).toBe('dear diary\n');
  expect(loop.history()).not.toMatch(/hunter2|dear diary/);
  expect(loop.git('log', '-p', 'goal-loop/x')).not.toContain('my notes');
}

describe('uncommitted changes at the start', () => {
  test('are a refusal that names them and both ways out, and changes nothing', async () => {
    const loop = await livedIn();
    loop.sh('echo staged > a.txt; git add a.txt; echo unstaged > b.txt');
    const before = [filesOf(loop.dir), loop.read('.git/index'), loop.git('branch')];
    const { code, stderr } = await loop.run('touch done');
    expect(code).toBe(2);
    expect(stderr).toMatch(/a\.txt, b\.txt.*--worktree.*--include-dirty/);
    expect([filesOf(loop.dir), loop.read('.git/index'), loop.git('branch')]).toEqual(before);
  });

  test('staged, unstaged, untracked, ignored and mid-step work survives a rejected step', async () => {
    const loop = await livedIn();
    loop.sh('echo staged > a.txt; git add a.txt; echo newer > a.txt; echo unstaged > b.txt');
    const running = loop.once(`${REJECTED}; ${PAUSE}`, '--include-dirty');
    await loop.meanwhile(() => loop.write({ 'late.txt': 'saved mid-step\n' }));
    const { output } = await running;

    expect(await loop.outcomes()).toEqual(['rejected']);
    expect(loop.git('log', '-1', '--format=%s')).toContain('your uncommitted changes');
    expect(loop.committed()).toEqual(['a.txt', 'b.txt', 'notes/todo.txt']);
    expect(['a.txt', 'b.txt', '.env'].map(loop.read)).toEqual(['newer\n', 'unstaged\n', SECRET]);
    expect(loop.sh(printedCommand(output, 'staged'))).toBe('staged\n');
    expect(loop.objects()).not.toMatch(/hunter2|dear diary/);
    loop.sh(printedCommand(output, 'get it back'));
    expect(loop.read('late.txt')).toBe('saved mid-step\n');
  });

  test('stay as they were, branch and index too, when a hook refuses --include-dirty', async () => {
    const loop = await livedIn();
    loop.sh('echo staged > a.txt; git add a.txt; echo newer > a.txt');
    loop.hook('pre-commit', 'echo "lint says no"; exit 1');
    const look = () => [filesOf(loop.dir), loop.git('diff', '--cached'), loop.git('branch')];
    const before = look();
    const { code, stderr } = await loop.run('touch done', '--include-dirty');
    expect([code, stderr]).toEqual([2, expect.stringContaining('lint says no')]);
    expect(look()).toEqual(before);
  });
});

describe("the person's untracked and ignored files", () => {
  test.each([
    ['git add -A && git commit -qm mine', 'kept'],
    ['git add -A -f && git commit -qm mine', 'kept'],
    ['git add -A -f && echo more >> .env && cp "$OUT/env" .env', 'kept'],
    ['git add -f .env && git commit -qm mine && git reset -q --hard HEAD~', 'kept'],
    ['git clean -fdq', 'rejected'],
    ['git clean -fdxq', 'rejected'],
    ['git clean -fdXq', 'kept'],
    ['git stash -uq', 'rejected'],
    ['git add -A && git reset -q --hard', 'rejected'],
    ['rm .gitignore && git clean -fdq', 'rejected'],
    ['echo mine > notes/todo.txt', 'rejected'],
    ['rm -r notes && echo file > notes', 'rejected'],
  ])('survive an agent that runs %s', async (script, outcome) => {
    const loop = await livedIn();
    await loop.once(`cp .env "$OUT/env"; ${script}; touch done`);
    expect(await loop.outcomes()).toEqual([outcome]);
    expectUntouched(loop);
    expect(loop.git('status', '--porcelain')).toBe('?? notes/');
    expect(loop.git('ls-files', '.goal-loop')).toBe('');
  });

  test('enter no git object once a step has deleted .gitignore, in that cycle or later', async () => {
    const loop = await livedIn();
    const { output } = await loop.run(
      steps('rm .gitignore', `echo more >> private/diary; ${REJECTED}`, 'echo 2 > b.txt'),
      '--max-cycles',
      '3',
    );
    expect(output).toContain('took away the ignore rule for .env, private/diary');
    expect((await loop.run('touch done', '--include-dirty')).code).toBe(0);
    expect(await loop.outcomes()).toEqual(['kept', 'rejected', 'kept', 'kept']);
    expect(loop.objects()).not.toMatch(/hunter2|dear diary/);
    expect(loop.read('.env')).toBe(SECRET);
  });

  test('a file that the step hides with a new ignore rule is part of the step, unless it is a secret', async () => {
    const loop = await checkoutLoop();
    await loop.once("printf 'done\\n.env\\n' > .gitignore; touch done; echo hunter2 > .env");
    expect(loop.committed()).toEqual(['.gitignore', 'done']);
  });

  test('every version of an ignored file that was overwritten stays among the backups', async () => {
    const loop = await livedIn();
    await loop.once('echo 1 > b.txt');
    loop.write({ '.env': 'second of the person\n' });
    await loop.run(steps('', 'echo ruined > .env; echo 2 > b.txt', 'touch done'));
    const versions = loop.sh('cat .git/goal-loop/x/workers/checkout/backup/earlier/.env/*');
    expect(versions).toBe(`${SECRET}second of the person\n`);
  });

  test('an ignored file may be removed on purpose, as from a queue', async () => {
    const loop = await checkoutLoop({ '.gitignore': 'queue/\n' }, ['--dod', 'test ! -f queue/job']);
    loop.write({ 'queue/job': 'work\n' });
    const { code, output } = await loop.once('rm queue/job; touch done');
    expect([code, output]).toEqual([0, expect.stringContaining('removed the ignored queue/job')]);
  });

  test("an undo brings back an ignored file that the step removed, but not a database's journal", async () => {
    const loop = await livedIn();
    loop.write({ 'private/db-wal': 'stale\n' });
    await loop.once(`rm private/*; ${REJECTED}`);
    expect([loop.has('private/diary'), loop.has('private/db-wal')]).toEqual([true, false]);
  });

  test('may be named like members of Object.prototype', async () => {
    const loop = await checkoutLoop();
    loop.sh('for name in __proto__ constructor toString; do echo mine > $name; done');
    await loop.run(steps('git clean -fdq', 'touch done valueOf'));
    expect(await loop.outcomes()).toEqual(['rejected', 'kept']);
    expect(loop.committed()).toEqual(['done', 'valueOf']);
    expect(loop.sh('cat __proto__ constructor toString')).toBe('mine\nmine\nmine\n');
  });

  test('are not found among the backups by a test runner, and links and modes come back as they were', async () => {
    const loop = await checkoutLoop();
    loop.write({
      'mine.test.js': "require('fs').appendFileSync(process.env.HOME + '/runs', 'run ');\n",
      tool: '#!/bin/sh\n',
    });
    loop.write({ ['n'.repeat(255)]: 'long\n' });
    loop.sh('ln -s a.txt link');
    const before = filesOf(loop.dir);
    await loop.once('rm link nnn*; chmod -x tool');
    expect(filesOf(loop.dir)).toEqual(before);
    loop.sh('node --test');
    expect(loop.read('../home/runs')).toBe('run ');
  });

  test('a log and a repository of their own come back after git clean', async () => {
    const loop = await checkoutLoop();
    loop.sh('echo mine > old.log; git init -q inner; echo inner > inner/file');
    await loop.once('git clean -ffdq; touch done');
    expect([loop.read('old.log'), loop.read('inner/file')]).toEqual(['mine\n', 'inner\n']);
  });
});

describe('a save by the person', () => {
  test("during the agent's turn joins the step", async () => {
    const loop = await livedIn();
    const running = loop.run(`touch done; ${PAUSE}`);
    await loop.meanwhile(() => loop.write({ 'a.txt': 'mine\n' }));
    expect((await running).output).toContain('joins its step');
    expect(loop.committed()).toEqual(['a.txt', 'done']);
  });

  test('that they commit during the turn is named when it leaves the branch, and stays under the ref', async () => {
    const loop = await livedIn();
    const running = loop.once(`${PAUSE}; ${REJECTED}`);
    await loop.meanwhile(() => loop.sh('echo mine > a.txt; git commit -qam "My own commit"'));
    expect(loop.sh(printedCommand((await running).output, 'joined the step'))).toContain('My own commit');
    expect(loop.history()).toContain('My own commit');
  });

  test('to their own untracked file during the turn is kept under a ref that the output names', async () => {
    const loop = await livedIn();
    const running = loop.once(`touch done; ${PAUSE}`);
    await loop.meanwhile(() => loop.write({ 'notes/todo.txt': 'newer notes\n' }));
    const { output } = await running;
    expect(loop.sh(printedCommand(output, 'changed during the cycle'))).toBe('newer notes\n');
    loop.sh(printedCommand(output, 'get it back'));
    expect(loop.has('done')).toBe(true);
  });

  test.each([
    ['kept', 'true'],
    ['rejected', 'false'],
  ])('during the checks of a step that is %s is not lost', async (outcome, result) => {
    const loop = await livedIn(['--verify', `if test -f done; then ${PAUSE}; ${result}; fi`]);
    loop.set('repairs: 0');
    const running = loop.once('touch done');
    await loop.meanwhile(() => loop.write({ 'a.txt': 'mine\n', 'new.txt': 'new\n', 'notes/todo.txt': 'newer\n' }));
    await running;
    expect(await loop.outcomes()).toEqual([outcome]);
    expect(loop.git('show', `${outcome === 'kept' ? 'HEAD' : 'refs/goal-loop/x/1'}:a.txt`)).toBe('mine');
    expect([loop.read('new.txt'), loop.read('notes/todo.txt')]).toEqual(['new\n', 'newer\n']);
  });

  test('between cycles is neither committed nor undone, even by git reset --hard', async () => {
    const loop = await livedIn();
    const script = steps('echo 1 > b.txt', 'git reset -q --hard', `echo agent >> a.txt; ${REJECTED}`, 'touch done');
    const running = loop.run(script, '--interval', '1h');
    await until(async () => (await loop.cycles()).length === 1);
    loop.write({ 'a.txt': 'mine\n', 'new.txt': 'new\n' });
    await loop.cli('revise', '--interval', '0s');
    expect((await running).code).toBe(0);
    expect(await loop.outcomes()).toEqual(['kept', 'rejected', 'rejected', 'kept']);
    expect(loop.committed()).toEqual(['done']);
    expect([loop.read('a.txt'), loop.read('new.txt')]).toEqual(['mine\n', 'new\n']);
  });

  test('to a tracked file that the checks write is backed up before that is put back', async () => {
    const loop = await checkoutLoop({ 'stats.json': '0\n' }, ['--verify', 'echo $$ > stats.json']);
    await loop.once('echo 1 > a.txt');
    loop.write({ 'stats.json': 'my figures\n' });
    await loop.run('touch done');
    expect(loop.sh('cat .git/goal-loop/x/workers/checkout/backup/earlier/stats.json/*')).toContain('my figures');
  });
});

test.each(['> run.log 2>&1', '> out.txt', '| tee out.txt'])('run %s inside the repository is no step', async (tail) => {
  const loop = await checkoutLoop();
  const [, command] = loop.agent(steps(`sleep 0.3; ${REJECTED}`, 'sleep 0.3; git add -A; touch done'));
  loop.sh(`node '${BIN}' run --max-cycles 2 --agent-cmd "${command}" ${tail}`);
  expect(await loop.outcomes()).toEqual(['rejected', 'kept']);
  expect(loop.committed()).toEqual(['done']);
  expect(loop.read(/\w+\.\w+/.exec(tail)?.[0])).toMatch(/cycle 1[\s\S]*protect[\s\S]*cycle 2[\s\S]*kept/);
});
