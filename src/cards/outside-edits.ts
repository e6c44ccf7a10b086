import { join } from 'node:path';
import { type Card, parseCard } from '../../board-adapter/index.ts';
import { type Loop, mendBoardConfig, notice } from '../loop/loop.ts';
import { runnerOf } from '../loop/runner.ts';
import { type LoopState, openCycles } from '../state/state.ts';
import { listIfPresent } from '../system/files.ts';
import { phrase } from '../system/templates.ts';
import { isBoardDrained, isClosed, isOpen, isWork } from './kinds.ts';
import type { Move } from './moves.ts';
import { applyMoves, record } from './moves.ts';
import { NO_CARD_SETTINGS, settingsOnCard } from './settings.ts';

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

/** An edit that gives a card another proof or more permissions waits for `revise`. */
function planFrozenSettings(before: Card | undefined, card: Card): Move[] {
  const now = settingsOnCard(card);
  const was = before ? settingsOnCard(before) : { ...NO_CARD_SETTINGS, verify: now.verify };
  const gainsPermission = now.mayEditTests > was.mayEditTests || now.research > was.research;
  const becomesGroup = before !== undefined && now.isGroup && !was.isGroup;
  const mustWait = now.verify !== was.verify || gainsPermission || becomesGroup;
  return mustWait ? [record({ type: 'card-held', card: card.id, terms: was })] : [];
}

/** For a move that was made during a cycle, and so may be the agent's. Other cards' moves always stand. */
function planOutsideMove(state: LoopState, before: Card, card: Card, { isDriven }: { isDriven: boolean }): Move[] {
  const { id, status } = card;
  if (isDriven && isOpen(before) && !isOpen(card) && openCycles(state).some((open) => open.cards.includes(id))) {
    const message = phrase('card.put-back', { id, status });
    return [record({ type: 'noticed', message }), { kind: 'note', id, note: message, status: before.status }];
  }
  const leavesWork = isWork(before, state.frozen) && !isWork(card, state.frozen);
  const closed = isClosed(card);
  if (leavesWork && state.frozen.criteria.some(({ command }) => isBoardDrained(command))) {
    const doubt = phrase('doubt.off-board', { status });
    return [
      record({ type: 'doubted', card: id, doubts: [doubt], closed }),
      { kind: 'note', id, note: `Doubt: ${doubt}` },
    ];
  }
  const hidesDoubts = closed && !isClosed(before) && state.cards[id]?.doubts.length;
  return hidesDoubts ? [record({ type: 'doubted', card: id, doubts: [], closed })] : [];
}

function lookOver(loop: Loop, state: LoopState, before: Card | undefined, card: Card): void {
  // After a crash the cycle is open on paper only, and a move is far more likely the person's.
  const isDriven = runnerOf(loop)?.alive !== false;
  const moves = before ? planOutsideMove(state, before, card, { isDriven }) : [];
  applyMoves(loop, [...planFrozenSettings(before, card), ...moves]);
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
          notice(loop, `Card ${id} was deleted during a cycle, and was restored.`);
          rewritten = true;
        }
      }
      return rewritten ? board.list().cards : cards;
    }),
  );
}
