import { constants, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { listIfPresent, readCache, writeAtomic } from '../../system/files.ts';
import { shortHash } from '../../system/hash.ts';
import { isBuildOutput, modeIn, stampOf } from '../file-stamps.ts';
import {
  COPY_LIMIT_BYTES,
  contentOf,
  duplicate,
  lstatIfPresent,
  makeLinkFrom,
  obstacleTo,
  unlessForbidden,
} from './copies.ts';

const MAX_IGNORED_FILES = 5000;
/** Past this, the rest of one refresh is hard links, so that an ignored data set does not fill the disk. */
const COPY_BUDGET_BYTES = 256 << 20;
/** For the earlier versions of one file. The oldest and the newest are kept whatever their size. */
const VERSIONS_BYTES = 2 << 20;
const MOST_VERSIONS = 100;
/** Leaves room for the suffix. */
const LONGEST_NAME_BYTES = 240;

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
 * Copies of the person's uncommitted files: `latest/<path>.saved`, and `earlier/<path>/<time>` for those that it replaced.
 * They are plain files and no git objects, so that a secret in an ignored file never enters the repository. No copy
 * keeps its extension, since some test runners look for tests in git's folder too.
 */
export class Backups {
  constructor(
    private readonly root: string,
    readonly folder: string,
  ) {}

  refresh(paths: string[]): void {
    if (paths.length === 0) return;
    const stamps = this.stamps();
    const stale = paths.filter((path) => stamps.get(path) !== stampOf(this.root, path));
    if (stale.length === 0) return;
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    let budget = COPY_BUDGET_BYTES;
    for (const path of stale) {
      const file = join(this.root, path);
      stamps.set(path, stampOf(this.root, path));
      const stats = lstatIfPresent(file);
      if (!stats || stats.isDirectory()) continue;
      const [old, now] = [contentOf(this.copyOf(path)), () => contentOf(file)];
      // Nothing is lost from a file that has only grown.
      if (!old || !now()?.subarray(0, old.length).equals(old)) this.retire(path);
      unlessForbidden(() => duplicate(file, this.copyOf(path), Math.min(budget, COPY_LIMIT_BYTES)));
      if (stats.size <= COPY_LIMIT_BYTES) budget -= stats.size;
    }
    this.write(stamps);
  }

  /** The files that were written or removed since their backup. Those that have none are left out. */
  changed(paths: string[]): string[] {
    if (paths.length === 0) return [];
    const stamps = this.stamps();
    return paths.filter((path) => {
      const stamp = stamps.get(path);
      if (stamp === undefined || stamp === stampOf(this.root, path)) return false;
      const [file, copy] = [join(this.root, path), this.copyOf(path)];
      const [now, before] = [lstatIfPresent(file), lstatIfPresent(copy)];
      if (now?.mode !== modeIn(stamp) || now?.ino === before?.ino) return true;
      const content = contentOf(file);
      return !content || !contentOf(copy)?.equals(content);
    });
  }

  /** Returns those that were put back. A folder or a file that stands in the way is never removed. */
  restore(paths: string[]): string[] {
    if (paths.length === 0) return [];
    const stamps = this.stamps();
    const restored = paths.filter((path) => {
      const file = join(this.root, path);
      if (obstacleTo(this.root, path) || stampOf(this.root, path) === 'folder') return false;
      const [stamp = '', copy] = [stamps.get(path), this.copyOf(path)];
      if (stamp === 'missing') rmSync(file, { force: true });
      else if (!lstatIfPresent(copy)) return false;
      else if ((modeIn(stamp) & constants.S_IFMT) === constants.S_IFLNK) makeLinkFrom(copy, file);
      else duplicate(copy, file);
      stamps.set(path, stampOf(this.root, path));
      return true;
    });
    this.write(stamps);
    return restored;
  }

  private copyOf(path: string): string {
    const name = Buffer.byteLength(basename(path)) > LONGEST_NAME_BYTES ? shortHash(path) : basename(path);
    return join(this.folder, 'latest', dirname(path), `${name}.saved`);
  }

  private retire(path: string): void {
    if (!lstatIfPresent(this.copyOf(path))) return;
    const versions = join(this.folder, 'earlier', path);
    const target = join(versions, new Date().toISOString().replaceAll(':', ''));
    mkdirSync(versions, { recursive: true });
    renameSync(this.copyOf(path), target);
    const between = listIfPresent(versions)
      .filter((name) => /^\d{4}-.*Z$/.test(name))
      .sort()
      .slice(1, -1);
    let bytes = 0;
    for (const [index, name] of between.reverse().entries()) {
      bytes += lstatIfPresent(join(versions, name))?.size ?? 0;
      if (bytes > VERSIONS_BYTES || index >= MOST_VERSIONS) rmSync(join(versions, name), { recursive: true });
    }
  }

  private stamps(): Map<string, string> {
    return new Map(Object.entries(readCache<Record<string, string>>(join(this.folder, 'stamps.json')) ?? {}));
  }

  private write(stamps: Map<string, string>): void {
    writeAtomic(join(this.folder, 'stamps.json'), JSON.stringify(Object.fromEntries(stamps)));
  }
}
