import {
  constants,
  copyFileSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode } from '../system/errors.ts';
import { ifPresent, readCache, writeAtomic } from '../system/files.ts';
import { isBuildOutput, stampOf } from './file-stamps.ts';

/** Above this a backup is a hard link: it survives removal, though not a change in place. */
const COPY_LIMIT_BYTES = 32 << 20;
const MAX_IGNORED_FILES = 5000;

function duplicate(from: string, to: string): void {
  const stats = lstatSync(from);
  mkdirSync(dirname(to), { recursive: true, mode: 0o755 });
  rmSync(to, { force: true });
  if (stats.isSymbolicLink()) symlinkSync(readlinkSync(from), to);
  else if (!stats.isFile()) return;
  else if (stats.size <= COPY_LIMIT_BYTES) copyFileSync(from, to, constants.COPYFILE_FICLONE);
  else {
    try {
      linkSync(from, to);
    } catch {
      copyFileSync(from, to, constants.COPYFILE_FICLONE);
    }
  }
}

function contentOf(path: string): Buffer | undefined {
  const stats = ifPresent(() => lstatSync(path));
  if (stats?.isSymbolicLink()) return readlinkSync(path, 'buffer');
  return stats?.isFile() && stats.size <= COPY_LIMIT_BYTES ? readFileSync(path) : undefined;
}

/** Another user's file in the tree must not stop the loop. */
function unlessForbidden<T>(work: () => T): T | undefined {
  try {
    return ifPresent(work);
  } catch (error) {
    if (errorCode(error) === 'EACCES') return undefined;
    throw error;
  }
}

/** The files among and below ignored entries that no build would make again, shallow ones first. */
export function filesWorthKeeping(root: string, entries: string[]): string[] {
  const files: string[] = [];
  const queue = [...entries];
  for (const entry of queue) {
    if (files.length >= MAX_IGNORED_FILES) break;
    if (isBuildOutput(entry)) continue;
    if (!entry.endsWith('/')) files.push(entry);
    else {
      const inside = unlessForbidden(() => readdirSync(join(root, entry), { withFileTypes: true })) ?? [];
      for (const item of inside) queue.push(`${entry}${item.name}${item.isDirectory() ? '/' : ''}`);
    }
  }
  return files;
}

/**
 * Copies of the person's uncommitted files. They are plain files and no git objects, so that a secret
 * in an ignored file never enters the repository.
 */
export class Backups {
  constructor(
    private readonly root: string,
    private readonly folder: string,
  ) {}

  /** A copy that is about to be replaced for the first time moves to `first/`. */
  refresh(paths: string[]): void {
    if (paths.length === 0) return;
    const stamps = this.stamps();
    const stale = paths.filter((path) => stamps[path] !== stampOf(this.root, path));
    if (stale.length > 0) mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    for (const path of stale) {
      const [latest, first] = [this.copyOf(path), join(this.folder, 'first', path)];
      if (stamps[path] && !ifPresent(() => lstatSync(first))) {
        ifPresent(() => mkdirSync(dirname(first), { recursive: true }));
        ifPresent(() => renameSync(latest, first));
      }
      stamps[path] = stampOf(this.root, path);
      unlessForbidden(() => duplicate(join(this.root, path), latest));
    }
    if (stale.length > 0) writeAtomic(join(this.folder, 'stamps.json'), JSON.stringify(stamps));
  }

  changed(paths: string[]): string[] {
    const stamps = paths.length > 0 ? this.stamps() : {};
    return paths.filter((path) => {
      if (stamps[path] === stampOf(this.root, path)) return false;
      const content = contentOf(join(this.root, path));
      return !content || !contentOf(this.copyOf(path))?.equals(content);
    });
  }

  restore(paths: string[]): void {
    if (paths.length === 0) return;
    const stamps = this.stamps();
    for (const path of paths) {
      const file = join(this.root, path);
      if (stamps[path] === 'missing') rmSync(file, { force: true });
      else if (stampOf(this.root, path) !== 'folder') ifPresent(() => duplicate(this.copyOf(path), file));
      stamps[path] = stampOf(this.root, path);
    }
    writeAtomic(join(this.folder, 'stamps.json'), JSON.stringify(stamps));
  }

  restoreMissing(paths: string[]): void {
    this.restore(paths.filter((path) => stampOf(this.root, path) === 'missing'));
  }

  private copyOf(path: string): string {
    return join(this.folder, 'latest', path);
  }

  private stamps(): Record<string, string> {
    return readCache(join(this.folder, 'stamps.json')) ?? {};
  }
}
