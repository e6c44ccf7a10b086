import { join } from 'node:path';
import { expect, test } from 'vitest';
import { statProcess } from '../../src/system/process-id.ts';
import { makeLoop } from '../support/loop.ts';
import { until } from '../support/repo.ts';

const NODE_OPTIONS = `--require "${join(import.meta.dirname, 'like-macos.cjs')}"`;
const BLIND = { env: { NODE_OPTIONS, PS: 'forbidden' } };

test('where ps cannot run, a live runner is not taken for dead, and checks still run', async () => {
  const loop = await makeLoop({}, ['--dod', 'test -f done']);
  expect((await loop.start(['check'], BLIND).result).output).toMatch(/✗ test -f done/);
  const running = loop.start(['run', ...loop.agent('until [ -f "$OUT/go" ]; do sleep 0.1; done; touch done')], {
    env: { NODE_OPTIONS },
  });
  await until(() => loop.calls() === 1);
  const status = JSON.parse((await loop.start(['status', '--json'], BLIND).result).stdout);
  expect(status).toMatchObject({ state: 'running', crashed: false });
  loop.write({ '../go': '' });
  expect((await running.result).code).toBe(0);
});

test("where ps shows no environment, an agent's orphaned shells are ended", async () => {
  const loop = await makeLoop({}, ['--dod', 'test -f done']);
  const shell = (name) => `echo $$ > $HOME/../${name}; while :; do sleep 1; done`;
  loop.write({
    '../apart.cjs': `require('child_process').spawn('sh', ['-c', '${shell('apart')}'], { detached: true, stdio: 'ignore' }).unref(); setTimeout(() => {}, 2500);`,
  });
  const script = `(sh -c '${shell('plain')}' >/dev/null 2>&1 &); node $HOME/../apart.cjs; touch done`;
  const { code, output } = await loop.start(['run', ...loop.agent(script)], { env: { NODE_OPTIONS } }).result;
  const left = ['plain', 'apart'].map((name) => Number(loop.read(`../${name}`))).filter(statProcess);
  for (const pid of left) process.kill(pid);
  expect([code, left], output).toEqual([0, []]);
});

test('where ps cannot run, an agent that is out of time is ended with its jobs', async () => {
  const loop = await makeLoop({}, ['--dod', 'test -f done']);
  const flags = ['--cycle-timeout', '2s', '--max-cycles', '1'];
  await loop.start(['run', ...flags, ...loop.agent('sleep 600 & echo $! > $OUT/job; wait')], BLIND).result;
  expect(statProcess(Number(loop.read('../job')))).toBeUndefined();
});
