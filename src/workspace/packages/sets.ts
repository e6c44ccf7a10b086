import { basename, dirname, join } from 'node:path';
import { readIfPresent, statIfPresent } from '../../system/files.ts';
import { git, splitNul } from '../../system/git.ts';
import { shortHash } from '../../system/hash.ts';
import { ECOSYSTEMS, type Ecosystem, ownerOfLock } from './ecosystems.ts';

/** The dependencies that one install brings: those of a lock file and the manifests below it. */
export interface PackageSet {
  /** The same in every checkout that has the set. */
  key: string;
  ecosystem: Ecosystem;
  /** Where the install runs, from the top of the working tree. */
  dir: string;
  /** By path: a hash of each lock file, and of what each manifest declares. */
  parts: Record<string, string>;
  fingerprint: string;
}

export async function trackedFiles(root: string): Promise<string[]> {
  return splitNul(await git(root, ['ls-files', '-z']));
}

export const isBelow = (dir: string, path: string): boolean => dir === '.' || `${path}/`.startsWith(`${dir}/`);

const folderOf = (path: string): string => dirname(path.replace(/(^|\/)(requirements|patches)\/([^/]+)$/, '$1$3'));

function setsOf(ecosystem: Ecosystem, root: string, files: string[]): PackageSet[] {
  const isLock = (path: string): boolean => ownerOfLock(basename(path))?.ecosystem === ecosystem;
  const own = files.filter(
    (path) => (ecosystem.manifest.test(path) || isLock(path)) && statIfPresent(join(root, path)),
  );
  const lockDirs = own.filter(isLock).map(folderOf);
  const allDirs = own.map(folderOf);
  const sets = new Map<string, PackageSet['parts']>();
  for (const path of own) {
    const above = (dirs: string[]): string[] =>
      dirs.filter((dir) => isBelow(dir, folderOf(path))).sort((a, b) => (isBelow(a, b) ? -1 : 1));
    // The nearest lock file covers a manifest. With none, the topmost manifest does.
    const dir = above(lockDirs).at(-1) ?? above(allDirs)[0] ?? '.';
    const text = (readIfPresent(join(root, path)) ?? '').replaceAll('\r\n', '\n');
    const declared = isLock(path) || !ecosystem.declared ? text : ecosystem.declared(path, text);
    const parts = sets.get(dir) ?? {};
    if (declared !== undefined) parts[path] = shortHash(JSON.stringify(declared));
    sets.set(dir, parts);
  }
  return [...sets].map(([dir, parts]) => ({
    key: `${ecosystem.name} ${dir}`,
    ecosystem,
    dir,
    parts,
    fingerprint: shortHash(JSON.stringify(parts)),
  }));
}

/** The dependencies that a working tree's files declare. */
export async function findPackageSets(root: string, tracked?: string[]): Promise<PackageSet[]> {
  const files = (tracked ?? (await trackedFiles(root))).filter((path) => !/(^|\/)(node_modules|vendor)\//.test(path));
  return ECOSYSTEMS.flatMap((ecosystem) => setsOf(ecosystem, root, files));
}
