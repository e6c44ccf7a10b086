import { join } from 'node:path';
import { readCache, writeAtomic } from '../../system/files.ts';
import { coveredBy, isBuildOutput, looksSecret, stampOf } from '../file-stamps.ts';
import { filesIn, isCache, isInstall } from '../folders.ts';
import { isLitter, isOwnOutput } from '../loop-files.ts';
import type { TreeAtStart } from '../workspace.ts';
import type { Backups } from './backups.ts';
import { lstatIfPresent } from './copies.ts';

/** Past this many files, a folder stands for them. */
const MOST_FILES = 200;
const MOST_LOOKED_AT = 50_000;

interface Written {
  /** It was not there before. */
  made: boolean;
  stamp: string;
}

/** What was written during steps and is in no commit: ignored files, output folders, other repositories. */
export class LeftOut {
  constructor(
    private readonly root: string,
    private readonly file: string,
    private readonly backups: Backups,
  ) {}

  /** Records what among these entries has been written since the step began, and returns names for it. */
  note(start: TreeAtStart, entries: string[]): string[] {
    const { at = Number.POSITIVE_INFINITY } = start;
    const found = entries
      .map((entry) => ({ entry, files: this.writtenIn(entry, at) }))
      .filter(({ files }) => files.length > 0);
    if (found.length === 0) return [];
    const [known, stamps, wasThere] = [this.read(), this.backups.stamps(), coveredBy(start.ignored)];
    const changed = new Set(this.backups.changed(found.flatMap(({ files }) => files)));
    const names = found.flatMap(({ entry, files }) => {
      const written = files.filter((path) => !stamps.has(path) || changed.has(path));
      const isWhole = entry.endsWith('/') && (isBuildOutput(entry) || files.length >= MOST_FILES);
      for (const path of isWhole ? [entry] : written) {
        const [before, stamp] = [known.get(path), stampOf(this.root, path)];
        const isNew = !wasThere(path) || (!isWhole && (lstatIfPresent(join(this.root, path))?.birthtimeMs || at) >= at);
        const made = before?.made ?? (!stamps.has(path) && isNew);
        if (!made && before?.stamp !== stamps.get(path)) this.backups.keepAsPersons(path);
        known.set(path, { made, stamp });
      }
      return isWhole || (written.length > 0 && !wasThere(entry)) ? [entry] : written;
    });
    writeAtomic(this.file, JSON.stringify([...known]));
    return names;
  }

  /** What an agent made from nothing, and may therefore bring into a step. */
  made(): string[] {
    return [...this.read()].flatMap(([path, { made }]) => (made ? path : []));
  }

  /** All that is still there as an agent's work. A file of the person's that was saved again since is theirs again. */
  list(): string[] {
    return [...this.read()].flatMap(([path, { made, stamp }]) => {
      const now = stampOf(this.root, path);
      return now !== 'missing' && (now === stamp || (made && !looksSecret(path))) ? path : [];
    });
  }

  private writtenIn(entry: string, at: number): string[] {
    const skip = (path: string): boolean =>
      path.endsWith('/.git/') || isLitter(path) || isCache(this.root, path) || isInstall(this.root, path);
    const files: string[] = [];
    let looked = 0;
    for (const path of filesIn(this.root, [entry], skip)) {
      // Unlike the time of its content, this one is also new after a move or an unpacking.
      if ((lstatIfPresent(join(this.root, path))?.ctimeMs ?? 0) > at && !isOwnOutput(this.root, path)) files.push(path);
      if (files.length >= (isBuildOutput(entry) ? 1 : MOST_FILES) || ++looked > MOST_LOOKED_AT) break;
    }
    return files;
  }

  private read(): Map<string, Written> {
    return new Map(readCache<[string, Written][]>(this.file));
  }
}
