import { constants, copyFileSync, mkdirSync, readlinkSync, rmSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { realPath } from '../../state/locate.ts';
import { isInside } from '../../state/paths.ts';
import { statIfPresent } from '../../system/files.ts';
import { shortHash } from '../../system/hash.ts';
import { looksSecret, stampOf } from '../file-stamps.ts';
import { lstatIfPresent, obstacleTo, unlessForbidden } from '../own/copies.ts';
import { linkGoal, type Move, turnFile } from './relocate.ts';
import type { Survey } from './survey.ts';

/** For each of the person's files that a workspace has a copy of: the stamps of both when it was made. */
export type CopiedFiles = Record<string, { source: string; own: string }>;

const SETTINGS_FILE = /\.(json|ya?ml|toml|ini|cfg|conf|properties)$|(^|\/)(local_)?settings\w*\.py$|\.bundle\/config$/;

function stampOfSource(file: string): string {
  const stats = unlessForbidden(() => statIfPresent(file));
  return stats?.isFile() ? `${stats.size}:${Math.round(stats.mtimeMs)}` : stats ? 'folder' : 'missing';
}

/** A link to a file outside the checkout becomes a copy, so that nothing can be written through it. */
function copyOne(source: string, target: string, checkout: string, moves: Move[]): void {
  mkdirSync(dirname(target), { recursive: true });
  rmSync(target, { recursive: true, force: true });
  const stats = statSync(source);
  if (lstatIfPresent(source)?.isSymbolicLink() && (stats.isDirectory() || isInside(checkout, realPath(source)))) {
    symlinkSync(linkGoal(source, readlinkSync(source), moves), target);
    return;
  }
  copyFileSync(source, target, constants.COPYFILE_FICLONE);
  if (looksSecret(target) || SETTINGS_FILE.test(target)) turnFile(target, moves);
  // A build tool must not take an old output for newer than the sources that were just checked out.
  utimesSync(target, stats.atime, stats.mtime);
}

/** The copies that have been written or removed in the workspace. */
export function changedCopies(root: string, copied: CopiedFiles): string[] {
  return Object.entries(copied).flatMap(([path, { own }]) => (stampOf(root, path) === own ? [] : path));
}

/**
 * Brings a workspace's copies up to date with the person's files. One that was written in the workspace stays as it
 * is, and one that is missing is made. Where git tracks the path, the commit's file wins.
 */
export function copyLocalFiles(
  root: string,
  survey: Survey,
  earlier: CopiedFiles,
  { tracked, moves }: { tracked: Set<string>; moves: Move[] },
): CopiedFiles {
  const copied: CopiedFiles = {};
  for (const [path, { own }] of Object.entries(earlier))
    if (!survey.files.has(path) && !tracked.has(path) && stampOf(root, path) === own) rmSync(join(root, path));
  for (const [path, file] of survey.files) {
    if (tracked.has(path) || obstacleTo(root, path)) continue;
    if (path.endsWith('/')) {
      mkdirSync(join(root, path), { recursive: true });
      continue;
    }
    const [known, now, source] = [earlier[path], stampOf(root, path), stampOfSource(file)];
    if (source === 'missing') continue;
    const isDue = now === 'missing' || !known || (known.own === now && known.source !== source);
    if (isDue) unlessForbidden(() => copyOne(file, join(root, path), survey.checkout, moves));
    copied[path] = known && !isDue ? known : { source, own: stampOf(root, path) };
  }
  for (const path of survey.links.filter((each) => stampOf(root, each) === 'missing')) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    symlinkSync(join(survey.checkout, path), join(root, path));
  }
  return copied;
}

/**
 * The survey with its files read from a snapshot in `folder`, so that every workspace of a run starts from the same
 * settings and data, whatever the person does to theirs meanwhile. Without `refresh`, an earlier snapshot stands.
 */
export function withSnapshot(survey: Survey, folder: string, refresh: boolean): Survey {
  const files: Survey['files'] = new Map();
  for (const [path, source] of survey.files) {
    const isPlain = lstatIfPresent(source)?.isFile();
    const copy = join(folder, shortHash(path));
    if (isPlain && (!statIfPresent(copy) || (refresh && stampOfSource(copy) !== stampOfSource(source))))
      unlessForbidden(() => copyOne(source, copy, survey.checkout, []));
    if (!isPlain || statIfPresent(copy)) files.set(path, isPlain ? copy : source);
  }
  return { ...survey, files };
}

/** Makes these copies the person's again. */
export function restoreCopies(root: string, survey: Survey, copied: CopiedFiles, paths: string[]): CopiedFiles {
  const restored = { ...copied };
  for (const path of paths) {
    const file = survey.files.get(path);
    if (!file || obstacleTo(root, path)) continue;
    copyOne(file, join(root, path), survey.checkout, [[survey.checkout, root]]);
    restored[path] = { source: stampOfSource(file), own: stampOf(root, path) };
  }
  return restored;
}
