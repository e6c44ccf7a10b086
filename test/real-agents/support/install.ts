import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

const PINNED = {
  claude: ['@anthropic-ai/claude-code', '2.1.358'],
  codex: ['@openai/codex', '0.177.3'],
  gemini: ['@google/gemini-cli', '0.72.0'],
  opencode: ['opencode-ai', '1.19.5'],
} as const;

export type ClientName = keyof typeof PINNED;
export const CLIENTS = Object.keys(PINNED) as ClientName[];

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'goal-loop-tests', 'agents');

/** The path of the pinned CLI, installed from npm on first use. Call it in `beforeAll`, which has the time for that. */
export async function installClient(name: ClientName) {
  const [npmName, version] = PINNED[name];
  const folder = join(CACHE, `${name}-${version}`);
  const program = join(folder, 'node_modules', '.bin', name);
  if (existsSync(program)) return program;

  // Test files run side by side, so each installs apart and the first to finish moves in.
  mkdirSync(CACHE, { recursive: true });
  const staging = mkdtempSync(`${folder}.`);
  try {
    const manifest = { private: true, dependencies: { [npmName]: version }, allowScripts: { [npmName]: true } };
    writeFileSync(join(staging, 'package.json'), JSON.stringify(manifest));
    // Claude Code and OpenCode put their binary in place in a postinstall step.
    const flags = ['--no-audit', '--no-fund', '--ignore-scripts=false', '--prefix', staging];
    await promisify(execFile)('npm', ['install', ...flags], { cwd: staging });
    renameSync(staging, folder);
  } catch (error) {
    if (!existsSync(program)) throw error;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  return program;
}
