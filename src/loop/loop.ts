import { renameSync } from 'node:fs';
import { join } from 'node:path';
import type { Card } from '../../board-adapter/index.ts';
import { Board } from '../../board-adapter/index.ts';
import type { Opening } from '../state/entries.ts';
import { Ledger } from '../state/ledger.ts';
import { type LoopChoice, locateLoop } from '../state/locate.ts';
import { Mirror } from '../state/mirror.ts';
import { LEDGER_FILE, type LoopPaths, type LoopPlace, pathsOf } from '../state/paths.ts';
import { inStore } from '../state/store.ts';
import { Refusal } from '../system/errors.ts';
import { ifPresent, writeAtomic } from '../system/files.ts';
import { watchSecretsOf } from '../system/known-secrets.ts';
import { maskSecrets } from '../system/secrets.ts';
import { databaseHosts } from '../workspace/database-hosts.ts';

/** One loop's three kinds of file. Opening it reads nothing but what it must restore. */
export interface Loop extends LoopPaths {
  ledger: Ledger;
  /** Its writes reach the mirror at once, so a card that differs from its copy was changed by someone else. */
  board: Board;
  /** Absent outside git. */
  mirror: Mirror | undefined;
}

export function loopAt(place: LoopPlace): Loop {
  const paths = pathsOf(place);
  const { anchor, store, repository } = paths;
  const mirror = repository && new Mirror(anchor, inStore(store, 'mirror'));
  const file = join(anchor, LEDGER_FILE);
  const loop: Loop = {
    ...paths,
    mirror,
    board: new Board(join(anchor, 'board'), { onWrite: (written) => mirror?.copy(written) }),
    ledger: new Ledger({ file, store, copy: mirror?.pathOf(file), restore: () => restore(loop) }),
  };
  watchSecretsOf({ root: paths.root, anchor, startingCommit: () => loop.ledger.read().branch?.base });
  restoreLosses(loop);
  return loop;
}

export function openLoop(choice: LoopChoice): Loop {
  return loopAt(locateLoop(choice));
}

function restore(loop: Loop): void {
  const lost = new Set(loop.mirror?.restore().map((path) => path.split('/')[0]));
  if (lost.size === 0) return;
  const message = `The loop's folder had lost ${[...lost].sort().join(', ')}; restored from the copy in git's folder.`;
  notice(loop, message);
}

/** Tells the person something, in the run's output and in its log. */
export function notice({ ledger }: Pick<Loop, 'ledger'>, message: string): void {
  ledger.append({ type: 'noticed', message });
}

/** Puts back what the anchor has lost, from its copy. */
export function restoreLosses(loop: Loop): void {
  if (loop.mirror?.hasLoss() || loop.ledger.isDamaged()) loop.ledger.transact(() => restore(loop));
}

/** A board whose settings break under a running loop gets the last sound ones back, with the broken file beside them. */
export function mendBoardConfig({ board, mirror, ledger }: Loop): void {
  try {
    board.config();
  } catch (error) {
    const file = join(board.dir, 'config.yml');
    if (!(error instanceof Refusal) || !mirror?.read(file) || mirror.isCurrent(file) || !ledger.read().run) throw error;
    ifPresent(() => renameSync(file, `${file}.broken`));
    mirror.putBack(file);
    notice({ ledger }, `${error.message} It is now ${file}.broken, and the last sound one is back.`);
  }
}

/** Writes a file of the anchor, masked, and its copy. */
export function writeAnchorFile(loop: Loop, path: string, text: string): void {
  const file = join(loop.anchor, path);
  writeAtomic(file, maskSecrets(text));
  loop.mirror?.copy(file);
}

/** Keeps a failure's whole output for an agent to read, until the next of that name. Returns its path in the anchor. */
export function saveLog({ anchor }: Loop, name: string, output: string): string {
  const path = `logs/${name}.log`;
  writeAtomic(join(anchor, path), maskSecrets(output), 0o600);
  return path;
}

export function branchOf({ project }: LoopPlace): string {
  return `goal-loop/${project}`;
}

/** Held while the branch or the board is changed: as a step lands, as the next is chosen, and for a manual change. */
export function queueLock(loop: Loop): string {
  return inStore(loop.store, 'queueLock');
}

/** A cycle's cards as they are on the board now, in its order. */
export function cardsOf({ board }: Loop, { cards: ids }: Pick<Opening, 'cards'>): Card[] {
  const cards = ids.length > 0 ? board.list().cards : [];
  return ids.flatMap((id) => cards.find((card) => card.id === id) ?? []);
}

/** Emptied code, a reviewer that clicks and a proposed service can destroy data. None runs while a database may be in real use. */
export function unconfirmedHosts({ root, ledger }: Loop): string[] {
  const confirmed = ledger.read().frozen.settings.disposableHosts?.map((host) => host.toLowerCase()) ?? [];
  return databaseHosts(root).filter((host) => !confirmed.includes(host));
}
