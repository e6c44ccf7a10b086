import { mkdirSync, renameSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeAtomic } from '../../system/files.ts';
import { runProcess } from '../../system/process.ts';
import { coveredBy, isRebuilt, stampOf } from '../file-stamps.ts';
import { filesIn, isCache, isInstall } from '../folders.ts';
import { isLitter } from '../loop-files.ts';
import { lstatIfPresent, openFolders } from '../own/copies.ts';
import type { ProjectCopy } from './project-copy.ts';

/* In a private workspace, all that git ignores and the loop did not put there is an agent's. */

/** The files among the ignored entries that were made or changed after `since`, and that no tool would make again. */
export function* filesMadeIn({ root, notes }: ProjectCopy, entries: string[], since = 0): Generator<string> {
  const isPrepared = coveredBy([...(notes.setup?.made ?? []), ...notes.links]);
  const isRemade = (path: string): boolean =>
    isRebuilt(path) || isInstall(root, path) || isCache(root, path) || isLitter(path);
  const preparedAt = notes.setup?.at ?? 0;
  for (const path of filesIn(root, entries, isRemade)) {
    // Unlike the time of its content, this one is also new after a move or an unpacking.
    const writtenAt = lstatIfPresent(join(root, path))?.ctimeMs ?? 0;
    const isAsGiven = notes.files[path]?.own === stampOf(root, path) || (isPrepared(path) && writtenAt <= preparedAt);
    if (writtenAt > since && !isAsGiven && !notes.links.includes(path)) yield path;
  }
}

/** Moves files of a working tree to a new folder below `kept`, and returns that. */
export function moveToKept(root: string, paths: string[], kept: string, name: string): string {
  const place = join(kept, `${new Date().toISOString().replace(/\D/g, '').slice(0, 17)}-${name}`);
  for (const path of paths) {
    mkdirSync(dirname(join(place, path)), { recursive: true, mode: 0o700 });
    openFolders(root, path);
    renameSync(join(root, path), join(place, path));
  }
  return place;
}

/** Whether anything but a tool's cache was written among the installed packages after `since`. */
export async function werePackagesWritten(copy: ProjectCopy, since: number): Promise<boolean> {
  const folders = copy.packages().folders();
  if (folders.length === 0) return false;
  const mark = join(copy.folder, '.since');
  writeAtomic(mark, '');
  utimesSync(mark, new Date(since), new Date(since));
  const caches = ['-name', '.cache', '-o', '-name', '.vite*', '-o', '-name', '.tmp', '-o', '-name', '__pycache__'];
  const written = ['!', '-type', 'd', '-cnewer', mark, '-print', '-quit'];
  return (await runProcess('find', [...folders, '(', ...caches, ')', '-prune', '-o', ...written])).stdout !== '';
}
