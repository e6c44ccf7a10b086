import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useClient } from '../real-agents/support/clients.ts';
import { BROKEN_SUM, FIX_SUM, makeLoop, says } from '../support/loop.ts';
import { makeRepo, PROJECT_ROOT, until, writeFiles } from '../support/repo.ts';
import { useCluster } from './support.ts';

const DONE = ['--dod', 'test -f done'];

test('a worker sets each workspace up once, repairs a step, reviews and confirms, and nothing of that runs on the runner', async () => {
  const cluster = await useCluster();
  const files = { ...BROKEN_SUM, '.gitignore': 'node_modules\nbuilt\n' };
  const loop = await makeLoop(files, [
    '--dod',
    'node --test',
    '--verify',
    'echo >> ~/checks; test -f node_modules/dep && ! grep BAD sum.js',
  ]);
  loop.set('setup: echo once >> ~/setups; mkdir node_modules; touch node_modules/dep stray');
  loop.env.TEMPORAL_NAMESPACE = 'other';
  const worker = await cluster.worker('a', 1, { TEMPORAL_NAMESPACE: 'other', AGENT_SEAT: 'the-workers-own-seat' });
  const agent = `cat > ~/brief; echo "seat $AGENT_SEAT$TEMPORAL_NAMESPACE"
if grep -q BAD sum.js; then cat "$(grep -o '/[^ \`]*logs/[^ \`]*log' ~/brief | tail -1)" > ~/log; ${FIX_SUM}; ${says({ summary: 'Add up' })}
else ${FIX_SUM}; echo '// BAD' >> sum.js; echo Thinking hard; until [ -f ~/go ]; do sleep 0.1; done; fi`;
  const runner = loop.start([
    'run',
    '--agent-cmd',
    agent,
    '--reviewer-cmd',
    `touch ~/reviewed; echo '{"findings": []}'`,
    ...cluster.flags,
  ]);
  await until(async () => (await loop.status()).working[0]?.action === 'Thinking hard');
  writeFiles(worker.home, { go: '' });
  const { code, output } = await runner.result;

  expect(code, output).toBe(0);
  expect((await loop.cycles()).map(({ outcome }) => outcome)).toEqual(['repair', 'kept']);
  expect(loop.git('show', '--format=%s', '--name-only', 'goal-loop/x').split(/\n+/)).toEqual(['Add up', 'sum.js']);
  // The agent's, the checks', and the new one in which the criteria are confirmed.
  expect([worker.read('setups'), worker.read('log').trim()]).toEqual([
    'once\n'.repeat(3),
    expect.stringContaining('// BAD'),
  ]);
  expect(worker.read('brief')).not.toContain(loop.outside);
  const traces = ['setups', 'checks', 'reviewed'];
  expect([worker.home, loop.home].map((home) => traces.filter((name) => existsSync(join(home, name))))).toEqual([
    traces,
    [],
  ]);
  expect(loop.read('.goal-loop/x/logs/001.log')).toContain('seat the-workers-own-seat\n');

  const temporal = (...args) =>
    execFileSync('temporal', ['workflow', ...args, '--address', cluster.address, '-n', 'other', '-o', 'json'], {
      encoding: 'utf8',
    });
  const histories = JSON.parse(temporal('list')).map(({ execution }) => temporal('show', '-w', execution.workflowId));
  const payloads = histories
    .join()
    .match(/(?<="data": ")[^"]+/g)
    .map((data) => Buffer.from(data, 'base64').toString());
  expect(payloads.length).toBeGreaterThan(8);
  expect(payloads.filter((payload) => payload.length > 400 || payload.includes('own-seat'))).toEqual([]);
});

test('the finish line does not see an ignored file that the agent left on the worker', async () => {
  const cluster = await useCluster();
  const loop = await makeLoop({ '.gitignore': 'built\n' }, ['--dod', 'test -f built']);
  await cluster.worker('a', 1);
  const { code } = await loop.cli(
    'run',
    '--agent-cmd',
    'touch built; date +%N > other',
    '--max-cycles',
    '2',
    ...cluster.flags,
  );
  expect([code, (await loop.status()).met]).toEqual([4, false]);
});

test("a real agent works in the worker's sandbox, on a shallow clone, with 3 MB of output from a check", async () => {
  const cluster = await useCluster();
  const loop = await makeLoop({ a: '1' }, ['--dod', 'seq 500000; test -f done', '--sandbox', '--agent', 'claude']);
  loop.git('commit', '-q', '--allow-empty', '-m', 'Second');
  loop.write({ '.git/shallow': `${loop.git('rev-parse', 'HEAD')}\n` });
  const machine = makeRepo();
  const script = [{ shell: 'touch done; touch "$HOME/leak"' }, { text: 'Done.' }, { text: '{"findings": []}' }];
  await useClient(machine, 'claude', script);
  await cluster.worker('a', 1, machine.env);
  const { code, output } = await loop.cli('run', ...cluster.flags);
  expect([code, machine.has('../home/leak')], output).toEqual([0, false]);
  expect(output).toMatch(/sandbox blocked a write to \S+leak[\s\S]*for each kept step/);
});

test('bad addresses are refused with the cause, before anything changes', async () => {
  const cluster = await useCluster();
  const loop = await makeLoop({}, DONE);
  loop.git('remote', 'add', 'origin', 'git@example.com:me/app.git');
  const run = (...flags) => loop.cli('run', '--agent-cmd', 'touch done', ...flags);
  const cases = [
    [['--temporal', cluster.address], 2, 'go together'],
    [
      ['--temporal', cluster.address, '--exchange', 'https://example.com/me/app'],
      2,
      'is origin, and goal-loop never pushes there',
    ],
    [['--temporal', cluster.address, '--exchange', 'https://me:hunter2@example.com/x.git'], 2, 'a password or a token'],
    [['--temporal', cluster.address, '--exchange', `${cluster.exchange}-none`], 5, 'failed on the exchange'],
  ];
  for (const [flags, code, words] of cases)
    expect(await run(...flags)).toMatchObject({ code, stderr: expect.stringContaining(words) });
  loop.env.TEMPORAL_NAMESPACE = 'none';
  expect(await run(...cluster.flags)).toMatchObject({ code: 5, stderr: expect.stringContaining('TEMPORAL_NAMESPACE') });
  expect(loop.git('branch', '--list', 'goal-loop/*')).toBe('');
});

test('without the SDK, both commands give the way to install it, and a plain run works', async () => {
  const loop = await makeLoop({}, DONE);
  const copy = join(loop.outside, 'product');
  for (const name of ['dist', 'templates', 'package.json'])
    cpSync(join(PROJECT_ROOT, name), join(copy, name), { recursive: true });
  mkdirSync(join(copy, 'node_modules'));
  for (const name of readdirSync(join(PROJECT_ROOT, 'node_modules')).filter((each) => each !== '@temporalio'))
    symlinkSync(join(PROJECT_ROOT, 'node_modules', name), join(copy, 'node_modules', name));
  const cli = (...args) =>
    spawnSync(process.execPath, [join(copy, 'dist/goal-loop.js'), ...args], {
      cwd: loop.dir,
      env: loop.env,
      encoding: 'utf8',
    });
  for (const args of [['worker'], ['run', '--agent-cmd', 'true', '--exchange', loop.home]])
    expect(cli(...args, '--temporal', '127.0.0.1:7233')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('npm install -g @temporalio/client'),
    });
  expect(cli('run', '--agent-cmd', 'touch done').status).toBe(0);
});
