import { basename, dirname, join, relative } from 'node:path';
import { readStatus, untrackedIn } from '../../git/status.ts';
import { submodulesOf } from '../../git/submodules.ts';
import { isInside } from '../../state/paths.ts';
import { readIfPresent, statIfPresent } from '../../system/files.ts';
import { splitNul, tryGit } from '../../system/git.ts';
import { coveredBy, isBuildOutput, isRebuilt, looksSecret, stampOf } from '../file-stamps.ts';
import { filesIn, isCache, isInstall, trackedFolders } from '../folders.ts';
import { isLitter, loopFiles } from '../loop-files.ts';
import { unlessForbidden } from '../own/copies.ts';
import { findPackageSets, type PackageSet } from '../packages/sets.ts';
import { pathsNamedBy } from './named-paths.ts';

/** What the person's checkout has beyond its commit, and a workspace needs. Paths are from its top. */
export interface Survey {
  checkout: string;
  /** The loop's, which show which of the person's installs the checks use. */
  commands: string[];
  /** Settings and data, each with the file to copy it from. A path that ends in a slash is an empty folder. */
  files: Map<string, string>;
  /** Folders of installed packages, and the packages in them that are not to be copied. */
  installs: string[];
  undeclared: string[];
  /** The dependencies that the checkout declares, and so those that its installs are taken to have. */
  packageSets: PackageSet[];
  /** Too far from the project to be copied: its neighbours, and the loop's folder where a command names that. */
  links: string[];
  leftOut: { path: string; why: 'build output' | 'too large' | 'untracked' }[];
}

export interface SurveyRequest {
  checkout: string;
  anchor: string;
  dir: string;
  /** What they name is copied, whatever it is. */
  commands: string[];
  /** For a loop that works in the checkout, whose checks have seen all that is there. */
  withAllFiles?: boolean;
  /** There, build output that a command names may be what the goal is about. */
  withNamedOutput?: boolean;
  /** For a file that an agent wrote in the checkout: the person's version, or null where they had none. */
  personsVersion?: (path: string) => string | null | undefined;
  undeclared?: (installs: string[]) => Promise<string[]>;
}

const MOST_FILE_BYTES = 32 << 20;
/** For one folder that git ignores, and for all of them. */
const MOST_FOLDER = { files: 5000, bytes: 256 << 20 };
const MOST_BYTES = 1 << 30;

/** Plans and notes, and what agent CLIs read from a project. */
const FOR_AGENTS =
  /\.(md|mdc|markdown)$|(^|\/)(\.(claude|codex|gemini|cursor|opencode|kiro|qwen|agents|augment|husky)\/|(\.mcp\.json|\.cursorrules|opencode\.jsonc?|\.worktreeinclude)$)/i;
/** A copy of these would tell a tool that a build or a process is there. */
const MISLEADING = /\.(tsbuildinfo|pyc|o|log|pid)$|-shm$|(^|\/)(\.eslintcache|\.git)$/;

function foldersAbove(path: string): string[] {
  return Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1));
}

/** The entries that git does not track, with those in submodules. */
async function uncommittedIn(root: string): Promise<{ ignored: string[]; untracked: string[] }> {
  const status = await readStatus(root, {}, () => false);
  const ignored = status.ignored;
  const untracked = untrackedIn(status);
  for (const { path } of /^\w+$/.test(status.head) ? await submodulesOf(root) : []) {
    if (!statIfPresent(join(root, path, '.git'))) continue;
    const inside = await uncommittedIn(join(root, path));
    ignored.push(...inside.ignored.map((entry) => `${path}/${entry}`));
    untracked.push(...inside.untracked.map((entry) => `${path}/${entry}`));
  }
  return { ignored, untracked };
}

/** What `.worktreeinclude` names, in the form of a .gitignore. */
async function includedByPerson(root: string): Promise<string[]> {
  if (!statIfPresent(join(root, '.worktreeinclude'))) return [];
  const list = ['ls-files', '-z', '--others', '--ignored', '--exclude-from=.worktreeinclude'];
  return splitNul((await tryGit(root, list)).stdout);
}

/** The hooks' own folder may be untracked. */
async function hooksFolder(root: string): Promise<string[]> {
  const folder = (await tryGit(root, ['config', '--path', 'core.hooksPath'])).stdout.trim();
  return folder ? [relative(root, folder.startsWith('/') ? folder : join(root, folder))] : [];
}

/** The folders beside the checkout that its manifests name, as `file:../lib` does. */
function neighboursInManifests(root: string, sets: PackageSet[]): string[] {
  return sets
    .flatMap(({ parts }) => Object.keys(parts))
    .flatMap((file) =>
      Array.from(readIfPresent(join(root, file))?.match(/(?<![\w./])(\.\.\/)+[\w.@-]+/g) ?? [], (path) =>
        join(dirname(file), path),
      ),
    )
    .filter((path) => stampOf(root, path) !== 'missing');
}

class Surveyor {
  readonly files: Survey['files'] = new Map();
  readonly installs = new Set<string>();
  readonly leftOut: Survey['leftOut'] = [];
  private budget = MOST_BYTES;

  constructor(
    private readonly request: SurveyRequest,
    private readonly named: string[],
  ) {}

  isInstall(path: string): boolean {
    const { checkout } = this.request;
    // Git lists a link to a folder without the slash.
    const asFolder = /env$/.test(path) && statIfPresent(join(checkout, path))?.isDirectory() ? `${path}/` : path;
    return basename(path) === 'node_modules' || isInstall(checkout, asFolder);
  }

