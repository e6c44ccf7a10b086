import { join } from 'node:path';
import { type Card, parseCard } from '../../board-adapter/index.ts';
import { type Loop, mendBoardConfig } from '../loop/loop.ts';
import { runnerOf } from '../loop/runner.ts';
import { type LoopState, openCycles } from '../state/state.ts';
import { listIfPresent } from '../system/files.ts';
import { phrase } from '../system/templates.ts';
import { isBoardDrained, isClosed, isOpen, isWork } from './kinds.ts';
import { NO_TERMS, termsOnCard } from './terms.ts';

/** The stamp that each card's file had when it was last compared with its copy. */
const compared = new WeakMap<Loop, Map<string, string>>();

function copyOf(loop: Loop, file: string): Card | undefined {
  const bytes = loop.mirror?.read(file);
  try {
    return bytes && parseCard(bytes, file);
  } catch {
    return undefined;
  }
}

function pinTerms(loop: Loop, before: Card | undefined, card: Card): void {
  const now = termsOnCard(card);
  const was = before ? termsOnCard(before) : { ...NO_TERMS, verify: now.verify };
  if (
    now.verify === was.verify &&
    now.mayEditTests <= was.mayEditTests &&
    now.research <= was.research &&
    (was.isGroup || !now.isGroup || !before)
  )
    return;
  loop.ledger.append({ type: 'card-held', card: card.id, terms: was });
}

/** Looks over an edit that was made during a cycle, and so may be the agent's. Other cards' moves always stand. */
function lookOver(loop: Loop, state: LoopState, before: Card | undefined, card: Card): void {
  pinTerms(loop, before, card);
  if (!before) return;
  const { id, status } = card;
  // After a crash the cycle is open on paper only, and the move is far more likely the person's.
  const driven = runnerOf(loop)?.alive !== false;
  if (driven && isOpen(before) && !isOpen(card) && openCycles(state).some((open) => open.cards.includes(id))) {
    const message = phrase('card.put-back', { id, status });
    loop.ledger.append({ type: 'noticed', message });
    loop.board.update(id, () => ({ status: before.status, note: message }));
    return;
  }
  const drains = isWork(before, state.pin) && !isWork(card, state.pin);
  const counts = drains && state.pin.criteria.some(({ command }) => isBoardDrained(command));
  const doubts = counts ? [phrase('doubt.off-board', { status })] : [];
  if (counts || (isClosed(card) && !isClosed(before) && state.cards[id]?.doubts.length)) {
    loop.ledger.append({ type: 'doubted', card: id, doubts, closed: isClosed(card) });
    if (counts) loop.board.update(id, () => ({ note: `Doubt: ${doubts.join(' ')}` }));
  }
}

/** Copies of cards whose file has gone, by id. */
function vanishedCards(loop: Loop, present: Set<string>, seen: Map<string, string>): Map<number, Card> {
  const tasks = join(loop.board.dir, 'tasks');
  const names = listIfPresent(loop.mirror?.pathOf(tasks) ?? tasks).filter((name) => name.endsWith('.md'));
  const gone = names.map((name) => `${tasks}/${name}`).filter((file) => !present.has(file));
  for (const file of gone) seen.delete(file);
  return new Map(gone.flatMap((file) => copyOf(loop, file) ?? []).map((card) => [card.id, card]));
}

/** Brings the mirror up to date with edits made by hand or by kanban-md, and returns the cards. */
export function noteBoardEdits(loop: Loop): Card[] {
  const { mirror, board } = loop;
  if (!mirror) return board.list().cards;
  mendBoardConfig(loop);
  const seen = compared.get(loop) ?? new Map<string, string>();
  compared.set(loop, seen);
  return loop.ledger.transact((state) =>
    board.locked(() => {
      const { cards, broken } = board.list();
      const inCycle = openCycles(state).length > 0;
      const vanished = vanishedCards(loop, new Set([...cards, ...broken].map(({ file }) => file)), seen);
      let rewritten = false;
      for (const card of cards.filter(({ file, stamp }) => seen.get(file) !== stamp)) {
        seen.set(card.file, card.stamp);
        if (mirror.isCurrent(card.file)) continue;
        const renamed = vanished.get(card.id);
        if (inCycle) lookOver(loop, state, renamed ?? copyOf(loop, card.file), card);
        mirror.copy(card.file);
        if (renamed) mirror.forget(renamed.file);
        vanished.delete(card.id);
        rewritten ||= inCycle;
      }
      for (const { id, file } of vanished.values()) {
        if (!inCycle || cards.some((card) => card.id === id)) mirror.forget(file);
        else {
          mirror.putBack(file);
          loop.ledger.append({ type: 'noticed', message: `Card ${id} was deleted during a cycle, and was restored.` });
          rewritten = true;
        }
      }
      return rewritten ? board.list().cards : cards;
    }),
  );
}
