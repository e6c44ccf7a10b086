import {
  chmodSync,
  constants,
  copyFileSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  type Stats,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode } from '../../system/errors.ts';
import { ifPresent, readBytes } from '../../system/files.ts';

/** Above this a copy is a hard link: it survives removal, though not a change in place. */
export const COPY_LIMIT_BYTES: number = 32 << 20;

export function lstatIfPresent(path: string): Stats | undefined {
  return unlessForbidden(() => lstatSync(path, { throwIfNoEntry: false }));
}

/** Another user's file in the tree must not stop the loop. */
export function unlessForbidden<T>(work: () => T): T | undefined {
  try {
    return ifPresent(work);
  } catch (error) {
    if (errorCode(error) === 'EACCES') return undefined;
    throw error;
  }
}

/** The file or link that stands where the path needs a folder, if any. */
export function obstacleTo(root: string, path: string): string | undefined {
  for (let end = path.indexOf('/'); end !== -1; end = path.indexOf('/', end + 1)) {
    if (lstatIfPresent(join(root, path.slice(0, end)))?.isDirectory() === false) return path.slice(0, end);
  }
  return undefined;
}

/** The copy of a link is a file that holds its target, since a link would dangle where it is kept. */
export function duplicate(from: string, to: string, copyLimit: number = COPY_LIMIT_BYTES): void {
  const stats = lstatSync(from);
  if (!stats.isFile() && !stats.isSymbolicLink()) return;
  mkdirSync(dirname(to), { recursive: true });
  rmSync(to, { force: true });
  if (stats.isSymbolicLink()) writeFileSync(to, readlinkSync(from));
  else if (stats.size <= copyLimit) copyFileSync(from, to, constants.COPYFILE_FICLONE);
  else {
    try {
      linkSync(from, to);
    } catch {
      copyFileSync(from, to, constants.COPYFILE_FICLONE);
    }
  }
}

export function makeLinkFrom(copy: string, link: string): void {
  mkdirSync(dirname(link), { recursive: true });
  rmSync(link, { force: true });
  symlinkSync(readFileSync(copy), link);
}

const PIECE_BYTES = 64 << 10;

/** Whether a file, or a link's target, starts with all that its copy holds. Read in pieces, since it may be large. */
export function startsWith(file: string, copy: string): boolean {
  const [stats, size] = [lstatIfPresent(file), lstatIfPresent(copy)?.size];
  if (!stats || size === undefined || size > Math.min(stats.size, COPY_LIMIT_BYTES)) return false;
  if (stats.isSymbolicLink()) return readlinkSync(file, 'buffer').equals(readFileSync(copy));
  for (let at = 0; stats.isFile() && at < size; at += PIECE_BYTES) {
    const end = Math.min(size, at + PIECE_BYTES);
    if (!unlessForbidden(() => readBytes(file, at, end).equals(readBytes(copy, at, end)))) return false;
  }
  return stats.isFile();
}

/** Gives the folders on a path back to their owner, where a step has made them read-only. */
export function openFolders(root: string, path: string): void {
  const names = path.split('/');
  for (let depth = 0; depth < names.length; depth++) {
    const folder = join(root, ...names.slice(0, depth));
    const stats = lstatIfPresent(folder);
    if (!stats?.isDirectory()) return;
    if ((stats.mode & 0o700) !== 0o700 && stats.uid === process.getuid?.()) chmodSync(folder, stats.mode | 0o700);
  }
}
