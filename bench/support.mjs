import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const BIN = fileURLToPath(new URL('../dist/goal-loop.js', import.meta.url));

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** Calls `work` with a folder that is removed afterwards, together with the workspaces of its repositories. */
export async function inScratch(work) {
  const top = realpathSync(mkdtempSync(join(tmpdir(), 'goal-loop-bench-')));
  process.env.XDG_STATE_HOME = join(top, 'state');
  try {
    mkdirSync(join(top, 'work'));
    return await work(join(top, 'work'));
  } finally {
    rmSync(top, { recursive: true, force: true });
  }
}

/** A git repository with one committed file, and ways to time programs in it under an empty environment. */
export function makeRepo(dir) {
  mkdirSync(dir, { recursive: true });
  const env = {
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin:${process.env.PATH}`,
    XDG_STATE_HOME: process.env.XDG_STATE_HOME,
  };
  const time = (file, args, exitCodes = [0], input = '') => {
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(file, args, {
      cwd: dir,
      env,
      input,
      encoding: 'utf8',
      maxBuffer: 1 << 28,
    });
    if (!exitCodes.includes(status))
      throw new Error(`${file} ${args.join(' ')} exited with ${status}: ${stderr}${stdout.slice(-500)}`);
    return { ms: performance.now() - start, stdout };
  };
  const cli = (args, exitCodes, input) => time(process.execPath, [BIN, ...args], exitCodes, input);
  writeFileSync(join(dir, 'work.txt'), '0\n');
  time('sh', [
    '-c',
    'git init -q && git config user.name Bench && git config user.email bench@example.com && git add -A && git commit -qm Start',
  ]);
  return {
    dir,
    time,
    cli,
    /** The loop never holds, however long it goes without a new best. */
    scaffold(...flags) {
      cli(['scaffold', '--project', 'x', '--goal', 'Keep going', ...flags]);
      const file = join(dir, '.goal-loop/x/LOOP.md');
      writeFileSync(file, readFileSync(file, 'utf8').replace('---\n', '---\npatience: 100000\n'));
    },
  };
}
