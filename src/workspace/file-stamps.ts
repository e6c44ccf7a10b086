import { join } from 'node:path';
import { lstatIfPresent } from './own/copies.ts';
import type { Change, TreeStatus } from './workspace.ts';

/** Folders that an install, a build or a test run makes again. */
const REBUILT =
  /(^|\/)(node_modules|\.venv|venv|__pycache__|\.(pytest|mypy|ruff)_cache|\.tox|\.nyc_output|htmlcov|\.gradle|\.next|\.turbo|\.cache)\//;
const BUILT = /(^|\/)(target|dist|build|out|coverage|vendor)\//;

export function isRebuilt(path: string): boolean {
  return REBUILT.test(path);
}

/** The folders on the path whose names say so. */
export function rebuiltFoldersOf(path: string): string[] {
  return [...path.matchAll(new RegExp(`(?=${REBUILT.source})`, 'g'))].map(
    ({ index, 1: slash, 2: name }) => `${path.slice(0, index)}${slash}${name}/`,
  );
}

/** Only for paths that git ignores or a check wrote: these names are also used for sources. */
export function isBuildOutput(path: string): boolean {
  return REBUILT.test(path) || BUILT.test(path);
}

/** Names under which people keep credentials. */
export function looksSecret(path: string): boolean {
  return /(^|\/)(\.env(rc|\.[^/]*)?|\.(npm|net|pypi)rc|[^/]*\.(env|pem|key|p12|tfvars))$/.test(path);
}

export function stampOf(root: string, path: string): string {
  const stats = lstatIfPresent(join(root, path));
  if (!stats) return 'missing';
  return stats.isDirectory() ? 'folder' : `${stats.size}:${stats.mtimeMs}:${stats.ino}:${stats.mode}`;
}

/** The type and permissions in a stamp. */
export function modeIn(stamp: string): number {
  return Number(stamp.split(':')[3] ?? 0);
}

/** Whether the path is one of the entries, or lies in one that ends in a slash. */
export function coveredBy(entries: string[]): (path: string) => boolean {
  const set = new Set(entries);
  return (path) => {
    if (set.has(path)) return true;
    for (let end = path.indexOf('/'); end !== -1; end = path.indexOf('/', end + 1)) {
      if (set.has(path.slice(0, end + 1))) return true;
    }
    return false;
  };
}

export function writtenBetween(before: TreeStatus, after: TreeStatus): Change[] {
  return [...after.files]
    .filter(([path, { stamp }]) => before.files.get(path)?.stamp !== stamp)
    .map(([path, { kind }]) => ({ path, kind }));
}
