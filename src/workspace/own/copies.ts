import {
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
import { ifPresent } from '../../system/files.ts';

/** Above this a copy is a hard link: it survives removal, though not a change in place. */
export const COPY_LIMIT_BYTES: number = 32 << 20;

export function lstatIfPresent(path: string): Stats | undefined {
  return ifPresent(() => lstatSync(path, { throwIfNoEntry: false }));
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

/** Undefined for a folder, and for a file that is missing or too large to compare. */
export function contentOf(path: string): Buffer | undefined {
  const stats = lstatIfPresent(path);
  if (stats?.isSymbolicLink()) return readlinkSync(path, 'buffer');
  return stats?.isFile() && stats.size <= COPY_LIMIT_BYTES ? unlessForbidden(() => readFileSync(path)) : undefined;
}
