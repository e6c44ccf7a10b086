import { basename, dirname, join } from 'node:path';
import { readIfPresent, statIfPresent } from '../../system/files.ts';
import { git, splitNul } from '../../system/git.ts';
import { shortHash } from '../../system/hash.ts';
import { ECOSYSTEMS, type Ecosystem, ownerOfLock } from './ecosystems.ts';

/** The dependencies that one install brings: those of a lock file and the manifests below it. Paths are from the top. */
export interface PackageSet {
  /** The same in every checkout that has the set. */
  key: string;
  ecosystem: Ecosystem;
  /** Where the install runs. */
  dir: string;
  /** By path: the text of each lock file, and of each manifest that declares something. */
  parts: Record<string, string>;
  /** Changes with the lock files and the declared dependencies, and with nothing else. */
  fingerprint: string;
  /** Where its packages may be installed, without the places in which the commit has files. */
  places: string[];
  /** Whether the packages themselves are in the commit. */
  isCommitted: boolean;
}

const SAMPLE_FOLDER = /(^|\/)(tests?|specs?|examples?|samples?|docs?|templates?|(__)?fixtures?(__)?|testdata)(\/|$)/;

/** Whether a manifest in this folder is likely to be material for tests or readers, which nobody installs. */
export const isSample = (dir: string): boolean => SAMPLE_FOLDER.test(dir);

export const isBelow = (dir: string, path: string): boolean => dir === '.' || `${path}/`.startsWith(`${dir}/`);

export const isLock = (path: string): boolean => ownerOfLock(basename(path)) !== undefined;

export async function trackedFiles(root: string): Promise<string[]> {
  return splitNul(await git(root, ['ls-files', '-z']));
}

/** The folder of the project that a manifest belongs to. */
const projectOf = (path: string): string => dirname(path.replace(/(^|\/)(requirements|patches)\/([^/]+)$/, '$1$3'));

/** By the folder where they are installed from. The nearest lock file covers a manifest, or else the topmost manifest. */
function groupByInstall(paths: string[]): Map<string, string[]> {
  const topFirst = (files: string[]): string[] =>
    [...new Set(files.map(projectOf))].sort((a, b) => join(a, 'x').length - join(b, 'x').length);
  const withLock = topFirst(paths.filter(isLock));
  const withManifest = topFirst(paths);
  const groups = new Map<string, string[]>();
  for (const path of paths) {
    const covers = (dir: string): boolean => isBelow(dir, projectOf(path));
    const dir = withLock.findLast(covers) ?? withManifest.find(covers) ?? '.';
    groups.set(dir, [...(groups.get(dir) ?? []), path]);
  }
  return groups;
}

function readSet(ecosystem: Ecosystem, root: string, dir: string, paths: string[], tracked: string[]): PackageSet {
  const declaring = paths.flatMap((path) => {
    const text = (readIfPresent(join(root, path)) ?? '').replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
    const declared = isLock(path) || !ecosystem.declared ? text : ecosystem.declared(path, text);
    return declared === undefined ? [] : { path, text, declared };
  });
  const places = [...new Set(paths.map(projectOf))].flatMap((folder) =>
    ecosystem.places.map((name) => join(folder, name)),
  );
  const likely = tracked.filter((path) => ecosystem.places.some((name) => path.includes(name)));
  const committed = places.filter((place) => likely.some((path) => isBelow(place, path)));
  return {
    key: `${ecosystem.name} ${dir}`,
    ecosystem,
    dir,
    parts: Object.fromEntries(declaring.map(({ path, text }) => [path, text])),
    fingerprint: shortHash(JSON.stringify(declaring.map(({ path, declared }) => [path, declared]))),
    places: places.filter((place) => !committed.includes(place)),
    isCommitted: likely.some(
      (path) => ecosystem.manifest.test(path) && committed.some((place) => isBelow(place, path)),
    ),
  };
}

/** The dependencies that a working tree's files declare. */
export async function findPackageSets(root: string, given?: string[]): Promise<PackageSet[]> {
  const tracked = given ?? (await trackedFiles(root));
  const own = tracked.filter((path) => !/(^|\/)(node_modules|vendor)\//.test(path));
  const locks = own.filter(isLock);
  return ECOSYSTEMS.flatMap((ecosystem) => {
    const paths = [
      ...own.filter((path) => ecosystem.manifest.test(path)),
      ...locks.filter((path) => ownerOfLock(basename(path))?.ecosystem === ecosystem),
    ].filter((path) => statIfPresent(join(root, path)));
    return [...groupByInstall(paths)].map(([dir, group]) => readSet(ecosystem, root, dir, group, tracked));
  });
}
