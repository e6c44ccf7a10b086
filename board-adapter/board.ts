import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ifPresent, statIfPresent, writeAtomic } from '../src/system/files.ts';
import { withLock } from '../src/system/lock.ts';
import { activitiesOf, logActivities, type Verb } from './activity.ts';
import { type Card, type CardContent, cardFileName, type NewCard } from './card.ts';
import { CardFolder, type Listing } from './card-folder.ts';
import { cardBytes, parseCard, stampOfCard } from './card-text.ts';
import { applyChange, type CardChange, isClaimLive, withLifecycle } from './change.ts';
import type { BoardConfig } from './config.ts';
import { ConfigFile } from './config-file.ts';
import { BoardError } from './error.ts';
import { freshConfig } from './fresh-config.ts';
import { inPickOrder } from './pick-order.ts';
import { MAX_CARD_BYTES, readWhole } from './read-whole.ts';
import { timestamp } from './time.ts';

export interface BoardOptions {
  /** Called under the lock, after each write of a card or of config.yml. */
  onWrite?(file: string): void;
}

/** A kanban-md board. Every call answers from the files as they are now. */
export class Board {
  readonly dir: string;
  private readonly options: BoardOptions;
  private readonly configFile: ConfigFile;
  private cardFolder?: CardFolder;
  private lastCreated?: { id: number; folderChanged?: number };

  constructor(dir: string, options: BoardOptions = {}) {
    this.dir = resolve(dir);
    this.options = options;
    this.configFile = new ConfigFile(this.dir);
  }

  /** Writes what `kanban-md init` does, and leaves an existing board alone. */
  static init(dir: string, name: string): void {
    const { path } = new ConfigFile(dir);
    if (statIfPresent(path)) return;
    mkdirSync(join(dir, 'tasks'), { recursive: true, mode: 0o750 });
    writeAtomic(path, freshConfig(name), 0o600);
  }

  config(): BoardConfig {
    return this.configFile.read();
  }

  statuses(): string[] {
    return this.config().statuses;
  }

  priorities(): string[] {
    return this.config().priorities;
  }

  /** 0 where claims never expire. */
  claimTimeoutMs(): number {
    return this.config().claimTimeoutMs;
  }

  /** By id, archived cards included. An unchanged file gives the same object as before. */
  list(): Listing {
    return this.folder(this.config()).list();
  }

  get(id: number): Card {
    const card = this.folder(this.config()).find(id);
    if (card) return card;
    throw new BoardError('TASK_NOT_FOUND', `There is no card #${id}. \`goal-loop board list\` shows the ids.`, { id });
  }

  create(fields: NewCard): Card {
    return this.locked(() => {
      const config = this.config();
      const folder = this.folder(config);
      const now = timestamp();
      const blank = {
        id: 0,
        title: '',
        created: now,
        updated: now,
        tags: [],
        depends_on: [],
        blocked: false,
        body: '',
      };
      const content = applyChange({ ...blank, ...config.defaults }, fields, config, now);
      const folderChanged = (): number | undefined => statIfPresent(folder.path)?.ctimeMs;
      // A run of creates need not read the folder again for each card.
      const last = this.lastCreated;
      const highestId = last && last.folderChanged === folderChanged() ? last.id : folder.highestId();
      // The counter goes first: a crash then skips an id, and kanban-md never finds a counter to repair.
      content.id = this.configFile.takeId(highestId);
      this.options.onWrite?.(this.configFile.path);
      const card = this.write(folder, join(folder.path, cardFileName(content.id, content.title)), content);
      this.lastCreated = { id: card.id, folderChanged: folderChanged() };
      logActivities(this.dir, card, [['create', card.title]]);
      return card;
    });
  }

  /**
   * Reads, decides and writes under the lock. Whose card it is, and WIP limits, are for `change` to weigh; where it
   * answers undefined, nothing is written. The file keeps its name when the title changes.
   */
  update(id: number, change: (current: Card) => CardChange | undefined, verb?: Verb): Card {
    return this.locked(() => {
      const config = this.config();
      const folder = this.folder(config);
      const known = this.get(id);
      const { file } = known;
      const bytes = ifPresent(() => readWhole(file));
      if (!bytes) return this.update(id, change, verb);
      const before = known.stamp === stampOfCard(bytes) ? known : folder.remember(parseCard(bytes, file));
      const wanted = change(before);
      if (!wanted) return before;
      const changed = applyChange(before, wanted, config, timestamp());
      const content = verb === 'edit' ? changed : withLifecycle(changed, before.status, config);
      const after = this.write(folder, file, content, { card: before, bytes });
      logActivities(this.dir, after, activitiesOf(before, after, verb));
      return after;
    });
  }

  inPickOrder(cards: Card[]): Card[] {
    return inPickOrder(cards, this.config());
  }

  hasLiveClaim(card: Card): boolean {
    return Boolean(card.claimed_by) && isClaimLive(card, this.claimTimeoutMs());
  }

  /** The board's write lock. It may be taken again from inside the work. */
  locked<T>(work: () => T): T {
    // Taking the lock would make the folder of a board that is not there.
    if (!statIfPresent(this.configFile.path)) this.config();
    return withLock(join(this.dir, '.write-lock'), work);
  }

  private folder({ tasksDir }: BoardConfig): CardFolder {
    const path = resolve(join(this.dir, tasksDir));
    if (this.cardFolder?.path !== path) this.cardFolder = new CardFolder(path);
    return this.cardFolder;
  }

  private write(folder: CardFolder, file: string, content: CardContent, earlier?: { card: Card; bytes: Buffer }): Card {
    const bytes = cardBytes(content, earlier);
    if (bytes.length > MAX_CARD_BYTES) {
      throw new BoardError('INVALID_INPUT', `Card #${content.id} would be over the limit of 16 MB. Shorten its body.`);
    }
    // Read back first, so that no write can leave a broken card.
    const card = parseCard(bytes, file);
    writeAtomic(file, bytes, card.claimed_by ? 0o444 : 0o600);
    this.options.onWrite?.(file);
    return folder.remember(card);
  }
}
