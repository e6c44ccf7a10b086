import { constants, mkdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { listIfPresent, readCache, writeAtomic } from '../../system/files.ts';
import { shortHash } from '../../system/hash.ts';
import { isBuildOutput, looksSecret, modeIn, stampOf } from '../file-stamps.ts';
import { filesIn, isInstall } from '../folders.ts';
import {
  COPY_LIMIT_BYTES,
  duplicate,
  lstatIfPresent,
  makeLinkFrom,
  obstacleTo,
  openFolders,
  startsWith,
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

const MOST_LOOKED_AT = 50_000;

/**
 * The files among and below ignored entries that no build would make again, up to a limit, and those past it. Secrets
 * come first, then files of a kind that is rare here, since what a program writes comes in crowds; then small ones.
 */
export function filesWorthKeeping(root: string, entries: string[]): { files: string[]; unsaved: string[] } {
  const found: string[] = [];
  const unsaved: string[] = [];
  for (const entry of entries) {
    const most = found.length + MOST_LOOKED_AT;
    for (const path of filesIn(root, [entry], (item) => isBuildOutput(item) || isInstall(root, item))) {
      if (found.push(path) < most) continue;
      unsaved.push(entry);
      break;
    }
  }
  if (found.length <= MAX_IGNORED_FILES) return { files: found, unsaved };
  const crowds = new Map<string, number>();
  for (const path of found) crowds.set(extname(path), (crowds.get(extname(path)) ?? 0) + 1);
  const crowdOf = (path: string): number => (looksSecret(path) ? 0 : (crowds.get(extname(path)) ?? 0));
  const ranked = smallFirst(root, found).sort((a, b) => crowdOf(a) - crowdOf(b));
  return { files: ranked.slice(0, MAX_IGNORED_FILES), unsaved: [...unsaved, ...ranked.slice(MAX_IGNORED_FILES)] };
}

function smallFirst(root: string, paths: string[]): string[] {
  const sizeOf = (path: string): number => (looksSecret(path) ? -1 : (lstatIfPresent(join(root, path))?.size ?? 0));
  const sized = paths.map((path) => ({ path, size: sizeOf(path) }));
  return sized.sort((a, b) => a.size - b.size).map(({ path }) => path);
}

/**
 * Copies of the person's uncommitted files: `latest/<path>.saved`, `earlier/<path>/<time>` for those that it replaced,
 * and `yours/<path>.saved` for an ignored file as it was before an agent wrote it.
 * They are plain files and no git objects, so that a secret in an ignored file never enters the repository. No copy
 * keeps its extension, since some test runners look for tests in git's folder too.
 */
export class Backups {
  constructor(
    private readonly root: string,
    readonly folder: string,
  ) {}

  /** Returns the files that could not be read, and those that are only linked. */
  refresh(paths: string[]): { unread: string[]; linked: string[] } {
    const weak = { unread: [] as string[], linked: [] as string[] };
    if (paths.length === 0) return weak;
    const stamps = this.stamps();
    const stale = paths.filter((path) => stamps.get(path) !== stampOf(this.root, path));
    if (stale.length === 0) return weak;
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    let budget = COPY_BUDGET_BYTES;
    for (const path of smallFirst(this.root, stale)) {
      const file = join(this.root, path);
      stamps.set(path, stampOf(this.root, path));
      const stats = lstatIfPresent(file);
      if (!stats?.isFile() && !stats?.isSymbolicLink()) continue;
      // Nothing is lost from a file that has only grown.
      if (!startsWith(file, this.copyOf(path))) this.retire(path);
      const limit = Math.min(budget, COPY_LIMIT_BYTES);
      unlessForbidden(() => duplicate(file, this.copyOf(path), limit));
      if (!lstatIfPresent(this.copyOf(path))) weak.unread.push(path);
      else if (stats.size > limit) weak.linked.push(path);
      if (stats.size <= COPY_LIMIT_BYTES) budget -= stats.size;
    }
    this.write(stamps);
    return weak;
  }

  /** Each file's stamp when it was last backed up. */
  stamps(): Map<string, string> {
    return new Map(Object.entries(readCache<Record<string, string>>(join(this.folder, 'stamps.json')) ?? {}));
  }

  /** Keeps the last backup as the person's own version, however often agents write the file from now on. */
  keepAsPersons(path: string): void {
    if (lstatIfPresent(this.copyOf(path))) duplicate(this.copyOf(path), this.copyOf(path, 'yours'), 0);
  }

  personsVersion(path: string): string | undefined {
    return lstatIfPresent(this.copyOf(path, 'yours')) && this.copyOf(path, 'yours');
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
      return now.size !== before?.size || !startsWith(file, copy);
    });
  }

  /** Returns those that were put back. A folder or a file that stands in the way is never removed. */
  restore(paths: string[]): string[] {
    if (paths.length === 0) return [];
    const stamps = this.stamps();
    const restored = paths.filter((path) => {
      const file = join(this.root, path);
      if (obstacleTo(this.root, path) || stampOf(this.root, path) === 'folder') return false;
      openFolders(this.root, path);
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

  private copyOf(path: string, version = 'latest'): string {
    const name = Buffer.byteLength(basename(path)) > LONGEST_NAME_BYTES ? shortHash(path) : basename(path);
    return join(this.folder, version, dirname(path), `${name}.saved`);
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

  private write(stamps: Map<string, string>): void {
    writeAtomic(join(this.folder, 'stamps.json'), JSON.stringify(Object.fromEntries(stamps)));
  }
}
