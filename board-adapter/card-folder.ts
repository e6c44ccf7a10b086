import { type Stats, statSync } from 'node:fs';
import { errorCode, messageOf } from '../src/system/errors.ts';
import { isMissing, listIfPresent } from '../src/system/files.ts';
import { type BrokenCard, type Card, idInName } from './card.ts';
import { parseCard, stampOfCard } from './card-text.ts';
import { FileError } from './error.ts';
import { readWhole } from './read-whole.ts';

export interface Listing {
  cards: Card[];
  broken: BrokenCard[];
}

interface Entry {
  name: string;
  /** The file's ctime, which unlike its mtime no copy or restore can set back. 0 has the file read again. */
  changed: number;
  size: number;
  card?: Card;
  problem?: string;
}

const IF_PRESENT = { throwIfNoEntry: false } as const;

function isCardName(name: string): boolean {
  return name.endsWith('.md') || name.endsWith('.MD');
}

/** File times move in ticks, so a second write in the tick of the first may leave them as they were. */
function isSettled({ ctimeMs }: Stats): boolean {
  return Date.now() - ctimeMs > (ctimeMs % 1000 === 0 ? 2000 : 20);
}

/** Of two files with one id, the first by name that starts with the id keeps it, as in kanban-md. */
function byIdThenRight(a: Entry, b: Entry): number {
  const misnamed = (entry: Entry): number => Number(idInName(entry.name) !== entry.card?.id);
  return (a.card?.id ?? 0) - (b.card?.id ?? 0) || misnamed(a) - misnamed(b) || (a.name < b.name ? -1 : 1);
}

/** The files of tasks/, each parsed once for as long as it stays the same. */
export class CardFolder {
  readonly path: string;
  private entries = new Map<string, Entry>();
  private readonly names = new Map<number, string>();
  private listed = false;

  constructor(path: string) {
    this.path = path;
  }

  list(): Listing {
    this.listed = true;
    const present: Entry[] = [];
    for (const name of listIfPresent(this.path)) {
      const entry = isCardName(name) && this.refresh(name);
      if (entry) present.push(entry);
    }
    if (present.length !== this.entries.size) this.entries = new Map(present.map((entry) => [entry.name, entry]));
    return this.sortOut(present);
  }

  /** Looks at the whole folder only where the card is not in the file that it was last seen in. */
  find(id: number): Card | undefined {
    const name = this.names.get(id);
    const known = name === undefined ? undefined : this.refresh(name)?.card;
    if (known?.id === id) return known;
    const card = this.list().cards.find((each) => each.id === id);
    if (card) return card;
    for (const { name, problem } of this.entries.values()) {
      if (problem && idInName(name) === id) throw new FileError(`${this.path}/${name}`, problem);
    }
    return undefined;
  }

  /** The highest id in any card or file name, a broken card's included. */
  highestId(): number {
    if (!this.listed) this.list();
    let highest = 0;
    for (const name of listIfPresent(this.path)) {
      if (!isCardName(name)) continue;
      const entry = this.entries.get(name) ?? this.refresh(name);
      highest = Math.max(highest, entry?.card?.id ?? idInName(name), idInName(name));
    }
    return highest;
  }

  /** Takes note of a card that this process has just written or read, and answers its one shared object. */
  remember(card: Card): Card {
    const name = card.file.slice(this.path.length + 1);
    const known = this.entries.get(name)?.card;
    if (known?.stamp === card.stamp) return known;
    this.entries.set(name, { name, changed: 0, size: 0, card });
    this.names.set(card.id, name);
    return card;
  }

  private refresh(name: string): Entry | undefined {
    const file = `${this.path}/${name}`;
    const known = this.entries.get(name);
    const entry: Entry = { name, changed: 0, size: 0 };
    try {
      const stats = statSync(file, IF_PRESENT);
      if (stats && known && known.changed === stats.ctimeMs && known.size === stats.size) return known;
      if (!stats || stats.isDirectory()) return undefined;
      if (isSettled(stats)) Object.assign(entry, { changed: stats.ctimeMs, size: stats.size });
      const bytes = readWhole(file);
      entry.card = known?.card?.stamp === stampOfCard(bytes) ? known.card : parseCard(bytes, file);
    } catch (error) {
      if (isMissing(error)) return undefined;
      if (!errorCode(error)) throw error;
      if (error instanceof FileError) entry.problem = error.problem;
      else Object.assign(entry, { changed: 0, problem: `It cannot be read (${messageOf(error)}). Fix that.` });
    }
    this.entries.set(name, entry);
    return entry;
  }

  private sortOut(present: Entry[]): Listing {
    const listing: Listing = { cards: [], broken: [] };
    let lastId = 0;
    for (const { name, card, problem } of present.sort(byIdThenRight)) {
      if (card && card.id !== lastId) {
        lastId = card.id;
        this.names.set(card.id, name);
        listing.cards.push(card);
      } else {
        const duplicate = `${this.names.get(lastId)} has id ${lastId} too. Give this card an id that no other has.`;
        listing.broken.push({ file: `${this.path}/${name}`, problem: problem ?? duplicate });
      }
    }
    return listing;
  }
}
