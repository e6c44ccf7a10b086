import { mkdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { realPath } from '../../state/locate.ts';
import { InfraError, Interrupted } from '../../system/errors.ts';
import { listIfPresent, statIfPresent } from '../../system/files.ts';
import { shortHash } from '../../system/hash.ts';
import { runProcess } from '../../system/process.ts';
import { oneLine } from '../../system/text.ts';
import { type Move, relocateInstall } from '../copy/relocate.ts';
import type { Survey } from '../copy/survey.ts';
import { PNP_FILES, parseManifest } from './ecosystems.ts';
import { isBelow, type PackageSet } from './sets.ts';
import { isVenv, sitePackagesOf } from './venv.ts';

/* The packages that the person has installed in their checkout. */

/** The files in which a manager records an install, in the folder of its packages. */
const RECORDS = [
  '.package-lock.json',
  '.modules.yaml',
  '.yarn-integrity',
  '.yarn-state.yml',
  'composer/installed.json',
];

/** The set that an install belongs to: the nearest one of its kind. */
function ownerOf({ checkout, packageSets }: Survey, path: string): PackageSet | undefined {
  const isOfKind = ({ name, places }: PackageSet['ecosystem']): boolean =>
    name === 'Python'
      ? isVenv(join(checkout, path))
      : places.some((place) => [place, dirname(place)].some((end) => `/${path}`.endsWith(`/${end}`)));
  return packageSets
    .filter(({ ecosystem, dir }) => isBelow(dir, path) && isOfKind(ecosystem))
    .sort((a, b) => join(b.dir, 'x').length - join(a.dir, 'x').length)[0];
}

/** The installs of the set with this key, from the top. With no key, those that no manifest accounts for. */
export function installsOf(survey: Survey, key: string | undefined): string[] {
  return survey.installs.map((path) => path.replace(/\/$/, '')).filter((path) => ownerOf(survey, path)?.key === key);
}

export const canBeCopied = (path: string): boolean => !PNP_FILES.includes(basename(path));

/** Changes when a package is added to the folder or leaves it, and not when a tool writes its cache there. */
function stampOfInstall(folder: string): string {
  const names = [folder, ...sitePackagesOf(folder)].flatMap(listIfPresent).filter((name) => !/^[._]/.test(name));
  return shortHash(...names, RECORDS.map((name) => statIfPresent(join(folder, name))?.mtimeMs).join());
}

const stampsBySurvey = new WeakMap<Survey, Map<string, string>>();

/** The person goes on working during a run, and what they install meanwhile waits for the next survey. */
export function stampInSurvey(survey: Survey, folders: string[]): string {
  const stamps = stampsBySurvey.get(survey) ?? new Map<string, string>();
  stampsBySurvey.set(survey, stamps);
  for (const folder of folders) if (!stamps.has(folder)) stamps.set(folder, stampOfInstall(folder));
  return shortHash(...folders.map((folder) => `${folder} ${stamps.get(folder)}`), ...survey.undeclared);
}

/** Whether a node_modules lacks a dependency, as it does after a merge or a pull until the person installs again. */
export function lacksDependency(root: string, { dir, parts }: PackageSet): boolean {
  const modulesOf = (folder: string): string => resolve(root, folder, 'node_modules');
  if (!RECORDS.some((name) => statIfPresent(join(modulesOf(dir), name)))) return false;
  return Object.entries(parts)
    .filter(([path]) => basename(path) === 'package.json' && statIfPresent(modulesOf(dirname(path))))
    .some(([path, text]) => {
      const { dependencies, devDependencies, optionalDependencies } = (parseManifest(text) ?? {}) as Record<
        string,
        object
      >;
      const isThere = (name: string): boolean =>
        [dirname(path), dir].some((folder) => statIfPresent(join(modulesOf(folder), name)));
      return Object.keys({ ...dependencies, ...devDependencies }).some(
        (name) => !isThere(name) && !Object.hasOwn(optionalDependencies ?? {}, name),
      );
    });
}

/** With reflinks where the disk has them. Hard links would let a check write into the person's files. */
export async function copyInstall([link, to]: Move, moves: Move[], signal: AbortSignal | undefined): Promise<void> {
  const from = realPath(link);
  const isFolder = statIfPresent(from)?.isDirectory();
  mkdirSync(isFolder ? to : dirname(to), { recursive: true });
  const flags = process.platform === 'darwin' ? ['-Rpc'] : ['-a', '--reflink=auto'];
  const { exitCode, ending, output } = await runProcess('cp', [...flags, isFolder ? `${from}/.` : from, to], {
    signal,
  });
  if (ending === 'aborted') throw new Interrupted();
  if (exitCode !== 0) throw new InfraError(`${from} could not be copied to ${to}: ${oneLine(output, 400)}`);
  if (isFolder) await relocateInstall(from, to, moves);
}
