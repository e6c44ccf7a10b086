import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const VERSIONS = {
  pnpm: '9.15.9',
  yarn: '1.22.22',
  jest: '30.5.2',
  mocha: '12.0.3',
  tape: '5.11.0',
  ava: '6.4.1',
  '@playwright/test': '1.66.1',
  bun: '1.5.0',
  turbo: '2.11.14',
  nx: '24.1.1',
  eslint: '9.39.1',
};

/** The node_modules that holds a pinned runner, installed on first use. */
export function npmRunner(name, version = VERSIONS[name]) {
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'goal-loop-tests');
  const folder = join(cache, `${name.replace('/', '-')}-${version}`);
  if (!existsSync(folder)) {
    mkdirSync(cache, { recursive: true });
    // Moved into place whole, so that an install that was cut short is not taken for a good one.
    const partial = mkdtempSync(`${folder}-partial-`);
    writeFileSync(join(partial, 'package.json'), '{}');
    execFileSync('npm', ['install', '--no-audit', '--no-fund', `${name}@${version}`], { cwd: partial });
    renameSync(partial, folder);
  }
  return join(folder, 'node_modules');
}

export function requireProgram(name, ...args) {
  if (spawnSync(name, args).status !== 0) {
    throw new Error(`${name} is missing. Install it; on Debian or Ubuntu, run: . .ci/install-runners`);
  }
}
