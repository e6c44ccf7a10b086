import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { appendFileSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { PROCESS_PLACE } from '../../src/system/process-id.ts';
import { steps } from '../support/loop.ts';
import { BIN, writeFiles } from '../support/repo.ts';
import { fault, nightLoop, waitsAt } from './support/night.ts';

const STEPS = { kept: 'echo 1 > part', rejected: 'echo 1 > part; echo 1 > guarded' };
const setUp = (inCheckout = false) => nightLoop({ inCheckout, cards: 1, flags: ['--protect', 'guarded'] });
const crash = (loop, script, entry, n, ...flags) =>
  loop.start(['run', ...loop.agent(script), ...flags], { env: fault('kill', entry, n) }).result;

function moveByHand(loop, status) {
  const [name] = readdirSync(loop.path('.goal-loop/x/board/tasks'));
  const file = `.goal-loop/x/board/tasks/${name}`;
  loop.write({ [file]: loop.read(file).replace('status: in-progress', `status: ${status}`) });
}

describe('a process that ends between two writes of a verdict', () => {
  const NEXT = [
    (loop) => loop.run('true', '--max-cycles', '1'),
    (loop) => loop.cli('next'),
    (loop) => loop.cli('suggest', 'Go on'),
  ];

  test.each(['kept', 'rejected'])('has a %s step completed by the next command', async (outcome) => {
    for (let n = 1; ; n++) {
      const loop = await setUp();
      expect((await crash(loop, STEPS[outcome], 'verdict', n)).signal).toBe('SIGKILL');
      if (loop.ledger().includes('"settled"')) return expect(n).toBeGreaterThan(5);
      const next = await NEXT[n % NEXT.length](loop);
      expect([0, 4], next.output).toContain(next.code);

      const where = `before write ${n}`;
      const [cycles, [card]] = await Promise.all([loop.cycles(), loop.cards()]);
      expect(
        cycles.filter(({ cycle }) => cycle === 1),
        where,
      ).toMatchObject([{ outcome }]);
      expect(card.body.match(/Z cycle-1: /g), where).toHaveLength(1);
      expect(card.status === 'review', where).toBe(outcome === 'kept');
      expect(loop.commits(), where).toBe(outcome === 'kept' ? 1 : 0);
      expect(loop.git('show', `${cycles[0].commit ?? cycles[0].saved}:part`), where).toBe('1');
      expect(loop.git('status', '--porcelain'), where).toBe('');
      expect(loop.read('.goal-loop/x/attempts/001.md'), where).toContain(outcome);
    }
  });

  test('has its card in review in time for review approve', async () => {
    const loop = await setUp();
    await crash(loop, STEPS.kept, 'verdict', 1);
    const { code, output } = await loop.cli('review', 'approve', '1');
    expect(code, output).toBe(0);
    expect([loop.commits(), await loop.cards()]).toMatchObject([1, [{ status: 'done' }]]);
  });

  test.each(['done', 'backlog'])('does not reverse a move of the card to %s', async (status) => {
    const loop = await setUp();
    await crash(loop, STEPS.kept, 'verdict', 1);
    moveByHand(loop, status);
    await loop.cli('stop');
    expect(await loop.cards()).toMatchObject([{ status }]);
    expect(loop.commits()).toBe(1);
  });

  test.each([[['--no-worktree']], [[]]])('does not reverse a reset of the branch %j', async (flags) => {
    const loop = await setUp();
    await crash(loop, STEPS.kept, 'cycle', 0, ...flags);
    expect(loop.commits()).toBe(1);
    if (flags.length === 0) loop.git('branch', '-f', 'goal-loop/x', 'main');
    else loop.git('reset', '--hard', 'main');
    await loop.cli('stop');
    expect(loop.commits()).toBe(0);
    expect(await loop.cycles()).toMatchObject([{ outcome: 'interrupted', saved: 'refs/goal-loop/x/1' }]);
    expect(await loop.cards()).toMatchObject([{ status: 'todo' }]);
  });

  test('records the commit although the person has switched branches, and leaves their files alone', async () => {
    const loop = await setUp(true);
    await crash(loop, STEPS.kept, 'cycle', 0);
    loop.git('switch', 'main');
    loop.write({ 'cards.txt': 'mine\n' });
    await loop.cli('stop');
    expect(await loop.cycles()).toMatchObject([{ outcome: 'kept', commit: loop.git('rev-parse', 'goal-loop/x') }]);
    expect([loop.git('branch', '--show-current'), loop.read('cards.txt')]).toEqual(['main', 'mine\n']);
  });
});

describe('a runner that is killed during a turn', () => {
  async function killed(inCheckout = false) {
    const loop = await setUp(inCheckout);
    const runner = loop.begin(`echo half > part; ${waitsAt('turn')}`);
    await loop.reached('turn');
    runner.child.kill('SIGKILL');
    await runner.result;
    return { loop, pid: runner.child.pid };
  }

  test('is told from a live one, and the same command saves its step and goes on', async () => {
    const { loop } = await killed();
    expect(await loop.status()).toMatchObject({ state: 'stopped', crashed: true, pid: null });
    expect((await loop.cli('log', '--follow')).stderr).toContain('The runner has died');
    const { code, output } = await loop.run('touch done');
    expect(code, output).toBe(0);
    expect(output).toContain('refs/goal-loop/x/1');
    expect(loop.git('show', 'refs/goal-loop/x/1:part')).toBe('half');
    expect(loop.landed('part')).toBeUndefined();
    expect(await loop.outcomes()).toEqual(['interrupted', 'kept']);
    expect(await loop.processesLeft()).toEqual([]);
  });

  test('has neither a card move nor a commit of the person reversed', async () => {
    const { loop } = await killed(true);
    moveByHand(loop, 'done');
    loop.git('add', 'part');
    loop.git('commit', '-m', 'Mine');
    await loop.cli('stop');
    expect(await loop.cards()).toMatchObject([{ status: 'done' }]);
    expect([loop.git('log', '-1', '--format=%s'), loop.read('part')]).toEqual(['Mine', 'half\n']);
  });

  test("is recovered past a torn ledger line, its own stale locks and git's", async () => {
    const { loop, pid } = await killed();
    appendFileSync(loop.path('.goal-loop/x/ledger.jsonl'), '{"v":1,"at":"2026-01-01T00:00:00Z","type":"verd');
    for (const lock of ['x/ledger.lock', 'x/queue.lock', '.lease.lock'])
      loop.write({ [`.git/goal-loop/${lock}`]: `${pid}_0_${PROCESS_PLACE}` });
    loop.write({ '.git/HEAD.lock': '', '.git/refs/heads/goal-loop/x.lock': '' });
    const { code, output } = await loop.run('touch done');
    expect(code, output).toBe(0);
    for (const line of loop.ledger().trim().split('\n')) expect(JSON.parse(line)).toHaveProperty('type');
  });

  test('is not taken for a process that has its pid now, which is left alone', async () => {
    const { loop, pid } = await killed();
    const bystander = loop.start(['status', '--watch']).child;
    const agent = '.git/goal-loop/x/workers/1/agent.json';
    const ledger = loop.ledger().replace(`"pid":${pid},`, `"pid":${bystander.pid},`);
    loop.write({
      '.goal-loop/x/ledger.jsonl': ledger,
      '.git/goal-loop/x/anchor/ledger.jsonl': ledger,
      [agent]: JSON.stringify({ ...JSON.parse(loop.read(agent)), pid: bystander.pid }),
    });
    expect((await loop.run('touch done')).code).toBe(0);
    expect([bystander.exitCode, bystander.signalCode]).toEqual([null, null]);
  });
});

test("a claim of the loop's that no run holds is freed", async () => {
  const loop = await setUp();
  await loop.cli('board', 'pick', '--claim', 'loop-x-3', '--move', 'in-progress');
  expect(await loop.cards()).toMatchObject([{ claimed_by: 'loop-x-3' }]);
  expect((await loop.run('touch done')).code).toBe(0);
  expect(await loop.cycles()).toMatchObject([{ card: 1 }]);
});

describe('a full disk', () => {
  test('that git meets ends with exit 5 and the step in the files, and the same command saves it', async () => {
    const loop = await setUp();
    const big = randomBytes(400_000).toString('hex');
    writeFiles(loop.outside, { big });
    const command = ['run', ...loop.agent(steps('ln "$OUT/big" big', 'touch done'))];
    const limited = ['-c', 'ulimit -f 100; exec "$@"', 'sh', process.execPath, BIN, ...command];
    const full = spawnSync('/bin/sh', limited, { cwd: loop.dir, env: loop.env, encoding: 'utf8' });
    expect(full.status, full.stderr).toBe(5);
    expect((await loop.cli(...command)).code).toBe(0);
    expect(loop.git('show', 'refs/goal-loop/x/1:big') === big).toBe(true);
  });

  test.each([
    ['started', 0],
    ['opened', 0],
    ['verdict', 0],
    ['verdict', 1],
    ['verdict', 2],
    ['cycle', 0],
    ['cycle', 2],
    ['cycle', 4],
    ['ended', 0],
  ])('at %s + %i ends with exit 5 and readable files, and the same command resumes', async (entry, n) => {
    const loop = await setUp();
    const command = ['run', ...loop.agent(steps('touch done', 'touch done'))];
    const full = await loop.start(command, { env: fault('full', entry, n) }).result;
    expect(full.code, full.output).toBe(5);
    expect(full.output).toContain('The disk is full');
    expect(await loop.status()).toMatchObject({ problems: [], pid: null });

    const again = await loop.cli(...command);
    expect(again.code, again.output).toBe(0);
    expect(loop.commits()).toBe(1);
    expect(await loop.cards()).toMatchObject([{ status: 'review' }]);
  });
});
