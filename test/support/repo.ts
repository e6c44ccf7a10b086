import { execFileSync, spawn } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inject, onTestFinished } from 'vitest';
import { canRunInProcess, runInProcess } from './in-process.ts';

export const PROJECT_ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = join(PROJECT_ROOT, 'dist/goal-loop.js');

/** A folder that is removed when the test ends. */
export function scratch() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'goal-loop-test-')));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

/** Files that start with `#!` are made executable. */
export function writeFiles(dir, files) {
  for (const [path, content] of Object.entries<string | Buffer>(files)) {
    const file = resolve(dir, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
  }
}

/** Gives a project a node_modules of links to the packages in another, which a workspace copies in no time. */
export function linkPackages(from, dir) {
  mkdirSync(join(dir, 'node_modules'));
  for (const name of readdirSync(from).filter((name) => name === '.bin' || !name.startsWith('.')))
    symlinkSync(join(from, name), join(dir, 'node_modules', name));
}

export async function until(condition, what = String(condition), timeoutMs = 90_000) {
  for (const deadline = Date.now() + timeoutMs; ; await new Promise((done) => setTimeout(done, 25))) {
    const value = await condition();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
  }
}

/**
 * A real git repository with the files committed, and the CLI pointed at it. The CLI gets a bare environment, a
 * scratch HOME and a PATH without the machine's agent CLIs; `bin` is first on that PATH.
 *
 * `cli` and `json` run a command in this process, unless one is running there already. `start` runs the built CLI as a
 * process of its own, for signals, stdin and the like. With `built`, every command runs that way.
 */
export function makeRepo(
  files = {},
  { name = 'repo', git: useGit = true, built = inject('built'), moreEnv = {} } = {},
) {
  const outside = scratch();
  const dir = join(outside, name);
  const home = join(outside, 'home');
  const bin = join(outside, 'bin');
  mkdirSync(dir, { recursive: true });
  writeFiles(outside, {
    'home/.gitconfig': '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n',
  });
  mkdirSync(bin);
  for (const program of ['node', 'npm', 'npx', 'git']) {
    const folders = [dirname(process.execPath), ...(process.env.PATH ?? '').split(':')];
    const real = folders.map((folder) => join(folder, program)).find(existsSync);
    if (real) symlinkSync(real, join(bin, program));
  }
  const env = {
    PATH: `${bin}:/usr/bin:/bin`,
    HOME: home,
    LANG: 'C.UTF-8',
    npm_config_update_notifier: 'false',
    ...moreEnv,
  };
  const git = (...args) => execFileSync('git', args, { cwd: dir, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  writeFiles(dir, files);
  if (useGit) {
    git('init', '-q');
    git('add', '-A');
    git('commit', '-q', '--allow-empty', '-m', 'Start');
  }

  /** Starts the built CLI. Its stdin stays open unless `input` is given. `result` resolves when it has ended. */
  function start(args, options: { cwd?: string; env?: object; input?: string } = {}) {
    const child = spawn(process.execPath, [BIN, ...args], {
      cwd: resolve(dir, options.cwd ?? '.'),
      env: { ...env, ...options.env },
    });
    const seen = { stdout: '', stderr: '', output: '' };
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (text) => {
        seen[stream] += text;
        seen.output += text;
      });
    }
    if (options.input !== undefined) child.stdin.on('error', () => {}).end(options.input);
    const result = new Promise<typeof seen & { code: number | null; signal: string | null }>((done) => {
      child.on('close', (code, signal) => done({ ...seen, code, signal }));
    });
    onTestFinished(async () => {
      child.kill('SIGTERM');
      await result;
    });
    return { child, seen, result };
  }

  const cli = (...args) =>
    !built && canRunInProcess() ? runInProcess(args, { cwd: dir, env, bin: BIN }) : start(args).result;

  return {
    dir,
    outside,
    home,
    bin,
    env,
    git,
    start,
    cli,
    json: async (...args) => JSON.parse((await cli(...args, '--json')).stdout),
    path: (path) => resolve(dir, path),
    has: (path) => existsSync(resolve(dir, path)),
    read: (path) => readFileSync(resolve(dir, path), 'utf8'),
    write: (more) => writeFiles(dir, more),
  };
}
