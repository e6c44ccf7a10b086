import { appendFileSync, mkdirSync, renameSync, truncateSync } from 'node:fs';
import { dirname } from 'node:path';
import { freeze } from 'immer';
import { Refusal } from '../system/errors.ts';
import { readBytes, readCache, statIfPresent, writeAtomic } from '../system/files.ts';
import { shortHash } from '../system/hash.ts';
import { withLock } from '../system/lock.ts';
import { maskSecrets } from '../system/secrets.ts';
import { type Entry, LEDGER_VERSION, type Stamped } from './entries.ts';
import { fold } from './fold.ts';
import { readEntries, wholeLength } from './lines.ts';
import { emptyState, type LoopState } from './state.ts';
import { inStore } from './store.ts';
import { upgrade } from './upgrade.ts';

export interface LedgerPlace {
  file: string;
  /** The loop's private folder, for the lock and the cache. */
  store: string;
  /** A second copy, out of the agent's way. */
  copy?: string | undefined;
  /** Called under the lock when the file has lost entries that the copy has. It must put them back. */
  restore?: () => void;
}

interface Cache {
  shape: number;
  offset: number;
  /** The bytes before the offset, to tell that the file is still the one that was folded. */
  seam: string;
  state: LoopState;
}

/** Raise it whenever the fold or the state changes. */
const CACHE_SHAPE = 13;
const CACHE_EVERY_BYTES = 64 << 10;

/** What a power cut must not take back: a verdict is on the disk before anything is committed or undone. */
const FLUSHED: Entry['type'][] = ['verdict', 'amending', 'approved', 'ended'];

const sizeOf = (file: string): number => statIfPresent(file)?.size ?? 0;

const seamOf = (file: string, offset: number): string =>
  readBytes(file, Math.max(0, offset - 200), offset).toString('latin1');

export class Ledger {
  private state: LoopState | undefined;
  private offset = 0;
  private cachedAt = 0;
  /** Called with each entry that this object sees for the first time, whoever wrote it. */
  onEntry: ((entry: Stamped) => void) | undefined;

  /** Sees the state under the lock, and throws where this process may no longer write. */
  beforeAppend: ((state: LoopState) => void) | undefined;

  constructor(private readonly place: LedgerPlace) {}

  /** The state as of now. It is frozen, and later entries make a new one. Reading writes nothing. */
  read(): LoopState {
    if (this.state && sizeOf(this.place.file) === this.offset) return this.state;
    const file = this.soundFile();
    if (!this.state || sizeOf(file) < this.offset) this.state = this.load(file);
    const { entries, offset } = readEntries(file, this.offset);
    this.offset = offset;
    this.state = fold(
      this.state,
      entries.map((entry) => this.unmasked(entry)),
    );
    for (const entry of entries) this.onEntry?.(entry);
    return this.state;
  }

  /** Every entry, for views of the past. */
  history(): Stamped[] {
    this.read();
    return readEntries(this.soundFile(), 0, this.offset).entries;
  }

  /** Under the lock, reads the new tail and lets the caller decide and append. The decision must be quick. */
  transact<T>(decide: (state: LoopState) => T): T {
    return withLock(inStore(this.place.store, 'ledgerLock'), () => {
      if (this.isDamaged()) this.repair();
      return decide(this.read());
    });
  }

  /** Returns the state with the entry. */
  append(entry: Entry): LoopState {
    return this.appendAll([entry]);
  }

  /** In one write. */
  appendAll(entries: Entry[]): LoopState {
    return this.transact((before) => {
      const { file, copy } = this.place;
      this.beforeAppend?.(before);
      if (before.newer)
        throw new Refusal(`${file} was written by a newer goal-loop. Upgrade goal-loop to go on with it.`);
      if (sizeOf(file) > this.offset) truncateSync(file, this.offset);
      const lines = entries.map((entry) => `${this.serialise(entry)}\n`);
      appendFileSync(file, lines.join(''), { flush: entries.some(({ type }) => FLUSHED.includes(type)) });
      if (copy) {
        if (!statIfPresent(copy)) mkdirSync(dirname(copy), { recursive: true });
        const copied = wholeLength(copy);
        if (sizeOf(copy) > copied) truncateSync(copy, copied);
        appendFileSync(copy, readBytes(file, copied));
      }
      const state = this.read();
      if (entries.at(-1)?.type === 'ended' || this.offset - this.cachedAt > CACHE_EVERY_BYTES) this.saveCache(state);
      return state;
    });
  }

  /** The copy is written second, so a sound file always starts with it. The next transaction repairs a damaged one. */
  isDamaged(): boolean {
    const { file, copy } = this.place;
    const size = copy ? wholeLength(copy) : 0;
    return copy !== undefined && size > 0 && seamOf(file, size) !== seamOf(copy, size);
  }

  private soundFile(): string {
    const { file, copy = file } = this.place;
    return this.isDamaged() ? copy : file;
  }

  private repair(): void {
    const { file, copy = file, restore } = this.place;
    const size = wholeLength(file);
    // A file that was only cut short holds nothing that the copy lacks.
    if (seamOf(file, size) !== seamOf(copy, size)) renameSync(file, `${file}.rewritten-${Date.now()}`);
    else if (sizeOf(file) > size) truncateSync(file, size);
    restore?.();
  }

  /** A command must run as it was written, so where one has a secret the clear text is kept aside. */
  private serialise(entry: Entry): string {
    const stamped = { v: LEDGER_VERSION, at: new Date().toISOString(), ...entry };
    const maskedBut = (keeps: (key: string) => boolean): string =>
      JSON.stringify(stamped, (key, value) => (typeof value === 'string' && !keeps(key) ? maskSecrets(value) : value));
    const allCommands = entry.type === 'pinned' || entry.type === 'scored';
    const [masked, clear] = [
      maskedBut(() => false),
      maskedBut((key) => allCommands || key === 'command' || key === 'verify'),
    ];
    if (masked === clear) return masked;
    writeAtomic(this.clearFile(stamped), clear, 0o600);
    return `${masked.slice(0, -1)},"masked":true}`;
  }

  private unmasked(entry: Stamped): Stamped {
    if (!entry.masked) return entry;
    const clear = readCache<Stamped>(this.clearFile(entry));
    // Without the clear text, an empty stamp has the documents read and frozen again.
    return clear ? upgrade(clear) : ({ ...entry, stamp: '' } as Stamped);
  }

  private clearFile(entry: Stamped): string {
    const subject = 'cycle' in entry ? [`${entry.cycle}`] : 'card' in entry ? [`${entry.card}`] : [];
    return inStore(this.place.store, 'clearEntries', `${shortHash(entry.at, entry.type, ...subject)}.json`);
  }

  private load(file: string): LoopState {
    const cache = readCache<Cache>(inStore(this.place.store, 'state'));
    const usable = cache?.shape === CACHE_SHAPE && cache.seam === seamOf(file, cache.offset);
    this.offset = this.cachedAt = usable ? cache.offset : 0;
    return freeze(usable ? cache.state : emptyState(), true);
  }

  private saveCache(state: LoopState): void {
    const cache: Cache = { shape: CACHE_SHAPE, offset: this.offset, seam: seamOf(this.place.file, this.offset), state };
    writeAtomic(inStore(this.place.store, 'state'), JSON.stringify(cache), 0o600);
    this.cachedAt = this.offset;
  }
}
