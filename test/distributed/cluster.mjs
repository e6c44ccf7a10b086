import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const BIN = fileURLToPath(new URL('../../dist/goal-loop.js', import.meta.url));
const PATH = `${dirname(process.execPath)}:${process.env.PATH}`;

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((done) => server.close(done));
  return port;
}

/**
 * A Temporal development server and a git server on loopback, for the benchmark too. Each worker has a home of its own,
 * so that it shares no folder with the runner or with another.
 */
export async function startCluster() {
  const outside = realpathSync(mkdtempSync(join(tmpdir(), 'goal-loop-cluster-')));
  const children = [];
  async function start(file, args, home, ready, env = {}) {
    mkdirSync(home, { recursive: true });
    const child = spawn(file, args, { cwd: home, env: { PATH, HOME: home, ...env }, detached: true });
    const seen = { output: '' };
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (seen.output += chunk));
    const exited = once(child, 'exit');
    const kill = (signal = 'SIGKILL') => {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, signal);
      return exited;
    };
    children.push(kill);
    while (!ready.test(seen.output)) {
      if (child.exitCode !== null) throw new Error(`${file} ${args.join(' ')} ended:\n${seen.output}`);
      await Promise.race([sleep(50), exited]);
    }
    const read = (name) => (existsSync(join(home, name)) ? readFileSync(join(home, name), 'utf8') : '');
    return { home, child, seen, kill, read };
  }

  const [port, gitPort, metricsPort] = [await freePort(), await freePort(), await freePort()];
  const address = `127.0.0.1:${port}`;
  const serverFlags = [
    '--headless',
    '--ip',
    '127.0.0.1',
    '--port',
    `${port}`,
    '--metrics-port',
    `${metricsPort}`,
    '--db-filename',
    'temporal.db',
    '--namespace',
    'other',
  ];
  const startServer = () =>
    start('temporal', ['server', 'start-dev', ...serverFlags], join(outside, 'server'), /Server: /, {
      TEMPORAL_VERSION_CHECK_DISABLED: '1',
    });
  const bare = join(outside, 'git/exchange.git');
  execFileSync('git', ['init', '-q', '--bare', bare]);
  const daemon = [
    'daemon',
    '--verbose',
    '--export-all',
    '--enable=receive-pack',
    '--listen=127.0.0.1',
    `--port=${gitPort}`,
  ];
  await start('git', [...daemon, `--base-path=${dirname(bare)}`], dirname(bare), /Ready/);
  let server = await startServer();
  const exchange = `git://127.0.0.1:${gitPort}/exchange.git`;
  return {
    address,
    exchange,
    flags: ['--temporal', address, '--exchange', exchange],
    refs: () =>
      execFileSync('git', ['for-each-ref', '--format=%(refname)'], { cwd: bare, encoding: 'utf8' })
        .split('\n')
        .filter(Boolean),
    worker: (name, slots, env, temporal = address) =>
      start(
        process.execPath,
        [BIN, 'worker', '--temporal', temporal, '--slots', `${slots}`],
        join(outside, name),
        /Whoever/,
        env,
      ),
    /** How many calls of an operation the server has had. */
    async calls(operation) {
      const lines = (await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text()).split('\n');
      const wanted = ['service_requests{', `operation="${operation}"`, 'service_name="frontend"'];
      const counts = lines.filter((line) => wanted.every((part) => line.includes(part)));
      return counts.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
    },
    stopServer: () => server.kill(),
    async startServer() {
      server = await startServer();
    },
    async remove() {
      await Promise.all(children.map((kill) => kill()));
      rmSync(outside, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
