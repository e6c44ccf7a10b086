import { readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { statIfPresent } from '../system/files.ts';
import { git } from '../system/git.ts';
import { runProcess } from '../system/process.ts';
import { unlessForbidden } from './own/copies.ts';

/** What lies beside a folder of this name where a package manager made it. */
const MANIFESTS: Record<string, string[]> = {
  node_modules: ['package.json'],
  '.yarn': ['package.json'],
  vendor: ['composer.json', 'Gemfile', 'go.mod', 'Cargo.toml'],
  deps: ['mix.exs'],
  Pods: ['Podfile'],
};
const PYTHON_HOMES = ['.tox', '.nox', '.pixi'];
/** Parts of an install that lie among tracked files: Yarn's, and Bundler's. */
const INSTALL_PART =
  /(^|\/)(\.pnp\.(c?js|loader\.mjs|data\.json)|\.yarn\/(cache\/|unplugged\/|install-state\.gz)|vendor\/bundle\/)$/;
const CACHE = /(^|\/)(__pycache__|\.\w+_cache|\.nyc_output|\.turbo|node_modules\/\.(cache|vite))\/$/;

/** Whether an untracked folder holds installed dependencies. Its name alone does not show that. */
export function isInstall(root: string, path: string): boolean {
  if (INSTALL_PART.test(path)) return true;
  if (!path.endsWith('/')) return false;
  const has = (name: string): boolean => statIfPresent(join(root, path, name)) !== undefined;
  const name = basename(path);
  const manifests = Object.hasOwn(MANIFESTS, name) ? MANIFESTS[name] : [];
  return (
    PYTHON_HOMES.includes(name) ||
    manifests?.some((file) => has(`../${file}`)) ||
    has('pyvenv.cfg') ||
    has('conda-meta')
  );
}

/** Whether a tool keeps the folder only to be quicker the next time. */
export function isCache(root: string, path: string): boolean {
  return CACHE.test(path) || (path.endsWith('/') && statIfPresent(join(root, path, 'CACHEDIR.TAG')) !== undefined);
}

/** Those of the folders in which HEAD has files. */
export async function trackedFolders(root: string, folders: Iterable<string>): Promise<Set<string>> {
  const asked = [...new Set(folders)].filter((folder) => !folder.includes('\n'));
  if (asked.length === 0) return new Set();
  const input = asked.map((folder) => `HEAD:${folder}\n`).join('');
  const types = (await git(root, ['cat-file', '--batch-check=%(objecttype)'], { input })).split('\n');
  return new Set(asked.filter((_, index) => types[index] === 'tree'));
}

/** The files and links among and below the entries, shallow ones first. A folder's path ends in a slash. */
export function* filesIn(
  root: string,
  entries: string[],
  skip: (path: string) => boolean = () => false,
): Generator<string> {
  const queue = [...entries];
  for (const entry of queue) {
    if (skip(entry)) continue;
    if (!entry.endsWith('/')) yield entry;
    else
      for (const item of unlessForbidden(() => readdirSync(join(root, entry), { withFileTypes: true })) ?? [])
        queue.push(`${entry}${item.name}${item.isDirectory() ? '/' : ''}`);
  }
}

/** Removes a folder, also where some of it is read-only, as Go leaves its modules. */
export async function removeFolder(path: string): Promise<void> {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    await runProcess('find', [path, '-type', 'd', '-exec', 'chmod', 'u+rwx', '{}', ';']);
    rmSync(path, { recursive: true, force: true });
  }
}
