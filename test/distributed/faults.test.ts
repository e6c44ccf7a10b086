import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { statProcess } from '../../src/system/process-id.ts';
import { makeLoop } from '../support/loop.ts';
import { until, writeFiles } from '../support/repo.ts';
import { useCluster } from './support.ts';

const CARDS = 24;
/** While its worker's home has the file `hang`, the agent stops half way, and leaves its pid there. */
const AGENT = `echo begun > done/$GOAL_LOOP_CARD
if [ -f ~/hang ]; then echo $$ >> ~/hung; while [ -f ~/hang ]; do sleep 0.1; done; else sleep 0.5; fi
echo ok > done/$GOAL_LOOP_CARD`;

async function cardLoop(cards) {
  const flags = [
    '--dod',
    `test $(cat done/* | grep -c ok) -eq ${cards}`,
    '--verify',
    '! grep -rq begun done',
    '--seed-backlog',
    'cards.txt',
  ];
  const loop = await makeLoop(
    { 'done/.keep': '', 'cards.txt': Array.from({ length: cards }, (_, n) => `Part ${n}\n`).join('') },
    flags,
  );
  const landed = () =>
    loop
      .git('log', '--format=%(trailers:key=Goal-Loop-Card,valueonly)', '--branches=goal-loop')
      .split('\n')
      .filter(Boolean);
  return { ...loop, landed };
}

const hungAgents = (worker) => worker.read('hung').split('\n').filter(Boolean).map(Number);

async function hang(worker) {
  writeFiles(worker.home, { hung: '', hang: '' });
  await until(() => hungAgents(worker).length > 0);
}

const resume = ({ home }) => rmSync(join(home, 'hang'));

test('24 cards land once each, through a killed worker, a killed runner, a restarted server and a STOP', {
  timeout: 400_000,
}, async () => {
  const [cluster, loop] = [await useCluster(), await cardLoop(CARDS)];
  const run = () => loop.start(['run', '--workers', '4', '--agent-cmd', AGENT, ...cluster.flags]);
  const more = async (count) => {
    const wanted = Math.min(CARDS, loop.landed().length + count);
    await until(() => loop.landed().length >= wanted, `${wanted} cards`);
  };
  let runner = run();
  await until(async () => (await loop.status()).reason === 'workers');
  expect((await loop.cli('status')).stdout).toContain('No worker is taking jobs');
  let [a, b] = await Promise.all([cluster.worker('a', 2), cluster.worker('b', 2)]);
  await more(2);

  await hang(a);
  await a.kill();
  const orphans = hungAgents(a);
  // Its card is among those that land only once Temporal has given the turn to the other worker.
  const stuck = (await loop.status()).working.map(({ card }) => `${card}`);
  await hang(b);
  a = await cluster.worker('a', 2);
  await until(() => !orphans.some(statProcess), 'the orphaned agent to be ended');
  [a, b].map(resume);
  await until(() => stuck.every((card) => loop.landed().includes(card)) || loop.landed().length > 8);

  await hang(b);
  runner.child.kill('SIGKILL');
  await runner.result;
  const abandoned = hungAgents(b);
  runner = run();
  await until(() => !abandoned.some(statProcess), "the dead runner's agent to be ended");
  await cluster.stopServer();
  resume(b);
  await until(async () => /does not answer/.test((await loop.status()).message));
  await cluster.startServer();
  await more(1);

  await Promise.race([hang(a), hang(b)]);
  const stopped = Date.now();
  loop.write({ STOP: '' });
  await until(() => ![a, b].flatMap(hungAgents).some(statProcess), 'every agent to be ended');
  expect(Date.now() - stopped).toBeLessThan(10_000);
  const halted = await runner.result;
  expect(halted.code, halted.output).toBe(3);
  expect(halted.output).toMatch(/interrupted.*\n\s+saved; to get it back/);
  [a, b].map(resume);
  rmSync(loop.path('STOP'));

  const { code, output } = await run().result;
  expect(code, output).toBe(0);
  expect(
    loop
      .landed()
      .map(Number)
      .sort((x, y) => x - y),
  ).toEqual(Array.from({ length: CARDS }, (_, index) => index + 1));
  await loop.cli('finish');
  expect(cluster.refs()).toEqual([]);
});

test('what a worker sends after it was given up on is saved, and does not land', async () => {
  const [cluster, loop] = [await useCluster(), await cardLoop(1)];
  const slow = await cluster.worker('slow', 1, { WHO: 'slow' });
  const hung = hang(slow);
  const runner = loop.start(['run', '--agent-cmd', `echo $WHO > who; ${AGENT}`, ...cluster.flags]);
  await hung;
  slow.child.kill('SIGSTOP');
  await cluster.worker('quick', 1, { WHO: 'quick' });
  expect((await runner.result).code).toBe(0);
  slow.child.kill('SIGCONT');
  await until(() => cluster.refs().length > 0);
  expect(cluster.refs().filter((ref) => !ref.startsWith('refs/goal-loop/'))).toEqual([]);
  expect((await loop.cli('finish')).output).toContain('saved and not used');
  expect([loop.git('show', 'goal-loop/x:who'), loop.git('show', 'refs/goal-loop/x/late:who'), cluster.refs()]).toEqual([
    'quick',
    'slow',
    [],
  ]);
});

test('a long job sends few heartbeats, which are billed, and still hears of STOP', async () => {
  const [cluster, loop] = [await useCluster(), await cardLoop(1)];
  const worker = await cluster.worker('a', 1);
  const hung = hang(worker);
  const runner = loop.start(['run', '--agent-cmd', AGENT, ...cluster.flags]);
  await hung;
  // The runner and the worker each look once a second, so this is about eight seconds of work.
  await until(async () => (await cluster.calls('DescribeWorkflowExecution')) >= 16);
  expect(await cluster.calls('RecordActivityTaskHeartbeat')).toBeOneOf([1, 2]);
  loop.write({ STOP: '' });
  const { code, output } = await runner.result;
  expect([code, hungAgents(worker).filter(statProcess)], output).toEqual([3, []]);
  expect(output).toMatch(/interrupted.*\n\s+saved; to get it back/);
});
