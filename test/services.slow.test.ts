import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { statProcess } from '../src/system/process-id.ts';
import { makeLoop, steps } from './support/loop.ts';
import { until } from './support/repo.ts';

const APP = {
  '.gitignore': 'dist\n',
  'app.js': `const page = require('./page.js');
require('fs').appendFileSync(process.argv[2] + '/pids', process.pid + '\\n');
require('http').createServer((_, response) => { console.log('asked'); response.end(page); }).listen(process.argv[3]);
`,
  'page.js': "module.exports = 'Soon';\n",
  'get.js': `require('http').get('http://localhost:' + process.env.GOAL_LOOP_PORT, (page) => page.pipe(process.stdout));\n`,
};
const WELCOME = `echo "module.exports = 'Welcome';" > page.js`;
const SERVE = 'node app.js "$HOME" $GOAL_LOOP_PORT';
/** Like Redis, it leaves its parent and its session, and has no environment to be known by. */
const DAEMON = `env -i PATH="$PATH" ${process.platform === 'linux' ? 'setsid' : ''} ${SERVE} &`;

async function site({ start = SERVE, ready = 'node get.js', files = {}, flags = [] } = {}) {
  const loop = await makeLoop({ ...APP, ...files }, ['--dod', 'node get.js | grep -q Welcome', ...flags]);
  loop.set(`services: ${JSON.stringify([{ start, ready }])}`);
  loop.write({ '../home/pids': '' });
  const servers = () => loop.read('../home/pids').split('\n').filter(Boolean).map(Number);
  return { ...loop, servers, alive: () => servers().filter(statProcess) };
}

describe.each([[[]], [['--no-worktree']]])('with %j', (flags) => {
  test("a turn, the agent's own checks and the reviewer each get the code in hand", async () => {
    const loop = await site();
    const agent = `(node get.js; ${WELCOME}; goal-loop check >&2 && goal-loop verify >&2 && node get.js) > "$OUT/seen"`;
    const reviewer = `cat >/dev/null; node get.js > ~/reviewed; echo '{"findings": []}'`;
    const { code, output } = await loop.run(agent, '--max-cycles', '1', '--reviewer-cmd', reviewer, ...flags);
    expect(code, output).toBe(0);
    expect([loop.read('../seen'), loop.read('../home/reviewed')]).toEqual(['SoonWelcome', 'Welcome']);
    expect([loop.brief(1), loop.alive()]).toEqual([expect.stringContaining(SERVE), []]);
  });

  test('a step that keeps it from coming up goes back to the agent, with its output', async () => {
    const loop = await site();
    const broken = `echo "throw new Error('no page')" > page.js`;
    const { code, output } = await loop.run(steps(broken, WELCOME), '--max-cycles', '2', ...flags);
    expect(code, output).toBe(0);
    expect((await loop.cycles()).map(({ outcome }) => outcome)).toEqual(['repair', 'kept']);
    expect(loop.brief(2)).toMatch(/The service .* exited with 1[\s\S]*Error: no page/);
  });

  test('one that does not come up at the start ends the run before any turn', async () => {
    const loop = await site({ start: 'echo No licence; exit 3' });
    const { code, output } = await loop.run(WELCOME, '--max-cycles', '1', ...flags);
    expect([code, loop.calls()], output).toEqual([5, 0]);
    expect(output).toMatch(/exited with 3\. Its last output:\s+No licence/);
    const checked = await loop.cli('check');
    expect([checked.code, checked.output]).toEqual([1, expect.stringContaining('No licence')]);
  });
});

test('it can serve what the build makes, in a turn too', async () => {
  const files = { 'build.sh': 'mkdir -p dist; cp app.js page.js dist\n' };
  const loop = await site({ start: `cd dist; ${SERVE}`, files, flags: ['--verify', 'sh build.sh'] });
  const { code, output } = await loop.run(`node get.js > "$OUT/seen"; ${WELCOME}`, '--max-cycles', '1');
  expect([code, loop.read('../seen')], output).toEqual([0, 'Soon']);
});

test("the person's server on a port that it names is not taken for it", async () => {
  const persons = createServer((_, response) => response.end('Welcome')).listen(0);
  await once(persons, 'listening');
  onTestFinished(() => void persons.close());
  const { port } = persons.address();
  const loop = await site({ start: `node app.js ~ ${port}`, ready: `node -e "fetch('http://localhost:${port}')"` });
  const { code, output } = await loop.run(WELCOME, '--max-cycles', '1');
  expect([code, output]).toEqual([5, expect.stringContaining(`cannot have port ${port}`)]);
});

test.runIf(process.platform === 'linux').each(['stop', 'kill'])('a daemon does not outlive a %s', async (how) => {
  const loop = await site({ start: DAEMON });
  const runner = loop.start(['run', ...loop.agent('sleep 1; node get.js; node get.js > "$OUT/seen"; sleep 600')]);
  await until(() => loop.has('../seen') && loop.read('../seen') === 'Soon');
  expect(loop.alive()).toEqual(loop.servers().slice(-1));
  if (how === 'kill') runner.child.kill('SIGKILL');
  else loop.write({ STOP: '' });
  await runner.result;
  await loop.cli('stop');
  expect(loop.alive()).toEqual([]);
});
