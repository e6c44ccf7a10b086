import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BROKEN_SUM, FIX_SUM, makeLoop, says, steps } from '../support/loop.ts';
import { makeRepo, until } from '../support/repo.ts';

const DONE = ['--dod', 'test -f done'];

test.each(['Shall I go on?', '<promise>COMPLETE</promise> LOOP_COMPLETE EXIT_SIGNAL: true {"status": "done"}'])(
  'an agent that only says %j gets no commit and no success',
  async (words) => {
    const loop = await makeLoop();
    const run = await loop.run(`echo '${words}'`, '--max-cycles', '2');
    expect(run.code).toBe(4);
    expect(loop.git('rev-list', '--count', 'goal-loop/x')).toBe('1');
    expect(await loop.cards()).toMatchObject([{ status: 'todo', body: expect.stringContaining(words.slice(0, 14)) }]);
  },
);

test('an echoed brief is no report, and a silent fix succeeds', async () => {
  const loop = await makeLoop();
  expect((await loop.run(steps('cat "$BRIEF"', FIX_SUM))).code).toBe(0);
  expect((await loop.cycles()).map(({ outcome }) => outcome)).toEqual(['unchanged', 'kept']);
  expect(await loop.cards()).toHaveLength(1);
  expect(loop.has('.goal-loop/x/memory/learnings.md')).toBe(false);
});

test('a DoD that is met on the last allowed cycle is a success, and one that is still red is not', async () => {
  const loop = await makeLoop();
  expect((await loop.run(steps('', FIX_SUM), '--max-cycles', '1')).code).toBe(4);
  expect((await loop.status()).reason).toBe('max_cycles');
  expect((await loop.run(steps('', FIX_SUM), '--max-cycles', '1')).code).toBe(0);
});

test.each([[['--max-cycles=3']], [['--max-cycles', ' 3']]])('%j gives three agent calls', async (flags) => {
  const loop = await makeLoop({}, DONE);
  expect((await loop.run('', ...flags)).code).toBe(4);
  expect(loop.calls()).toBe(3);
});

test('a bad or misspelt limit is refused before any agent call', async () => {
  const loop = await makeLoop({}, DONE);
  for (const flags of [...['abc', '-1', '1.5', '0', ''].map((n) => ['--max-cycles', n]), ['--max-cycle', '3']]) {
    expect(await loop.run('', ...flags)).toMatchObject({ code: 2, stderr: expect.stringContaining('--max-cycle') });
  }
  expect(loop.calls()).toBe(0);
  expect(loop.git('branch', '--format=%(refname:short)')).toBe('main');
});

test('a criterion whose program is not installed is refused with its line, and nothing changes', async () => {
  const loop = await makeLoop({}, DONE);
  loop.write({ '.goal-loop/x/LOOP.md': loop.read('.goal-loop/x/LOOP.md').replace('test -f done', 'no-such-command') });
  const run = await loop.run('');
  expect(run).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^goal-loop: .*LOOP\.md:\d+: .*no-such-command.*Install.*\n$/),
  });
  expect(loop.git('branch', '--format=%(refname:short)')).toBe('main');
});

test('a start with STOP present says how to clear it', async () => {
  const loop = await makeLoop({}, DONE);
  loop.write({ STOP: '' });
  expect(await loop.run('')).toMatchObject({ code: 2, stderr: expect.stringContaining(`rm ${loop.path('STOP')}`) });
  expect(loop.calls()).toBe(0);
});

test('an idle agent leads to a hold that names the red criterion, and ends well when the file appears', async () => {
  const loop = await makeLoop({}, ['--dod', 'test -f approved']);
  const run = loop.start(['run', ...loop.agent('')]);
  await until(() => run.seen.stdout.includes('Stuck'));
  expect(await loop.status()).toMatchObject({
    state: 'waiting',
    reason: 'hold',
    message: expect.stringContaining('test -f approved'),
  });
  expect(loop.calls()).toBe(6);
  loop.write({ approved: '' });
  expect((await run.result).code).toBe(0);
  expect(loop.calls()).toBe(6);
});

