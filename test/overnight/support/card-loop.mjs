import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const BIN = fileURLToPath(new URL('../../../dist/goal-loop.js', import.meta.url));

/**
 * A loop with a board of cards, for the benchmarks too, which run without vitest. The agent is a shell script that
 * must write done/<card>; a file there that holds BAD fails the gate. `pause` is put before that check.
 */
export function makeCardLoop(cards, agent, pause = '') {
  const outside = realpathSync(mkdtempSync(join(tmpdir(), 'goal-loop-cards-')));
  const dir = join(outside, 'repo');
  const env = { PATH: `${dirname(process.execPath)}:${process.env.PATH}`, HOME: outside, OUT: outside };
  const run = (file, ...args) => execFileSync(file, args, { cwd: dir, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  const cli = (...args) => run(process.execPath, BIN, ...args);
  mkdirSync(join(dir, 'done'), { recursive: true });
  const files = {
    '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n',
    'agent.sh': agent,
    'cards.txt': Array.from({ length: cards }, (_, index) => `Part ${index + 1}\n`).join(''),
    'repo/done/.keep': '',
  };
  for (const [path, text] of Object.entries(files)) writeFileSync(join(outside, path), text);
  run('git', 'init', '-q');
  run('git', 'add', '-A');
  run('git', 'commit', '-q', '-m', 'Start');
  cli(
    ...['scaffold', '--project', 'x', '--goal', 'Write every part', '--seed-backlog', '../cards.txt'],
    ...[
      '--dod',
      `test $(ls done | wc -l) -eq ${cards}`,
      '--verify',
      `${pause}! grep -rq BAD done`,
      '--target',
      'done/**',
    ],
  );
  return {
    outside,
    dir,
    cli,
    git: (...args) => run('git', ...args),
    remove: () => rmSync(outside, { recursive: true, force: true, maxRetries: 5 }),
    /** The runner leads a process group of its own. */
    start(workers, moreEnv = {}, flags = ['--agent-cmd', 'sh "$OUT/agent.sh"']) {
      const args = [BIN, 'run', ...flags, '--workers', `${workers}`];
      const child = spawn(process.execPath, args, { cwd: dir, env: { ...env, ...moreEnv }, detached: true });
      let output = '';
      for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
      const result = new Promise((done) => child.on('close', (code, signal) => done({ code, signal, output })));
      return { child, result };
    },
  };
}
