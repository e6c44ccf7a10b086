import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'goal-loop-tests');

const NEWEST = {
  pnpm: '12.31.0',
  yarn: '1.22.22',
  vitest: '5.1.2',
  jest: '30.5.2',
  mocha: '12.0.3',
  tape: '5.12.0',
  ava: '8.6.0',
  '@playwright/test': '1.66.1',
  bun: '1.5.0',
  turbo: '2.11.14',
  nx: '24.1.1',
  eslint: '10.17.0',
};
const LAST_FOR_NODE_20 = { pnpm: '9.15.9', vitest: '4.1.12', ava: '6.4.1' };
const VERSIONS = { ...NEWEST, ...(process.versions.node.startsWith('20.') && LAST_FOR_NODE_20) };

/** The node_modules that holds a pinned runner, and the packages named `beside` it, installed on first use. */
export function npmRunner(name, version = VERSIONS[name], ...beside) {
  const folder = join(cache, [name.replace('/', '-'), version, ...beside].join('-'));
  if (!existsSync(folder)) {
    mkdirSync(cache, { recursive: true });
    // Moved into place whole, so that an install that was cut short is not taken for a good one.
    const partial = mkdtempSync(`${folder}-partial-`);
    writeFileSync(join(partial, 'package.json'), '{}');
    execFileSync('npm', ['install', '--no-audit', '--no-fund', `${name}@${version}`, ...beside], { cwd: partial });
    // Another test file may have installed it meanwhile.
    if (existsSync(folder)) rmSync(partial, { recursive: true });
    else renameSync(partial, folder);
  }
  return join(folder, 'node_modules');
}

/** A PATH that starts with the oldest pytest and Go. */
export function pathWithOldest() {
  const bin = join(cache, 'oldest/bin');
  if (!existsSync(bin)) throw new Error('The oldest runners are missing. Run: . .ci/install-oldest');
  return `${bin}:${process.env.PATH}`;
}

/** The folder of uv, Poetry and a Python with pip and Django. */
export function pythonManagers() {
  const bin = join(cache, 'managers/bin');
  if (!existsSync(bin)) throw new Error('uv and Poetry are missing. Run: . .ci/install-managers');
  return bin;
}

export function requireProgram(name, ...args) {
  if (spawnSync(name, args).status !== 0) {
    throw new Error(`${name} is missing. Install it; on Debian or Ubuntu, run: . .ci/install-runners`);
  }
}
