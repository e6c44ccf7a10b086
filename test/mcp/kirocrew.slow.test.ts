import { describe, expect, test } from 'vitest';
import { openLoop } from '../../src/loop/loop.ts';
import { BROKEN_SUM, makeLoop } from '../support/loop.ts';
import { until } from '../support/repo.ts';
import { connect, connectedLoop } from './support.ts';

describe('autonudge_stop', () => {
  test('refuses each untrue reason with the red criteria, at no cost, and ends the loop once the goal is met', async () => {
    const loop = await connectedLoop();
    expect(await loop.refused('autonudge_stop', { reason: 'DoD met' })).toContain('`test -f done`');
    await loop.ok('monitor_start', { message: 'Go' });
    for (const reason of ['DoD met', 'sentinel', 'infra: too hard', 'the user asked', undefined])
      expect(await loop.refused('autonudge_stop', { reason })).toContain('still red:\n- `test -f done`');
    expect(await loop.status()).toMatchObject({ state: 'running', cycles: 0 });

    loop.write({ done: '' });
    expect(await loop.ok('autonudge_stop', { reason: 'DoD met' })).toMatch(/Cycle 1: kept[\s\S]*ended \(dod\)/);
    expect(loop.git('status', '--porcelain')).toBe('');
  });

  test('is not fooled by checks that a deleted test made green', async () => {
    const loop = await makeLoop(BROKEN_SUM);
    const { ok, refused } = await connect(loop);
    await ok('next');
    loop.write({ 'sum.test.js': '' });
    expect(await refused('autonudge_stop', { reason: 'DoD met' })).toMatch(/`node --test`[\s\S]*Cycle 1: rejected/);
    expect(loop.read('sum.test.js')).toContain('adds');
  });

  test('sees a goal that was met outside the files', async () => {
    const loop = await makeLoop({}, ['--dod', 'test -f ../done']);
    const { ok } = await connect(loop);
    await ok('next');
    loop.write({ '../done': '' });
    expect(await ok('autonudge_stop', { reason: 'definition of done met' })).toContain('ended (dod)');
  });

  test('passes on a wish to stop once the person has spoken', async () => {
    const loop = await connectedLoop();
    await loop.ok('next');
    openLoop({ cwd: loop.dir }).ledger.append({ type: 'paused', cause: 'chat' });
    await loop.refused('autonudge_stop', { reason: 'DoD met' });
    await loop.ok('autonudge_stop', { reason: 'The user asked me to' });
    expect(await loop.status()).toMatchObject({ state: 'stopped', reason: 'sentinel' });
  });

  test("can neither end nor tune a runner's loop", async () => {
    const loop = await connectedLoop();
    const runner = loop.start(['run', ...loop.agent('sleep 600')]);
    await until(() => loop.calls() === 1);
    for (const tool of ['autonudge_stop', 'monitor_start', 'monitor_update', 'done'])
      expect(await loop.refused(tool, tool === 'done' ? {} : { max_cycles: 1 })).toContain(`pid ${runner.child.pid}`);
    expect(await loop.status()).toMatchObject({ state: 'running', cycles: 0 });
  });

  test('ends the loop for a STOP file that is there', async () => {
    const loop = await connectedLoop();
    await loop.ok('next');
    loop.write({ STOP: '' });
    await loop.ok('autonudge_stop', { reason: 'sentinel' });
    expect(await loop.status()).toMatchObject({ state: 'stopped', reason: 'sentinel' });
  });
});

describe('bounds', () => {
  test("an agent may change its own with the count kept, and never passes the person's", async () => {
    const loop = await connectedLoop();
    loop.set('max_cycles: 3');
    expect(await loop.refused('monitor_start', { max_cycles: 30 })).toContain('set max_cycles to 3');
    expect((await loop.status()).state).toBe('idle');

    await loop.ok('monitor_start', { message: 'Mind the gap', max_cycles: 2 });
    expect(await loop.ok('done')).toContain('Mind the gap');
    for (const tool of ['monitor_update', 'monitor_start'])
      for (const max_cycles of [0, 4]) await loop.refused(tool, { max_cycles });
    expect(await loop.ok('monitor_update', { max_cycles: 3 })).toMatch(/so far: 1\..*max_cycles 3/);
    await loop.ok('done');
    expect(await loop.ok('done')).toContain('ended (max_cycles)');

    await loop.refused('monitor_start');
    await loop.refused('next');
    expect(await loop.ok('next', { yes: true })).toContain('cycle 4');
  });

  test("ending a run by its own bound does not renew the person's", async () => {
    const loop = await connectedLoop();
    loop.set('max_cycles: 5');
    await loop.ok('monitor_start', { max_cycles: 1 });
    expect(await loop.ok('done')).toContain('ended (max_cycles)');
    expect(await loop.refused('monitor_start')).toContain('limits that the person set');
  });

  test("a flag of the person's binds the run that an agent starts after it", async () => {
    const loop = await connectedLoop();
    expect((await loop.run('true', '--max-cycles', '1')).code).toBe(4);
    await loop.refused('monitor_start', { max_cycles: 1 });
    await loop.ok('next', { yes: true });
    await loop.refused('monitor_update', { max_cycles: 2 });
    expect(await loop.ok('done')).toContain('ended (max_cycles)');
  });

  test('a long interval is answered at once with the time to wait', async () => {
    const loop = await connectedLoop();
    await loop.refused('monitor_update', { interval_secs: 300 });
    await loop.ok('monitor_start', { interval_secs: 300 });
    expect(await loop.ok('done')).toMatch(/next cycle starts in [45]m/);
  });
});

test('what session_ledger_record took reaches the next brief when another process finishes the cycle', async () => {
  const loop = await connectedLoop();
  await loop.ok('next');
  await loop.refused('session_ledger_record');
  await loop.ok('session_ledger_record', {
    phase: 'probing',
    tried_approach: 'A cache',
    tried_rejected_because: 'stale',
  });
  await loop.ok('session_ledger_record', { next: 'Try an index', tried_approach: 'A pool', event_kind: 'progress' });

  const { stdout } = await loop.cli('done');
  expect(stdout).toContain('A cache (rejected: stale); A pool');
  expect(stdout).toMatch(/Planned next\s+Try an index/);
  expect(await (await connect(loop)).data('session_ledger_read')).toMatchObject({
    goal: 'Get the checks green',
    phase: 'probing',
    next: 'Try an index',
    tried: [{ cycle: 1, approach: 'A cache (rejected: stale); A pool' }],
    verdicts: [{ cycle: 1, outcome: 'unchanged' }],
  });
});

test("send_message reaches the person's channel and the log, with secrets masked", async () => {
  const loop = await connectedLoop();
  loop.set(`notify: {command: 'printf %s "$GOAL_LOOP_MESSAGE" > ../sent'}`);
  await loop.ok('next');
  await loop.ok('send_message', { title: 'Stuck', text: `on $(x) ghp_${'a'.repeat(36)}` });
  expect(loop.read('../sent')).toBe('Stuck: on $(x) [masked]');
  expect((await loop.cli('log')).stdout).toContain('The agent says: Stuck: on $(x) [masked]');
});
