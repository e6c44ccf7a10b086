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
import { readCache, statIfPresent, writeAtomic } from '../system/files.ts';
import { stampOf } from './file-stamps.ts';
import { lstatIfPresent, obstacleTo, openFolders } from './own/copies.ts';

/** A file's content in base64, or a link's target, with its mode. With no content, there is no file. */
interface Form {
  content?: string | undefined;
  mode?: number | undefined;
}

/** Forms to use in place of some files. One with no mode keeps the file's. */
export type Overlay = (Form & { path: string })[];

/** Format 1 gave this its shape: `mode` is that of the file's own content. */
interface Swapped {
  path: string;
  own?: string | undefined;
  lent?: string | undefined;
  mode?: number | undefined;
}

const isLink = (mode = 0): boolean => (mode & constants.S_IFMT) === constants.S_IFLNK;

function read(file: string): Form {
  const stats = lstatIfPresent(file);
  if (stats?.isSymbolicLink()) return { content: readlinkSync(file, 'base64'), mode: stats.mode };
  return stats?.isFile() ? { content: readFileSync(file, 'base64'), mode: stats.mode } : {};
}

function write(root: string, path: string, { content, mode }: Form): void {
  const file = join(root, path);
  openFolders(root, path);
  rmSync(file, { force: true });
  if (content === undefined) return;
  mkdirSync(dirname(file), { recursive: true });
  if (isLink(mode)) symlinkSync(Buffer.from(content, 'base64'), file);
  else {
    writeFileSync(file, content, 'base64');
    if (mode !== undefined) chmodSync(file, mode & 0o7777);
  }
}

/** Ends a swap, also one that a crash cut short. A file that someone has saved since keeps what they wrote. */
export function swapBack(root: string, journal: string): void {
  if (!statIfPresent(journal)) return;
  for (const { path, own, lent, mode } of readCache<Swapped[]>(journal) ?? []) {
    const now = read(join(root, path)).content;
    if (!now || now === lent) write(root, path, { content: own, mode });
  }
  rmSync(journal, { force: true });
}

/** Runs work with other contents in some files. In place, since only there are the dependencies installed. */
export async function withOverlay<T>(
  root: string,
  journal: string,
  overlay: Overlay,
  work: () => Promise<T>,
): Promise<T> {
  // Where the step has put a folder in a file's place, or a link in a folder's, a write would hit something else.
  const forms = overlay.filter(({ path }) => !obstacleTo(root, path) && stampOf(root, path) !== 'folder');
  if (forms.length === 0) return work();
  const swaps = forms.map(({ path, content }): Swapped => {
    const { content: own, mode } = read(join(root, path));
    return { path, own, lent: content, mode };
  });
  writeAtomic(journal, JSON.stringify(swaps));
  try {
    for (const [index, { path, content, mode }] of forms.entries()) {
      const own = swaps[index]?.mode;
      write(root, path, { content, mode: mode ?? (isLink(own) ? undefined : own) });
    }
    return await work();
  } finally {
    swapBack(root, journal);
  }
}
