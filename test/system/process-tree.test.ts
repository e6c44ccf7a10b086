import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { runProcess } from '../../src/system/process.ts';
import { statProcess } from '../../src/system/process-id.ts';
import { lookAtTree, MARKS, newMark } from '../../src/system/process-tree.ts';
import { until } from '../support/repo.ts';

/** A shell of the person's, in a session of its own. Gives its id, and the pid that its script prints. */
async function terminal(script, env = {}) {
  const shell = spawn('sh', ['-c', `${script}; wait`], { detached: true, env: { ...process.env, ...env } });
  onTestFinished(() => void process.kill(-shell.pid, 'SIGKILL'));
  const [printed] = await once(shell.stdout, 'data');
  return { shell: statProcess(shell.pid), job: Number(printed) };
}
const pidsOf = (tree) => lookAtTree(tree).map(({ pid }) => pid);

test('a marked job does not bring in the terminal that it runs in', async () => {
  const mark = newMark();
  const root = { ...statProcess(process.pid), pid: 2 ** 30 };
  const { job } = await terminal(`sleep 600 & ${MARKS}=other:${mark} sleep 600 & echo $!`);
  await until(() => pidsOf({ mark }).length > 0);
  expect(pidsOf({ mark, root })).toEqual([job]);
});

test('a daemon that got the pid of an ended process is not taken for it', async () => {
  const { shell } = await terminal('sleep 600 & echo $!');
  const ended = { pid: shell.pid, start: '0' };
  expect(pidsOf({ mark: newMark(), root: ended, seen: [ended], firstPid: ended.pid })).toEqual([]);
});

test('a process that only mentions the mark does not have it', async () => {
  const mark = newMark();
  await terminal('sleep 600 & echo $!', { LAST_SEARCH: mark, [MARKS]: `${mark}0` });
  expect([pidsOf({ mark }), pidsOf({ mark: '' })]).toEqual([[], []]);
});

test('a server that clears its environment is ended with the command that started it', async () => {
  const { stdout } = await runProcess('sh', ['-c', '(env -i sleep 600 & echo $!); sleep 2']);
  expect(statProcess(Number(stdout))).toBeUndefined();
});
