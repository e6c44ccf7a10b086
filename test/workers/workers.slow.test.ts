import { execSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { answers, hitsLimit, withClaude } from '../overnight/support/fake-claude.ts';
import { nightLoop, waitsAt } from '../overnight/support/night.ts';
import { until, writeFiles } from '../support/repo.ts';

const WRITES_PART = 'mkdir -p parts; echo $GOAL_LOOP_CARD > parts/$GOAL_LOOP_CARD';
/** Each card's agent stays until the test releases that card. */
const IN_TURN = waitsAt('$GOAL_LOOP_CARD');

const board = (cards, more = {}) => nightLoop({ cards, dod: `test $(ls parts | wc -l) -eq ${cards}`, ...more });
const workspaces = (loop) =>
  execSync(`ls -d ${loop.home}/.local/state/goal-loop/*/agent-*/repo`, { encoding: 'utf8' }).trim().split('\n');
const allReach = (loop, ...cards) => Promise.all(cards.map(loop.reached));

test("4 workers finish 40 cards with none worked twice, and leave the person's checkout alone", async () => {
  const loop = await board(40);
  loop.write({ 'cards.txt': 'edited\n', 'notes.txt': 'mine\n' });
  const before = loop.git('status', '--porcelain', '--branch');
  const { code, output } = await loop.run(`${WRITES_PART}; pwd >> "$OUT/places"`, '--workers', '4');
  expect(code, output).toBe(0);
  expect([loop.calls(), loop.commits()]).toEqual([40, 40]);
  expect(new Set((await loop.cycles()).map(({ card }) => card)).size).toBe(40);
  expect(new Set(loop.out('places').trim().split('\n')).size).toBe(4);
  expect((await loop.status()).cards).toMatchObject({ review: 40, todo: 0, 'in-progress': 0 });
  expect(loop.git('status', '--porcelain', '--branch')).toBe(before);
  expect([workspaces(loop).length, loop.git('for-each-ref', 'refs/goal-loop')]).toEqual([1, '']);
});

test('a same-line conflict goes back as a repair that spends no attempt', async () => {
  const loop = await board(2, { files: { line: 'start\n' }, settings: 'repairs: 0\ncard_attempts: 1' });
  const script = `${WRITES_PART}
if grep -q '^<<<<<<<' line; then echo both > line; else echo $GOAL_LOOP_CARD > line; ${IN_TURN}; fi`;
  const runner = loop.begin(script, '--workers', '2');
  await allReach(loop, 1, 2);
  [1, 2].forEach(loop.release);
  expect((await runner.result).code).toBe(0);
  expect(await loop.outcomes()).toEqual(['kept', 'repair', 'kept']);
  expect(loop.brief(3)).toContain('conflicts with it in line');
  expect(loop.git('show', 'goal-loop/x:line')).toBe('both');
});

test('conflict markers never land, also where the tip moves on during the repair', async () => {
  const loop = await board(3, { files: { line: 'start\n' } });
  const script = `${WRITES_PART}
case $GOAL_LOOP_CARD:$CALL in
[12]:[123]) echo $GOAL_LOOP_CARD > line; ${IN_TURN};;
3:*) ${IN_TURN};;
*:4) ${waitsAt('repair')};;
*) echo both > line;;
esac`;
  const runner = loop.begin(script, '--workers', '3');
  await allReach(loop, 1, 2, 3);
  [1, 2].forEach(loop.release);
  await loop.reached('repair');
  loop.release(3);
  await loop.recorded('settled', 3);
  loop.release('repair');
  expect((await runner.result).code).toBe(0);
  expect(await loop.outcomes()).toEqual(['kept', 'repair', 'kept', 'repair', 'kept']);
  expect(loop.git('log', '-p', 'goal-loop/x')).not.toContain('<<<<<<<');
});

test('a deletion of a file that another worker has changed is a conflict', async () => {
  const loop = await board(2, { files: { line: 'start\n' } });
  const script = `${WRITES_PART}; if [ $GOAL_LOOP_CARD = 1 ]; then echo 1 > line; else rm line; fi; ${IN_TURN}`;
  const runner = loop.begin(script, '--workers', '2');
  await allReach(loop, 1, 2);
  loop.release(1);
  await loop.recorded('settled');
  loop.release(2);
  expect((await runner.result).code).toBe(0);
  expect(await loop.outcomes()).toEqual(['kept', 'repair', 'kept']);
});

test.each([
  ['leaves git alone', ''],
  ['commits by itself', 'git add -A; git commit -qm mine'],
])('two steps that pass alone and fail together never both land, with an agent that %s', async (_, commit) => {
  const loop = await board(2, { flags: ['--verify', '! { test -f 1.port && test -f 2.port; }'] });
  const script = `${WRITES_PART}
if [ $CALL = 3 ]; then rm $GOAL_LOOP_CARD.port; else touch $GOAL_LOOP_CARD.port; ${commit}\n${IN_TURN}; fi`;
  const runner = loop.begin(script, '--workers', '2');
  await allReach(loop, 1, 2);
  [1, 2].forEach(loop.release);
  expect((await runner.result).code).toBe(0);
  expect(await loop.cycles()).toMatchObject([
    { outcome: 'kept' },
    { outcome: 'repair', reason: expect.stringContaining('verify') },
    { outcome: 'kept' },
  ]);
  expect(loop.git('log', '--format=', '--name-only', 'main..goal-loop/x').match(/\.port/g)).toHaveLength(1);
});

test('workers prefer cards that name different files', async () => {
  const loop = await nightLoop({ cards: 3, files: { 'cards.txt': 'Fix a.js\nTidy a.js\nMend b.js\n' } });
  loop.begin(IN_TURN, '--workers', '2');
  await loop.recorded('opened', 2);
  expect((await loop.status()).working).toMatchObject([
    { worker: 1, card: 1 },
    { worker: 2, card: 3 },
  ]);
});

test('an idle worker takes a card that is added while another is at work', async () => {
  const loop = await board(1);
  loop.begin(IN_TURN, '--workers', '2');
  await loop.reached(1);
  await loop.cli('board', 'create', 'One more', '--status', 'todo');
  await loop.reached(2);
  // The first card goes to whichever worker has its workspace first.
  expect((await loop.cards()).map(({ claimed_by }) => claimed_by).sort()).toEqual(['loop-x', 'loop-x-2']);
});

test('a SIGKILL half-way loses no step, and the same command finishes the board', async () => {
  const loop = await board(12);
  const runner = loop.begin(
    `${WRITES_PART}; [ $CALL -le 6 ] || [ $CALL -gt 10 ] || { ${waitsAt('$CALL')}; }`,
    '--workers',
    '4',
  );
  await allReach(loop, 7, 8, 9, 10);
  runner.child.kill('SIGKILL');
  await runner.result;
  const { code, output } = await loop.cli(...runner.child.spawnargs.slice(2));
  expect(code, output).toBe(0);
  const cut = (await loop.cycles()).filter(({ outcome }) => outcome === 'interrupted');
  expect(cut).toHaveLength(4);
  for (const { saved, card } of cut) expect(loop.git('show', `${saved}:parts/${card}`)).toBe(`${card}`);
  expect([loop.commits(), workspaces(loop).length, await loop.processesLeft()]).toEqual([12, 1, []]);
});

test('STOP ends every worker, and saves every step', async () => {
  const loop = await board(6);
  const runner = loop.begin(`${WRITES_PART}; ${IN_TURN}`, '--workers', '3');
  await allReach(loop, 1, 2, 3);
  expect((await loop.cli('status')).stdout.match(/cycle \d {2}card \d/g)).toHaveLength(3);
  loop.write({ STOP: '' });
  expect((await runner.result).code).toBe(3);
  expect(await loop.cycles()).toMatchObject(Array(3).fill({ outcome: 'interrupted', saved: expect.any(String) }));
  expect((await loop.status()).cards.todo).toBe(6);
  expect([loop.calls(), workspaces(loop).length, await loop.processesLeft()]).toEqual([3, 1, []]);
});

test('--max-cycles is never overshot', async () => {
  const loop = await board(12);
  expect((await loop.run(WRITES_PART, '--workers', '4', '--max-cycles', '6')).code).toBe(4);
  expect([loop.calls(), loop.commits()]).toEqual([6, 6]);
});

test('turns that run at once share what is left of --max-cost', async () => {
  const loop = await board(12);
  const spendsAll = `${WRITES_PART}; ${IN_TURN}\n${answers('Done.', { total_cost_usd: 0.25 })}`;
  const runner = loop.start([...withClaude(loop, spendsAll), '--workers', '4', '--max-cost', '1']);
  await allReach(loop, 1, 2, 3, 4);
  for (const call of [1, 2, 3, 4]) expect(loop.out(`args-${call}`)).toContain('--max-budget-usd 0.2500');
  for (let card = 1; card <= 12; card++) loop.release(card);
  await runner.result;
  expect(await loop.status()).toMatchObject({ reason: 'max_cost', cost_usd: 1 });
});

test('a usage limit makes all workers wait, and spends no cycle', async () => {
  const loop = await board(6);
  const script = `[ -e "$OUT/go-on" ] || {\n${hitsLimit(3600)}\n}\n${WRITES_PART}\n${answers('Done.')}`;
  const runner = loop.start([...withClaude(loop, script), '--workers', '3']);
  await until(async () => (await loop.status()).reason === 'limit');
  expect(loop.calls()).toBeLessThanOrEqual(3);
  loop.release('on');
  await loop.cli('continue');
  expect((await runner.result).code).toBe(0);
  expect(await loop.outcomes()).toEqual(Array(6).fill('kept'));
});

test.each(['checkout', 'own worktree'])(
  "a finished step waits while the branch is in the person's %s",
  async (where) => {
    const loop = await board(1);
    const runner = loop.begin(`${WRITES_PART}; ${IN_TURN}`, '--workers', '2');
    await loop.reached(1);
    const tree = where === 'checkout' ? '.' : '../look';
    if (tree !== '.') loop.git('worktree', 'add', '--detach', tree);
    loop.git('-C', tree, 'switch', 'goal-loop/x');
    loop.release(1);
    await until(async () => (await loop.status()).reason === 'hold');
    expect([loop.commits(), loop.git('-C', tree, 'status', '--porcelain')]).toEqual([0, '']);
    loop.git('-C', tree, 'switch', '--detach');
    expect((await runner.result).code).toBe(0);
    expect(await loop.outcomes()).toEqual(['kept']);
  },
);

test("an agent that commits on the loop's branch gets nothing past the gate, and undoes no other step", async () => {
  const loop = await board(2, { flags: ['--protect', 'guarded'] });
  const strays = 'git switch -q goal-loop/x; touch guarded; git add -A; git commit -qm mine';
  const runner = loop.begin(
    `${WRITES_PART}; [ $GOAL_LOOP_CYCLE != 1 ] || { ${strays}; }; ${IN_TURN}`,
    '--workers',
    '2',
  );
  await allReach(loop, 1, 2);
  loop.release(2);
  await loop.recorded('settled');
  loop.release(1);
  expect((await runner.result).code).toBe(0);
  expect(await loop.outcomes()).toEqual(['kept', 'rejected', 'kept']);
  expect(loop.git('log', '--format=', '--name-only', 'main..goal-loop/x')).toBe('parts/1\nparts/2');
});

test('a dozen workers run with no warning, each after its own set-up', async () => {
  const loop = await board(12, { files: { '.gitignore': 'ready\n' }, settings: 'setup: touch ready' });
  const runner = loop.begin(`test -f ready || exit 1; ${WRITES_PART}; ${waitsAt('all')}`, '--workers', '12');
  await until(() => loop.calls() === 12);
  loop.release('all');
  expect(await runner.result).toMatchObject({ code: 0, stderr: '' });
});

test('a workspace that has changes of no cycle is freed once they are saved', async () => {
  const loop = await board(4);
  const runner = loop.begin(`${WRITES_PART}; ${IN_TURN}`, '--workers', '2', '--mode', 'copilot');
  await allReach(loop, 1, 2);
  [1, 2].forEach(loop.release);
  await until(async () => {
    const { state, working } = await loop.status();
    return state === 'paused' && working.length === 0;
  });
  let quiet = 0;
  await until(() => {
    quiet = loop.has('.git/goal-loop/x/queue.lock') ? 0 : quiet + 1;
    return quiet > 10;
  });
  const [first, second] = workspaces(loop);
  writeFiles(second, { 'idea.txt': 'mine\n' });
  await loop.cli('stop');
  expect((await runner.result).output).toContain(`${second} had changes of no cycle`);
  expect([workspaces(loop), loop.git('show', 'refs/goal-loop/x/agent-2:idea.txt')]).toEqual([[first], 'mine']);
});