  private isBuildOutput(path: string, entry: string): boolean {
    const { checkout, withAllFiles, withNamedOutput } = this.request;
    if (!path.endsWith('/')) return false;
    const hasFile = (name: string): boolean =>
      unlessForbidden(() => statIfPresent(join(checkout, path, name)))?.isFile() === true;
    // These hold absolute paths, or are another checkout.
    if (hasFile('CMakeCache.txt') || hasFile('.rustc_info.json') || hasFile('.git')) return true;
    const isWanted = withAllFiles || (withNamedOutput && this.named.some((each) => `${each}/`.startsWith(path)));
    // No build makes a vendor folder again, nor a `dist` among the files of one that is copied, such as Django's static files.
    const name = `${basename(path)}/`;
    const isRemade = path === entry ? isBuildOutput(name) && name !== 'vendor/' : isRebuilt(name);
    return !isWanted && !isCache(checkout, path) && isRemade;
  }

  /** One entry of git's status. It is copied whole or not at all, but for single files that are too large. */
  add(entry: string, isWanted: (path: string) => boolean): void {
    const { checkout } = this.request;
    const skip = (path: string): boolean => {
      if (this.isInstall(path)) this.installs.add(path);
      else if (this.isBuildOutput(path, entry)) this.leftOut.push({ path, why: 'build output' });
      else return isCache(checkout, path) || isLitter(path) || (MISLEADING.test(path) && !isWanted(path));
      return true;
    };
    if (skip(entry)) return;
    const found = new Map<string, string>(entry.endsWith('/') ? [[entry, '']] : []);
    let bytes = 0;
    for (const path of filesIn(checkout, [entry], (each) => each !== entry && skip(each))) {
      const source = this.sourceOf(path);
      const stats = source && unlessForbidden(() => statIfPresent(source));
      if (!source || !stats || !(stats.isFile() || stats.isDirectory())) continue;
      if (stats.size > MOST_FILE_BYTES && !isWanted(path)) this.leftOut.push({ path, why: 'too large' });
      else {
        found.set(path, source);
        bytes += stats.size;
      }
      const isTooLarge = found.size > MOST_FOLDER.files || bytes > Math.min(MOST_FOLDER.bytes, this.budget);
      if (isTooLarge && !isWanted(entry)) return void this.leftOut.push({ path: entry, why: 'too large' });
    }
    this.budget -= bytes;
    for (const [path, source] of found) this.files.set(path, source);
  }

  private sourceOf(path: string): string | null {
    const version = this.request.personsVersion?.(path);
    return version === undefined ? join(this.request.checkout, path) : version;
  }
}

/** Reads the checkout, and runs nothing there. */
export async function surveyCheckout(request: SurveyRequest): Promise<Survey> {
  const { checkout, anchor, dir, commands, withAllFiles } = request;
  const { ignored, untracked } = await uncommittedIn(checkout);
  const packageSets = await findPackageSets(checkout);
  const named = [...pathsNamedBy(commands, checkout, dir), ...(await hooksFolder(checkout))];
  const isLoopFile = loopFiles(checkout, anchor);
  const isNamed = coveredBy(named.flatMap((path) => [path, `${path}/`]));
  const surveyor = new Surveyor(request, named);

  // Git lists the files of an install one by one where it is not ignored, or has a .gitignore of its own.
  const entries = [...ignored, ...untracked].filter((path) => !isLoopFile(path));
  const above = [...new Set(entries.flatMap(foldersAbove))].filter(
    (folder) => surveyor.isInstall(folder) || isCache(checkout, folder),
  );
  const tracked = await trackedFolders(checkout, above);
  const whole = above.filter((folder) => !tracked.has(folder));
  const isInWhole = coveredBy(whole);
  const isUntracked = new Set(untracked);
  for (const folder of whole) if (!isInWhole(`${dirname(folder)}/`)) surveyor.add(folder, () => false);
  for (const entry of entries.filter((path) => !isInWhole(path))) {
    const isNeeded = withAllFiles || isNamed(entry) || looksSecret(entry) || FOR_AGENTS.test(entry);
    if (!isUntracked.has(entry) || isNeeded || surveyor.isInstall(entry)) surveyor.add(entry, isNamed);
    else if (!isLitter(entry)) surveyor.leftOut.push({ path: entry, why: 'untracked' });
  }
  const isInInstall = coveredBy([...surveyor.installs]);
  const included = (await includedByPerson(checkout)).filter((path) => !isInInstall(path) && !isLoopFile(path));
  for (const path of included) surveyor.files.set(path, join(checkout, path));

  const installs = [...surveyor.installs];
  const neighbours = [...named, ...neighboursInManifests(checkout, packageSets)].flatMap(
    (path) => path.match(/^\.\.\/(?!\.\.)[^/]+/)?.[0] ?? [],
  );
  const namesAnchor = isInside(checkout, anchor) && named.some((path) => isLoopFile(`${path}/`));
  return {
    checkout,
    commands,
    files: surveyor.files,
    installs,
    undeclared: (await request.undeclared?.(installs)) ?? [],
    packageSets,
    links: [...new Set(neighbours), ...(namesAnchor ? [relative(checkout, anchor)] : [])],
    leftOut: surveyor.leftOut.filter(({ path }) => !included.some((file) => coveredBy([path])(file))),
  };
}
