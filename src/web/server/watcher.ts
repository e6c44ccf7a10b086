import { basename, join, resolve } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import { refsStamp } from '../../app/views/branch.ts';
import { currentWait } from '../../loop/limits.ts';
import type { Loop } from '../../loop/loop.ts';
import { runnerOf } from '../../loop/runner.ts';
import { statIfPresent } from '../../system/files.ts';
import { Deletions } from './deletions.ts';
import type { Loops } from './loops.ts';

/** A verdict writes several files, and one look should see them all. */
const SETTLE_MS = 80;
const PULSE_MS = 400;
/** Some file systems report no changes. */
const LOOK_ANYWAY_MS = 5000;
/** Locks, caches, logs and the drafts of atomic writes. Reading a loop touches some of them. */
const NOISE = /^\.|\.lock|^(logs|heartbeat|state\.json|activity\.jsonl)$/;

function foldersOf({ anchor, store, board }: Loop): string[] {
  return [anchor, join(anchor, 'suggestions'), store, board.dir, resolve(board.dir, board.config().tasksDir)];
}

/** What changes while no watched file does: a runner dies, a wait runs out, a branch moves. */
function pulseOf(loop: Loop): string {
  const state = loop.ledger.read();
  return `${runnerOf(loop)?.alive} ${currentWait(state, 1, Date.now())?.why} ${refsStamp(loop)}`;
}

/** A folder that is made anew under the same name needs a new watch. */
function identityOf(folder: string): string {
  const stats = statIfPresent(folder);
  return `${folder} ${stats?.ino} ${stats?.birthtimeMs}`;
}

/** Tells its listeners when something may have changed. It watches only while it has any. */
export class Watcher {
  private readonly listeners = new Set<() => void>();
  private files: FSWatcher | undefined;
  private pulse: NodeJS.Timeout | undefined;
  private settling: NodeJS.Timeout | undefined;
  private seen = { folders: '', pulse: '' };
  private toldAt = 0;
  private readonly deletions = new Deletions();

  constructor(private readonly loops: Loops) {}

  /** Returns the function that ends the listening. */
  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    this.pulse ??= setInterval(() => this.feelPulse(), PULSE_MS);
    this.feelPulse();
    return () => {
      this.listeners.delete(listener);
      if (this.listeners.size === 0) void this.close();
    };
  }

  async close(): Promise<void> {
    const { files } = this;
    clearInterval(this.pulse);
    clearTimeout(this.settling);
    this.files = this.pulse = this.settling = undefined;
    this.seen = { folders: '', pulse: '' };
    await files?.close();
  }

  private isBeingDeleted(): boolean {
    return attempt(() => this.deletions.mayBeUnderWay(this.loops.places())) ?? false;
  }

  private readonly changed = (): void => {
    this.settling ??= setTimeout(() => {
      this.settling = undefined;
      if (this.isBeingDeleted()) return this.changed();
      this.toldAt = Date.now();
      for (const listener of this.listeners) listener();
    }, SETTLE_MS);
  };

  private feelPulse(): void {
    if (this.isBeingDeleted()) return;
    const looks = (attempt(() => this.loops.places()) ?? []).map((place) => {
      const loop = attempt(() => this.loops.open(place));
      return {
        folders: (loop && attempt(() => foldersOf(loop))) ?? [place.anchor, join(place.anchor, 'board')],
        pulse: loop && attempt(() => pulseOf(loop)),
      };
    });
    const folders = looks.flatMap((look) => look.folders);
    const now = {
      folders: folders.map((folder) => attempt(() => identityOf(folder))).join('\n'),
      pulse: looks.map(({ pulse }) => pulse).join('\n'),
    };
    if (now.folders !== this.seen.folders) this.watchFolders(folders);
    if (now.pulse !== this.seen.pulse || Date.now() - this.toldAt > LOOK_ANYWAY_MS) this.changed();
    this.seen = now;
  }

  private watchFolders(folders: string[]): void {
    const wanted = new Set(folders.filter((folder) => attempt(() => statIfPresent(folder))));
    void this.files?.close();
    // A watch for each of a thousand cards would use up macOS's file handles. A folder's raw events name its files.
    this.files = watch([...wanted], { ignoreInitial: true, depth: 0, ignored: (path) => !wanted.has(path) })
      .on('raw', (_event, name, details) => {
        if (NOISE.test(basename(name ?? ''))) return;
        attempt(() => this.deletions.see(resolve((details as { watchedPath: string }).watchedPath, name)));
        this.changed();
      })
      .on('ready', this.changed)
      .on('error', () => {});
    this.changed();
  }
}

/** A loop that cannot be read is reported by whoever reads it for the page. A timer has nobody to tell. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