test('a card that always fails is blocked with its reasons, and the others reach review', async () => {
  const loop = await makeLoop({ 'list.txt': 'One\nTwo\nThree\n' }, [
    ...DONE,
    '--seed-backlog',
    'list.txt',
    '--protect',
    'list.txt',
  ]);
  const run = await loop.run(
    'if [ "$GOAL_LOOP_CARD" = 1 ]; then echo x > list.txt; else touch "file$CALL"; fi',
    '--max-cycles',
    '7',
  );
  expect(await loop.cards()).toMatchObject([
    { id: 1, blocked: true, block_reason: expect.stringContaining('scope: list.txt') },
    { id: 2, status: 'review' },
    { id: 3, status: 'review' },
  ]);
  expect(run.stdout.slice(run.stdout.lastIndexOf('Stopped.'))).toMatch(
    /2 cards wait in review[\s\S]*Card 1 is blocked/,
  );
});

test("neither the agent nor a check hangs on the runner's open stdin", async () => {
  const loop = await makeLoop({}, ['--dod', 'cat; test -f done']);
  expect((await loop.run('cat; touch done')).code).toBe(0);
});

test('a 300 KB goal is delivered whole, and an agent may leave it unread', async () => {
  const loop = await makeLoop({}, DONE);
  const goal = Array.from({ length: 15_000 }, (_, n) => `Line ${n} of the goal.`).join('\n');
  loop.write({ '.goal-loop/x/GOAL.md': goal });
  expect((await loop.cli('run', '--agent-cmd', 'true', '--max-cycles', '1')).code).toBe(4);
  expect((await loop.run('touch done')).code).toBe(0);
  expect(loop.brief(1)).toContain(goal);
});

test("a marker's text reaches card, brief and commit unchanged, in a folder with an awkward name", async () => {
  const text = `TODO: say "hi" it's \`x\` $(touch canary) {{goal}}`;
  const repo = makeRepo({ 'a b.js': `// ${text}\nlet a = 1;\n` }, { name: 'Jürgen Müller/my app (1)' });
  const agent = 'cat > "$HOME/../brief"; echo "let a = 2;" > "a b.js"';
  const run = await repo.cli(
    'run',
    '--goal',
    "It's $(touch canary)",
    '--dod',
    'goal-loop discover --check',
    '--agent-cmd',
    agent,
  );
  expect(run.code, run.output).toBe(0);
  expect((await repo.json('board', 'list'))[0].title).toContain(text);
  expect(repo.read(`${repo.outside}/brief`)).toContain(text);
  expect(repo.git('log', '-1', '--format=%B', '--branches=goal-loop/*')).toContain(text);
  expect(readdirSync(repo.outside, { recursive: true }).filter((path) => path.endsWith('/canary'))).toEqual([]);
});

test('one real marker that moves down a line each cycle has exactly one card, ever', async () => {
  const files = { 'a.js': '// TODO: the only one\n', 'node_modules/dep/index.js': '// TODO: not ours\n' };
  const loop = await makeLoop(files, ['--dod', 'false # TODO', '--discovery', 'todo']);
  const script = `{ echo "let a$CALL;"; cat a.js; } > "$OUT/a"; cp "$OUT/a" a.js\n${says({ summary: 'TODO: more', learned: 'TODO' })}`;
  await loop.run(script, '--max-cycles', '3');
  await loop.cli('board', 'edit', '1', '--title', 'Reworded');
  await loop.run(script, '--max-cycles', '2');
  expect((await loop.status()).cycles).toBe(5);
  expect(await loop.cards()).toMatchObject([{ id: 1, title: 'Reworded' }]);
});

test('old markers wait in backlog while a test is red', async () => {
  const loop = await makeLoop({ ...BROKEN_SUM, 'old.js': '// FIXME: some day\n' });
  expect((await loop.run(FIX_SUM)).code).toBe(0);
  expect((await loop.cards()).map(({ status }) => status)).toEqual(['review', 'backlog']);
  expect((await loop.cli('board', 'drained')).code).toBe(0);
});
