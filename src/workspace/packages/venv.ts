import { rmdirSync, rmSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isInside } from '../../state/paths.ts';
import { listIfPresent, readCache, readIfPresent, statIfPresent } from '../../system/files.ts';
import { nameIn, normalName } from './requirements.ts';

/* Reads and changes a venv without running anything in it. */

export const isVenv = (folder: string): boolean => statIfPresent(join(folder, 'pyvenv.cfg')) !== undefined;

/** What `activate` would set. */
export function activating(venv: string, path: string | undefined): NodeJS.ProcessEnv {
  const bin = join(venv, 'bin');
  const others = path?.split(delimiter).filter((folder) => folder !== bin) ?? [];
  return { VIRTUAL_ENV: venv, PATH: [bin, ...others].join(delimiter) };
}

export function sitePackagesOf(venv: string): string[] {
  return listIfPresent(join(venv, 'lib')).map((name) => join(venv, 'lib', name, 'site-packages'));
}

/** By each package's name: the folder that describes it. */
export function packagesIn(folders: string[]): Map<string, string> {
  return new Map(
    folders.flatMap((folder) =>
      listIfPresent(folder)
        .filter((name) => /\.(dist|egg)-info$/.test(name))
        .map((name): [string, string] => [normalName(name.replace(/(-.*|\.egg-info)$/, '')), join(folder, name)]),
    ),
  );
}

/** The folder of the project, where the package is an editable install of one. */
export function editableProject(info: string): string | undefined {
  const origin = readCache<{ url: string; dir_info?: { editable?: boolean } }>(join(info, 'direct_url.json'));
  return origin?.dir_info?.editable && origin.url.startsWith('file:///') ? fileURLToPath(origin.url) : undefined;
}

function requiredBy(info: string): string[] {
  const lines = readIfPresent(join(info, 'METADATA'))?.match(/(?<=^Requires-Dist: ).*/gm) ?? [];
  return lines.filter((line) => !/\bextra\s*==/.test(line)).flatMap((line) => nameIn(line) ?? []);
}

function removePackage(venv: string, info: string): void {
  // Each row is a path, a hash and a size.
  const paths = readIfPresent(join(info, 'RECORD'))?.match(/^.+(?=,.*,)/gm) ?? [];
  const files = paths.map((path) => resolve(dirname(info), path.replace(/^"|"$/g, '')));
  for (const file of files.filter((path) => isInside(venv, path))) {
    rmSync(file, { force: true });
    rmSync(join(dirname(file), '__pycache__'), { recursive: true, force: true });
    // Python would import an empty folder.
    for (let folder = dirname(file); isEmptyFolder(folder); folder = dirname(folder)) rmdirSync(folder);
  }
  rmSync(info, { recursive: true, force: true });
}

const isEmptyFolder = (path: string): boolean => statIfPresent(path) !== undefined && listIfPresent(path).length === 0;

/**
 * Removes the dropped packages and what only they require, which no Python manager does without also removing the
 * person's own additions. An install afterwards brings back what turns out to be needed.
 */
export function removeDropped(venv: string, dropped: string[], declared: string[]): void {
  const packages = packagesIn(sitePackagesOf(venv));
  const withRequired = (names: string[]): Set<string> => {
    const found = new Set(names);
    for (const name of found) {
      const info = packages.get(name);
      // What an editable project requires is on record as it was before the step.
      for (const required of info && !editableProject(info) ? requiredBy(info) : []) found.add(required);
    }
    return found;
  };
  const suspects = withRequired(dropped);
  const needed = withRequired(['pip', ...declared, ...[...packages.keys()].filter((name) => !suspects.has(name))]);
  for (const [name, info] of packages) if (suspects.has(name) && !needed.has(name)) removePackage(venv, info);
}
