import { expect, test } from 'vitest';
import { until } from '../support/repo.ts';
import { nightLoop, waitsAt } from './support/night.ts';

const LONG_TURN = `echo Thinking; ${waitsAt('turn')}; touch done`;

test('a detached run outlives its command, and status --watch and log --follow show it to its end', async () => {
  const loop = await nightLoop();
  const { code, stdout } = await loop.run(LONG_TURN, '--detach');
  expect(code).toBe(0);
  const [watch, follow] = [loop.start(['status', '--watch']), loop.start(['log', '--follow'])];
  await until(() => watch.seen.stdout.includes('Thinking') && follow.seen.stdout.includes('cycle 1'));
  const { state, pid } = await loop.status();
  expect([state, stdout]).toEqual(['running', expect.stringContaining(`pid ${pid}`)]);
  loop.release('turn');
  expect(await follow.result).toMatchObject({ code: 0, stdout: expect.stringContaining('kept') });
  await until(() => watch.seen.stdout.includes('stopped  The Definition of Done passes'));
  await until(() => loop.read('.goal-loop/x/logs/runner.log').includes('Goal met.'));
});

test('stop returns once a detached runner has saved its step', async () => {
  const loop = await nightLoop();
  await loop.run(`touch half; ${LONG_TURN}`, '--detach');
  await loop.reached('turn');
  expect((await loop.cli('stop')).stdout).toBe('x has stopped.\n');
  expect([loop.landed('half'), (await loop.status()).reason]).toEqual([undefined, 'sentinel']);
  expect(await loop.processesLeft()).toEqual([]);
});

test('what keeps a detached run from starting reaches the terminal, with the exit code of a run', async () => {
  const loop = await nightLoop();
  expect(await loop.cli('run', '--detach', '--agent', 'codex')).toMatchObject({
    code: 5,
    stderr: expect.stringContaining('codex is not on PATH'),
  });
  loop.write({ 'cards.txt': 'edited' });
  expect(await loop.run('true', '--detach', '--no-worktree')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('uncommitted changes in cards.txt'),
  });
});

test("a second runner is refused with the first one's pid", async () => {
  const loop = await nightLoop();
  const first = loop.begin(LONG_TURN);
  await loop.reached('turn');
  for (const flags of [[], ['--detach'], ['--workers', '2']]) {
    const second = await loop.cli(...first.child.spawnargs.slice(2), ...flags);
    expect(second).toMatchObject({ code: 2, stderr: expect.stringContaining(`pid ${first.child.pid}`) });
  }
});

test.each([[[]], [['--detach']]])('of three runners that start at once, one runs %j', async (flags) => {
  const loop = await nightLoop();
  const command = ['run', ...loop.agent(LONG_TURN), ...flags];
  const refused = [];
  for (const _ of [1, 2, 3]) loop.cli(...command).then((result) => result.code === 2 && refused.push(result));
  await until(() => refused.length === 2);
  await loop.reached('turn');
  const { pid } = await loop.status();
  for (const { stderr } of refused) expect(stderr).toContain(`already running (pid ${pid})`);
  expect(loop.calls()).toBe(1);
});

test('status lists every loop, and tells a dead runner from a live one', async () => {
  const loop = await nightLoop();
  await loop.cli('scaffold', '--project', 'y', '--goal', 'Another', '--dod', 'test -f other');
  const agent = loop.agent(waitsAt('$GOAL_LOOP_PROJECT'));
  const x = loop.start(['run', 'x', '--no-worktree', ...agent]);
  await loop.reached('x');
  expect((await loop.cli('run', 'y', '--no-worktree', ...agent)).stderr).toContain('The loop x is using this checkout');
  const y = loop.start(['run', 'y', ...agent]);
  await loop.reached('y');
  x.child.kill('SIGKILL');
  await x.result;
  expect(await loop.status()).toMatchObject([
    { project: 'x', state: 'stopped', crashed: true },
    { project: 'y', state: 'running', pid: y.child.pid },
  ]);
});
