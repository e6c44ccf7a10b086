import type { Stats } from 'node:fs';
import { join } from 'node:path';
import { listIfPresent, readCache } from '../../system/files.ts';
import { tryGit } from '../../system/git.ts';
import { stampOf } from '../file-stamps.ts';
import { lstatIfPresent } from '../own/copies.ts';

const MANIFESTS = [
  'package.json',
  'package-lock.json',
  'npm-shrinkwrap.json',
  'yarn.lock',
  'pnpm-lock.yaml',
  'bun.lock',
];

/** The packages at the top of a node_modules, as `name` or `@scope/name`. */
export function packagesIn(folder: string): string[] {
  return listIfPresent(folder)
    .filter((name) => !name.startsWith('.'))
    .flatMap((name) =>
      name.startsWith('@') ? listIfPresent(join(folder, name)).map((inner) => `${name}/${inner}`) : name,
    );
}

function neededBy(folder: string, packages: string[]): string[] {
  return packages.flatMap((name) => {
    const manifest = readCache<Record<string, object>>(join(folder, name, 'package.json'));
    return Object.keys({ ...manifest?.dependencies, ...manifest?.optionalDependencies, ...manifest?.peerDependencies });
  });
}

async function isInManifest(root: string, name: string): Promise<boolean> {
  const forms = [`"${name}"`, `/${name}"`, `${name}@`].flatMap((form) => ['-e', form]);
  const files = MANIFESTS.map((file) => `:(glob)**/${file}`);
  return (await tryGit(root, ['grep', '-q', '-F', ...forms, '--', ...files])).exitCode === 0;
}

/**
 * What has come into a node_modules since the loop began, and that no install would bring: it was written by hand, or
 * installed without being saved.
 */
export async function undeclaredPackages(root: string, installs: string[], since: number): Promise<string[]> {
  const undeclared: string[] = [];
  for (const install of installs.filter((path) => /(^|\/)node_modules\/$/.test(path))) {
    const folder = join(root, install);
    const packages = packagesIn(folder);
    const bornAt = (stats: Stats | undefined): number => stats?.birthtimeMs || stats?.mtimeMs || 0;
    const fresh = packages.filter((name) => bornAt(lstatIfPresent(join(folder, name))) > since);
    const needed = new Set(fresh.length > 0 ? neededBy(folder, packages) : []);
    for (const name of fresh) {
      if (needed.has(name) || (await isInManifest(root, name))) continue;
      undeclared.push(`${install}${name}${stampOf(folder, name) === 'folder' ? '/' : ''}`);
    }
  }
  return undeclared;
}
