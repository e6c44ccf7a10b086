import { describe, expect, test } from 'vitest';
import { steps } from '../support/loop.ts';
import { until } from '../support/repo.ts';
import { nightLoop, waitsAt } from './support/night.ts';

const LONG_TURN = `touch part; ${waitsAt('turn')}`;

describe('STOP', () => {
  test.each([
    ["the agent's turn", LONG_TURN, [], 'interrupted'],
    ['a check', 'touch slow', [], 'interrupted'],
    ["an hour's wait", 'touch part', ['--interval', '1h'], 'kept'],
  ])('during %s ends the run with no further agent call', async (_, script, flags, outcome) => {
    const loop = await nightLoop({ flags: ['--verify', `test ! -f slow || { ${waitsAt('turn')}; }`] });
    const runner = loop.begin(script, ...flags);
    await (outcome === 'kept' ? loop.recorded('settled') : loop.reached('turn'));
    loop.write({ STOP: '' });
    expect((await runner.result).code).toBe(3);
    expect([loop.calls(), await loop.outcomes(), await loop.processesLeft()]).toEqual([1, [outcome], []]);
    expect(loop.git('status', '--porcelain')).toBe('?? STOP');
  });

  test('at the start is a refusal that says how to clear it', async () => {
    const loop = await nightLoop();
    loop.write({ STOP: '' });
    const { code, stderr } = await loop.run('touch done');
    expect([code, loop.calls()]).toEqual([2, 0]);
    expect(stderr).toContain(`rm ${loop.path('STOP')}`);
  });
});

describe('an agent that ignores SIGTERM, and its child that keeps writing', () => {
  const STUBBORN = `trap '' TERM INT HUP
$(command -v setsid) sh -c 'while echo old >> "$OUT/growing"; do sleep 0.02; done' >/dev/null 2>&1 &
${LONG_TURN}`;
  const NEXT = 'echo new >> "$OUT/growing"; sleep 0.2; touch done';

  test.each([
    ['SIGINT', 130],
    ['SIGTERM', 143],
    ['SIGHUP', 129],
    ['SIGKILL', null],
  ] as const)('are ended before any new agent starts, after %s', async (signal, exitCode) => {
    const loop = await nightLoop();
    const runner = loop.begin(steps(STUBBORN, NEXT));
    await loop.reached('turn');
    await until(() => loop.out('growing'));
    runner.child.kill(signal);
    if (signal === 'SIGINT') {
      await loop.recorded('stop-asked');
      runner.child.kill(signal);
    }
    expect((await runner.result).code).toBe(exitCode);
    if (exitCode) expect(await loop.processesLeft()).toEqual([]);
    expect((await loop.cli(...runner.child.spawnargs.slice(2))).code).toBe(0);
    expect(loop.out('growing')).toMatch(/^(old\n)+new\n$/);
    expect(await loop.cycles()).toMatchObject([{ outcome: 'interrupted', files: ['part'] }, { files: ['done'] }]);
  });
});

test.each([
  ['the first Ctrl-C', 130, (_, runner) => runner.child.kill('SIGINT')],
  ['stop --after-cycle', 3, (loop) => loop.cli('stop', '--after-cycle')],
])('%s lets the cycle finish', async (_, exitCode, ask) => {
  const loop = await nightLoop({ cards: 2 });
  const runner = loop.begin(LONG_TURN);
  await loop.reached('turn');
  await ask(loop, runner);
  await loop.recorded('stop-asked');
  loop.release('turn');
  expect((await runner.result).code).toBe(exitCode);
  expect(await loop.outcomes()).toEqual(['kept']);
  expect((await loop.status()).cards).toMatchObject({ review: 1, todo: 1 });
});

test('stop after a crash ends the old agent and saves its step', async () => {
  const loop = await nightLoop();
  const runner = loop.begin(LONG_TURN);
  await loop.reached('turn');
  runner.child.kill('SIGKILL');
  await runner.result;
  expect((await loop.cli('stop')).stdout).toContain('The runner had died');
  expect([loop.landed('part'), await loop.processesLeft()]).toEqual([undefined, []]);
});

test('a run goes on to its end when nobody reads its output any more', async () => {
  const loop = await nightLoop();
  const runner = loop.begin(steps(LONG_TURN, 'touch done'));
  await loop.reached('turn');
  runner.child.stdout.destroy();
  runner.child.stderr.destroy();
  loop.release('turn');
  expect((await runner.result).code).toBe(0);
});
