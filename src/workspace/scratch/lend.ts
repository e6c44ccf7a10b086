import type { Stats } from 'node:fs';
import { mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync, utimesSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { isInside } from '../../anchor/paths.ts';
import { writeAtomic } from '../../system/files.ts';
import { stampOf } from '../file-stamps.ts';
import { isCache, isInstall } from '../folders.ts';
import { COPY_LIMIT_BYTES, duplicate, lstatIfPresent, obstacleTo, unlessForbidden } from '../own/copies.ts';
import type { Loans } from './loans.ts';

/** Past this much, a file is lent as a symbolic link. */
const COPY_BUDGET_BYTES = 1 << 30;
/** The small files in which an install records where it is, and where the project's own code is. */
const RECORDS_PATHS = /(^|\/)(\.?bin\/[^/]+|[^/]+\.(pth|egg-link)|__editable__[^/]+\.py|direct_url\.json|pyvenv\.cfg)$/;
const MOST_RECORD_BYTES = 256 << 10;
/** Tools such as Prisma write these again, in place. */
const GENERATED = /(^|\/)node_modules\/\.(?!pnpm\/|bin\/)/;

/** Brings files from a working tree into a scratch checkout, so that nothing there leads back to that tree's code. */
export class Lender {
  private budget = COPY_BUDGET_BYTES;

  constructor(
    private readonly from: string,
    private readonly to: string,
    private readonly loans: Loans,
  ) {}

  lend(): void {
    const { named, entries, isAgents, personsVersion } = this.loans;
    for (const path of named.filter((each) => stampOf(this.to, each) === 'missing')) {
      // A neighbour of the repository is linked beside the scratch checkout. One further up cannot be.
      if (path.startsWith('../')) {
        if (isInside(dirname(this.to), join(this.to, path))) this.link(join(this.from, path), path);
      } else this.lendAll(stampOf(this.from, path) === 'folder' ? `${path}/` : path, () => false);
    }
    for (const entry of entries)
      this.lendAll(entry, (path) => {
        const persons = isAgents(path) && !path.endsWith('/') && personsVersion(path);
        if (persons && stampOf(this.to, path) === 'missing')
          duplicate(persons, join(this.to, path), Number.POSITIVE_INFINITY);
        return isAgents(path);
      });
  }

  /** `withholds` is not asked inside an install, since agents install what their steps need. */
  private lendAll(path: string, withholds: (path: string) => boolean, inInstall = false): void {
    const installed = inInstall || isInstall(this.from, path);
    const isDropped = ((inInstall || !installed) && isCache(this.from, path)) || this.loans.undeclared.includes(path);
    if (isDropped || (!installed && withholds(path)) || obstacleTo(this.to, path)) return;
    if (path.endsWith('/')) {
      mkdirSync(join(this.to, path), { recursive: true });
      for (const item of unlessForbidden(() => readdirSync(join(this.from, path), { withFileTypes: true })) ?? [])
        this.lendAll(`${path}${item.name}${item.isDirectory() ? '/' : ''}`, withholds, installed);
    } else this.lendFile(path, installed);
  }

  private lendFile(path: string, installed: boolean): void {
    const [source, target] = [join(this.from, path), join(this.to, path)];
    const stats = lstatIfPresent(source);
    if (!stats || lstatIfPresent(target)) return;
    if (stats.isSymbolicLink()) {
      const goal = resolve(dirname(source), readlinkSync(source));
      this.link(isInside(this.from, goal) ? join(this.to, relative(this.from, goal)) : goal, path);
    } else if (!stats.isFile() || (!installed && stats.size > Math.min(this.budget, COPY_LIMIT_BYTES)))
      this.link(source, path);
    else unlessForbidden(() => this.copy(path, stats, installed));
  }

  /** An install's files are hard links, since there are so many. */
  private copy(path: string, stats: Stats, installed: boolean): void {
    const [source, target] = [join(this.from, path), join(this.to, path)];
    const record =
      installed && stats.size < MOST_RECORD_BYTES && RECORDS_PATHS.test(path) ? readFileSync(source, 'utf8') : '';
    if (record.includes(this.from) && !record.includes('\0'))
      writeAtomic(
        target,
        record.replaceAll(this.from, () => this.to),
        stats.mode,
      );
    else if (installed && !GENERATED.test(path)) duplicate(source, target, 0);
    else {
      duplicate(source, target, Number.POSITIVE_INFINITY);
      // A build tool must not take an old output for newer than the sources that were just checked out.
      utimesSync(target, stats.atime, stats.mtime);
      this.budget -= stats.size;
    }
  }

  private link(goal: string, path: string): void {
    if (obstacleTo(this.to, path)) return;
    mkdirSync(dirname(join(this.to, path)), { recursive: true });
    symlinkSync(goal, join(this.to, path));
  }
}
