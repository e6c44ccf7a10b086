import {
  chmodSync,
  constants,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { stampOf } from '../file-stamps.ts';
import { lstatIfPresent, obstacleTo, openFolders } from '../own/copies.ts';

/**
 * Other contents for some files: each in base64, or a link's target. With no content there is no file, and with no
 * mode the file keeps its own.
 */
export type Overlay = { path: string; content?: string | undefined; mode?: number | undefined }[];

const isLink = (mode = 0): boolean => (mode & constants.S_IFMT) === constants.S_IFLNK;

/** The files as they are now. */
export function readOverlay(root: string, paths: string[]): Overlay {
  return paths.map((path) => {
    const file = join(root, path);
    const stats = lstatIfPresent(file);
    if (stats?.isSymbolicLink()) return { path, content: readlinkSync(file, 'base64'), mode: stats.mode };
    return stats?.isFile() ? { path, content: readFileSync(file, 'base64'), mode: stats.mode } : { path };
  });
}

export function writeOverlay(root: string, overlay: Overlay): void {
  for (const { path, content, mode: given } of overlay) {
    // Where a step has put a folder in a file's place, or a link in a folder's, a write would hit something else.
    if (obstacleTo(root, path) || stampOf(root, path) === 'folder') continue;
    const file = join(root, path);
    const own = lstatIfPresent(file)?.mode;
    const mode = given ?? (isLink(own) ? undefined : own);
    openFolders(root, path);
    rmSync(file, { force: true });
    if (content === undefined) continue;
    mkdirSync(dirname(file), { recursive: true });
    if (isLink(mode)) symlinkSync(Buffer.from(content, 'base64'), file);
    else {
      writeFileSync(file, content, 'base64');
      if (mode !== undefined) chmodSync(file, mode & 0o7777);
    }
  }
}
