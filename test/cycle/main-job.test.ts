import { expect, test } from 'vitest';
import { statProcess } from '../../src/system/process-id.ts';
import { BROKEN_SUM, FIX_SUM, makeLoop, says, steps } from '../support/loop.ts';
import { makeRepo } from '../support/repo.ts';

const DONE = ['--dod', 'test -f done'];

test('a failing test becomes a card, is fixed and committed, and waits in review', async () => {
  const loop = await makeLoop(BROKEN_SUM, []);
  const run = await loop.run(`${FIX_SUM}\n${says({ summary: 'Add, do not subtract', learned: 'sum.js is ESM' })}`);
  expect(run.code, run.output).toBe(0);
  expect(run.stdout).toMatch(/cycle 1 +card 1: .*adds[\s\S]*kept[\s\S]*1 card waits in review/);
  expect(run.stdout).not.toContain('\x1b');
  expect(loop.git('log', '-1', '--format=%s|%D|%(trailers:key=Goal-Loop-Card)', 'goal-loop/x')).toBe(
    'Add, do not subtract|goal-loop/x|Goal-Loop-Card: 1',
  );
  expect(loop.git('status', '--porcelain', '--branch')).toBe('## main');
  expect(run.stdout).toMatch(/git diff main\.\.\.goal-loop\/x\n.*git merge goal-loop\/x\n$/);
  const [card] = await loop.cards();
  expect(card).toMatchObject({ id: 1, status: 'review' });
  expect(card.claimed_by).toBeUndefined();
  expect(card.body).toMatch(/^\d{4}-\d\d-\d\dT[\d:]+Z cycle-1: \w+ kept/m);
  expect(loop.read('.goal-loop/x/attempts/001.md')).toContain('Add, do not subtract');
  expect(loop.read('.goal-loop/x/memory/learnings.md')).toBe('- sum.js is ESM\n');
  expect(await loop.status()).toMatchObject({
    project: 'x',
    state: 'stopped',
    reason: 'dod',
    cycles: 1,
    cost_usd: 0,
    doubts: 0,
    dod: [{ command: 'npm test', passed: true }],
    cards: { backlog: 0, todo: 0, 'in-progress': 0, review: 1, done: 0, archived: 0 },
  });
  expect(await loop.cycles()).toMatchObject([
    { cycle: 1, card: 1, outcome: 'kept', commit: loop.git('rev-parse', 'goal-loop/x') },
  ]);
});

test('run --goal scaffolds and runs in one', async () => {
  const repo = makeRepo();
  const run = await repo.cli('run', '--goal', 'Make the file', ...DONE, '--agent-cmd', 'touch done');
  expect(run.code, run.output).toBe(0);
  expect(repo.git('show', '--name-only', '--format=', '--branches=goal-loop/*')).toBe('done');
});

test('a DoD of your own that is green at once exits 0, and says that nothing was done', async () => {
  const loop = await makeLoop({ done: '' }, DONE);
  expect(await loop.run('')).toMatchObject({ code: 0, stdout: expect.stringContaining('nothing was done') });
  expect(loop.calls()).toBe(0);
});

test('check exits 1 while a criterion is red, and 0 once all pass', async () => {
  const loop = await makeLoop({}, ['--dod', 'echo why; test -f done', '--dod', 'true']);
  expect(await loop.cli('check')).toMatchObject({ code: 1, stdout: expect.stringMatching(/why[\s\S]*1 of 2/) });
  loop.write({ done: '' });
  expect((await loop.cli('check')).code).toBe(0);
});

test('check names the failing tests', async () => {
  const loop = await makeLoop();
  expect((await loop.cli('check')).stdout).toBe('✗ node --test\n    adds: -1 == 5\n0 of 1 criteria pass.\n');
});

test('the agent gets the loop in its environment, and checks get CI and this goal-loop', async () => {
  const loop = await makeLoop({}, ['--dod', 'test "$CI" = 1 && goal-loop --version && test -f done']);
  await loop.run('echo "$GOAL_LOOP_PROJECT $GOAL_LOOP_CYCLE $GOAL_LOOP_CARD $GOAL_LOOP_ANCHOR" > done');
  expect(loop.landed('done')).toBe(`x 1 1 ${loop.anchor}\n`);
  expect((await loop.status()).reason).toBe('dod');
});

test('seeded cards are worked in order until the board is drained, and are marked unproven', async () => {
  const loop = await makeLoop({ 'list.md': '- [ ] One\n- [ ] Two\n' }, [
    '--dod',
    'goal-loop board drained',
    '--seed-backlog',
    'list.md',
  ]);
  const run = await loop.run(steps(`touch a\n${says({ status: 'progress', next: 'then b' })}`, 'touch b', 'touch c'));
  expect(run.code, run.output).toBe(0);
  expect((await loop.cycles()).map(({ card }) => card)).toEqual([1, 1, 2]);
  expect(loop.brief(2)).toContain('then b');
  expect(await loop.cards()).toMatchObject([1, 2].map((id) => ({ id, status: 'review', tags: ['unproven'] })));
});

test("a report's cards are worked, and each goes to review on its own proof", async () => {
  const loop = await makeLoop({}, ['--dod', 'test -f a -a -f b']);
  const cards = ['a', 'b'].map((name) => ({ title: `Make ${name}`, verify: `test -f ${name}` }));
  const run = await loop.run(steps(says({ cards }), says({ status: 'done' }), 'touch a', 'touch b'));
  expect(run.code, run.output).toBe(0);
  expect((await loop.cycles()).map(({ card, outcome }) => `${card} ${outcome}`)).toEqual([
    '1 unchanged',
    '2 unchanged',
    '2 kept',
    '3 kept',
  ]);
  expect((await loop.cards()).map(({ status }) => status)).toEqual(['review', 'review', 'review']);
});

