import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeLoop } from '../support/loop.ts';
import { makeRepo, until, writeFiles } from '../support/repo.ts';
import { useCluster } from './support.ts';

test("a worker has the services and the submodules, and none of the person's ignored files", async () => {
  const cluster = await useCluster();
  const ask = 'curl -sf localhost:$GOAL_LOOP_PORT';
  const files = {
    '.gitignore': '.env\n',
    'app.js': "require('http').createServer((_, page) => page.end('up')).listen(process.env.GOAL_LOOP_PORT);\n",
  };
  const loop = await makeLoop(files, ['--dod', `${ask} && test -f done`, '--verify', 'test -f lib/part -a ! -f half']);
  const allowFiles = { GIT_ALLOW_PROTOCOL: 'file:git' };
  Object.assign(loop.env, allowFiles);
  loop.git('submodule', 'add', '-q', makeRepo({ part: '' }).dir, 'lib');
  loop.git('commit', '-qm', 'Add a library');
  // With a hook, the agent's workspace on the runner gets the person's files.
  loop.write({ '.env': 'KEY=mine\n', '.git/hooks/pre-commit': '#!/bin/sh\ntest -f .env\n' });
  loop.set(`services: [{start: "node ${loop.dir}/app.js", ready: "${ask}"}]`);
  const worker = await cluster.worker('a', 1, allowFiles);
  const agent = `cat .env >> ~/seen; ${ask} >> ~/seen
if [ -f half ]; then mv half done; git checkout .gitignore; else touch half; echo '!.env' > .gitignore; fi`;
  const { code, output } = await loop.cli('run', '--agent-cmd', agent, '--max-cycles', '2', ...cluster.flags);
  expect([code, worker.read('seen')], output).toEqual([0, 'upup']);
  expect((await loop.cycles()).map(({ outcome }) => outcome)).toEqual(['repair', 'kept']);
});

test('a registry that a worker cannot reach is waited for, and blames no step', async () => {
  const cluster = await useCluster();
  const loop = await makeLoop({ '.gitignore': 'node_modules\n' }, ['--dod', `node -e "require('tiny')"`]);
  writeFiles(loop.outside, { 'package/package.json': '{"name": "tiny", "version": "1.0.0"}', 'package/index.js': '' });
  execFileSync('tar', ['czf', 'tiny.tgz', 'package'], { cwd: loop.outside });
  let isDown = true;
  const registry = createServer(({ url }, response) => {
    const version = { name: 'tiny', version: '1.0.0', dist: { tarball: `${address}/tiny.tgz` } };
    if (isDown) response.writeHead(503).end();
    else if (url.endsWith('.tgz')) response.end(readFileSync(join(loop.outside, 'tiny.tgz')));
    else response.end(JSON.stringify({ name: 'tiny', versions: { '1.0.0': version } }));
  });
  await once(registry.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void registry.close());
  const address = `http://127.0.0.1:${registry.address().port}`;
  await cluster.worker('a', 1, {
    npm_config_registry: address,
    npm_config_fetch_retries: '0',
    npm_config_audit: 'false',
  });
  const agent = `echo '{"dependencies": {"tiny": "1.0.0"}}' > package.json`;
  const runner = loop.start(['run', '--agent-cmd', agent, '--max-cycles', '1', ...cluster.flags]);
  await Promise.race([runner.result, until(() => runner.seen.output.includes('cannot reach its registry'))]);
  isDown = false;
  const { code, output } = await runner.result;
  expect([code, output]).toEqual([0, expect.stringContaining('cannot reach its registry')]);
  expect((await loop.cycles()).map(({ outcome }) => outcome)).toEqual(['kept']);
});

test('a slot that an earlier release left in the middle of a job is saved, and then used', async () => {
  const cluster = await useCluster();
  const loop = await makeLoop({ a: '1' }, ['--dod', 'test -f done']);
  const worker = await cluster.worker('a', 1);
  const run = (agent) => loop.cli('run', '--agent-cmd', agent, '--max-cycles', '1', ...cluster.flags);
  await run('echo 2 > a');
  const remote = join(worker.home, '.local/state/goal-loop/remote');
  const home = join(remote, readdirSync(remote)[0]);
  const [clone, root] = [join(home, 'clone.git'), join(home, '1/tree/repo')];
  rmSync(join(home, '1'), { recursive: true });
  loop.git('-C', clone, 'worktree', 'add', '-q', '--detach', root, loop.git('rev-parse', 'main'));
  writeFiles(home, {
    '1/notes.json': JSON.stringify({ root, mark: 'gone', setup: { command: 'true', tree: '', made: [] } }),
    '1/tree/repo/half': 'made',
    'clone.git/info/exclude': '/done\n',
  });

  const { code, output } = await run('touch done');

  expect([code, existsSync(root)], output).toEqual([0, false]);
  const [saved] = worker.seen.output.match(/refs\/goal-loop\/left[^,]*/);
  expect(loop.git('-C', clone, 'show', `${saved}:half`)).toBe('made');
});
