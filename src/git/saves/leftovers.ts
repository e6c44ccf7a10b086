import { rmSync } from 'node:fs';
import { readCache, writeAtomic } from '../../system/files.ts';
import type { Change, Step, TreeAtStart, TreeStatus } from '../../workspace/workspace.ts';

interface Note {
  branch: string;
  saved: string | undefined;
  stamps: [path: string, stamp: string | undefined][];
}

/**
 * The files of a step that was saved but could not be undone, since HEAD had left the branch or the person was
 * merging. Back on the branch they would pass for the person's own work and so escape the gate.
 */
export class Leftovers {
  constructor(private readonly file: string) {}

  note({ own }: TreeAtStart, branch: string, { changes, status }: Step, saved: string | undefined): void {
    const paths = changes.map(({ path }) => path).filter((path) => !Object.hasOwn(own, path));
    const note: Note = { branch, saved, stamps: paths.map((path) => [path, status.files.get(path)?.stamp]) };
    writeAtomic(this.file, JSON.stringify(note));
  }

  /** Once HEAD is back: those that nobody has written since they were saved. */
  collect(status: TreeStatus): { leftovers: Change[]; saved?: string | undefined } {
    const note = readCache<Note>(this.file);
    if (!note || note.branch !== status.branch) return { leftovers: [] };
    this.forget();
    const leftovers = note.stamps.flatMap(([path, stamp]) => {
      const file = status.files.get(path);
      return file && file.stamp === stamp ? [{ path, kind: file.kind }] : [];
    });
    return { leftovers, saved: note.saved };
  }

  forget(): void {
    rmSync(this.file, { force: true });
  }
}