test('a backlog card waits for its dependency, which counts once it is in review', async () => {
  const loop = await makeLoop({}, ['--dod', 'goal-loop board drained']);
  await loop.cli('board', 'create', 'First', '--priority', 'low');
  await loop.cli('board', 'create', 'Second', '--priority', 'critical', '--depends-on', '1');
  expect((await loop.run('touch "file$CALL"')).code).toBe(0);
  expect((await loop.cycles()).map(({ card }) => card)).toEqual([1, 2]);
});

test('a gain outside the tree is kept with no commit', async () => {
  const loop = await makeLoop({}, ['--dod', 'test -f ../deployed']);
  expect((await loop.run('touch ../deployed')).code).toBe(0);
  expect(await loop.cycles()).toMatchObject([{ outcome: 'kept', commit: null }]);
});

test('an agent that fails has its step saved and undone', async () => {
  const loop = await makeLoop({}, DONE);
  await loop.run('touch done; echo broke >&2; exit 9', '--max-cycles', '1');
  const [cycle] = await loop.cycles();
  expect(cycle).toMatchObject({ outcome: 'error', reason: expect.stringContaining('broke') });
  expect(loop.has('done')).toBe(false);
  expect(loop.git('show', '--name-only', '--format=', cycle.saved)).toBe('done');
});

test('outside git the loop runs with no commits, and says so', async () => {
  const loop = await makeLoop(BROKEN_SUM, ['--dod', 'node --test'], { git: false });
  const run = await loop.run(FIX_SUM);
  expect(run, run.output).toMatchObject({ code: 0, stdout: expect.stringContaining('not in git') });
  expect(await loop.cards()).toMatchObject([{ status: 'review' }]);
});

test('the brief stays within 8 KB beyond the goal, however much there is to tell', async () => {
  const loop = await makeLoop({}, [
    '--dod',
    'seq 100000; false',
    '--verify',
    'test ! -f bad || { seq 100000; false; }',
  ]);
  const words = (n) => `${n} ${'wörter '.repeat(500)}`;
  loop.set('card_attempts: 50');
  await loop.run(
    steps(
      ...Array.from(
        { length: 14 },
        (_, n) => `touch bad\n${says({ summary: words(n), tried: words(n), next: words(n), learned: words(n) })}`,
      ),
    ),
    '--max-cycles',
    '14',
  );
  expect(loop.brief(14)).toMatch(/Repair your last step[\s\S]*Tried on this card[\s\S]*Learnings/);
  expect(Buffer.byteLength(loop.brief(14))).toBeLessThanOrEqual(8192);
});

test('a brief template of your own is filled in', async () => {
  const loop = await makeLoop({}, DONE);
  loop.write({ '.goal-loop/x/mine.md': '{{goal}} in cycle {{cycle}}{{#card}}, card {{id}}{{/card}}' });
  loop.set('brief: mine.md');
  await loop.run('touch done');
  expect(loop.brief(1)).toBe('Get the checks green in cycle 1, card 1');
});

test('in the checkout, a cycle with a commit walks the files three times, and stages and commits once', async () => {
  const loop = await makeLoop({ 'work.txt': '' }, DONE);
  const trace = `${loop.outside}/trace`;
  const mark = `echo cycle >> '${trace}'; echo "$GOAL_LOOP_CYCLE" > work.txt`;
  await loop.start(['run', '--no-worktree', '--agent-cmd', mark, '--max-cycles', '4'], { env: { GIT_TRACE: trace } })
    .result;
  const third = loop.read(trace).split(/^cycle$/m)[3];
  const commands = [...third.matchAll(/built-in: git (status|diff|add|update-index|write-tree|commit)\s/g)].map(
    ([, name]) => name,
  );
  expect(commands).toEqual(['status', 'update-index', 'write-tree', 'commit', 'status', 'status']);
});

test('learnings that outgrow 4 KB move on, and a suggestion that is empty or too large waits', async () => {
  const loop = await makeLoop({}, DONE);
  const lines = Array.from({ length: 300 }, (_, n) => `- My own lesson number ${n}\n`).join('');
  loop.write({
    '.goal-loop/x/memory/learnings.md': lines,
    '.goal-loop/x/suggestions/001.md': '',
    '.goal-loop/x/suggestions/002.md': 'x'.repeat(2 << 20),
  });
  const run = await loop.run(steps('echo "Look closer" > "$GOAL_LOOP_ANCHOR/suggestions/001.md"', 'touch done'));
  expect(run).toMatchObject({ code: 0, stdout: expect.stringMatching(/002\.md is 2 MB, over the limit/) });
  expect(loop.brief(2)).toContain('Look closer');
  const [older, kept] = ['older', 'learnings'].map((name) => loop.read(`.goal-loop/x/memory/${name}.md`));
  expect(older + kept).toBe(lines);
  expect(kept.length).toBeLessThanOrEqual(4096);
});

test("run --detach --serve gives the dashboard's token to the person, and not to the log", async () => {
  const loop = await makeLoop({}, DONE);
  const { url, log, pid } = await loop.json('run', '--detach', '--serve', '--port', '0', '--agent-cmd', 'sleep 600');
  const answer = await fetch(url).finally(() => loop.cli('stop'));
  // It writes to its store until it exits.
  await expect.poll(() => statProcess(pid), { timeout: 20_000 }).toBeUndefined();
  expect(answer.status).toBe(200);
  expect(loop.read(log)).not.toContain(new URL(url).searchParams.get('token'));
});
