import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { readWholeConfig } from '../../board-adapter/config-file.ts';
import { ifPresent, listIfPresent, statIfPresent, writeAtomic } from '../system/files.ts';
import { HOME_FOLDER, LEDGER_FILE } from './paths.ts';

const SMALL_FOLDERS = ['.', 'memory', 'suggestions', 'plans', 'board'];
const VITAL = /^(goal\.md|loop\.md|board|\.gitignore)$/i;

/** No file of the anchor may be larger. Whoever needs one that is refuses it, so it is not read here either. */
const MOST_BYTES = 16 << 20;

function readUnlessHuge(file: string): Buffer | undefined {
  if ((statIfPresent(file)?.size ?? 0) > MOST_BYTES) return undefined;
  return ifPresent(() => (file.endsWith('/board/config.yml') ? readWholeConfig(file) : readFileSync(file)));
}

/** A copy of the anchor in git's own folder, from which a vanished anchor is restored. */
export class Mirror {
  constructor(
    private readonly anchor: string,
    readonly folder: string,
  ) {}

  /** The copy of one of the anchor's files. */
  pathOf(file: string): string {
    return join(this.folder, relative(this.anchor, file));
  }

  read(file: string): Buffer | undefined {
    return ifPresent(() => readFileSync(this.pathOf(file)));
  }

  isCurrent(file: string): boolean {
    const content = readUnlessHuge(file);
    return content !== undefined && this.read(file)?.equals(content) === true;
  }

  copy(file: string): void {
    const content = readUnlessHuge(file);
    if (content) writeAtomic(this.pathOf(file), content);
  }

  forget(file: string): void {
    rmSync(this.pathOf(file), { force: true });
  }

  putBack(file: string): void {
    const content = this.read(file);
    if (content) writeAtomic(file, content);
  }

  /** Copies the documents, learnings, plans and suggestions that have changed. Cards and attempts are copied one by one. */
  refresh(): void {
    for (const folder of SMALL_FOLDERS) {
      for (const name of listIfPresent(join(this.anchor, folder))) {
        if (!/\.(md|yml)$|^\.gitignore$/i.test(name)) continue;
        const file = join(this.anchor, folder, name);
        if (statIfPresent(file)?.isFile() && !this.isCurrent(file)) this.copy(file);
      }
    }
  }

  hasLoss(): boolean {
    const vital = listIfPresent(this.folder).filter((name) => VITAL.test(name));
    return vital.some((name) => !statIfPresent(join(this.anchor, name === 'board' ? 'board/config.yml' : name)));
  }

  /** Puts back every file that is missing, and a ledger that has shrunk. Returns their paths in the anchor. */
  restore(): string[] {
    const paths = ifPresent(() => readdirSync(this.folder, { recursive: true, encoding: 'utf8' })) ?? [];
    const lost = paths.filter((path) => {
      const [copy, original] = [statIfPresent(join(this.folder, path)), statIfPresent(join(this.anchor, path))];
      return copy?.isFile() && (!original || (path === LEDGER_FILE && original.size < copy.size));
    });
    const home = dirname(this.anchor);
    if (lost.length > 0 && basename(home) === HOME_FOLDER) writeAtomic(join(home, '.gitignore'), '*\n');
    // What shows a loss goes last, so that a restore that is cut short is done again.
    const showsLoss = (path: string): number => Number(path === LEDGER_FILE || path === 'board/config.yml');
    for (const path of lost.sort((a, b) => showsLoss(a) - showsLoss(b))) this.putBack(join(this.anchor, path));
    return lost;
  }
}
