import type { Card, CardChange, NewCard } from '../../board-adapter/index.ts';
import type { Loop } from '../loop/loop.ts';
import { isLoopsClaim } from '../loop/worker.ts';
import type { Entry } from '../state/entries.ts';
import type { LoopState } from '../state/state.ts';
import { Refusal } from '../system/errors.ts';
import { maskSecrets } from '../system/secrets.ts';
import { clip, oneLine } from '../system/text.ts';
import { isOpen, isPersons } from './kinds.ts';
import { tagsAfterHandOff, tagsWithTestEdits } from './label.ts';
import type { Proof } from './proofs.ts';
import { hasNoteOf, withNote } from './text.ts';

/*
 * What is to happen to the board is worked out by pure functions, as a list of moves. They are carried out here, each
 * with its entry in the ledger. A move looks at its card again under the board's lock, and gives way where a person has
 * moved that meanwhile.
 */

export type Move =
  /** `next` gives the moves that need the new card's id. */
  | { kind: 'create'; fields: NewCard; next?: (id: number) => Move[] }
  | { kind: 'hand-off'; card: Card; proof: Proof }
  | { kind: 'reopen'; card: Card; status?: string; why: string }
  | { kind: 'block'; id: number; reason: string }
  | { kind: 'archive'; id: number; note: string }
  /** From backlog to todo. */
  | { kind: 'promote'; id: number }
  /** Takes the loop's claim off it. */
  | { kind: 'release'; id: number }
  | { kind: 'note'; id: number; note: string; status?: string }
  /** Writes what came of a cycle under the card, once. */
  | { kind: 'note-verdict'; id: number; cycle: number; line: string; words: string }
  | { kind: 'note-evidence'; id: number; line: string; proven: boolean }
  /** A person's verdicts. `reverted` is the commit that takes the card's work back. */
  | { kind: 'approve'; ids: number[] }
  | { kind: 'send-back'; id: number; note: string; reverted: string | undefined; mayEditTests?: true | undefined }
  | { kind: 'unblock'; id: number; note: string }
  /** An entry in the ledger alone. */
  | { kind: 'record'; entry: Entry };

export const record = (entry: Entry): Move => ({ kind: 'record', entry });

/** The moves for a card that is made first where it is not there yet. */
export function onCard(card: Card | undefined, fields: NewCard, next: (id: number) => Move[]): Move[] {
  return card ? next(card.id) : [{ kind: 'create', fields, next }];
}

/** All that the moves are worked out from. Plain data. */
export interface BoardState {
  cards: Card[];
  state: LoopState;
  /** The ids of the cards that someone outside the loop is at work on. */
  claimedByOthers: Set<number>;
}

export function isClaimedByOthers(loop: Loop, card: Card): boolean {
  return !isLoopsClaim(loop, card.claimed_by) && loop.board.hasLiveClaim(card);
}

export function readBoard(loop: Loop, cards: Card[] = loop.board.list().cards): BoardState {
  const claimed = cards.filter((card) => isClaimedByOthers(loop, card));
  return { cards, state: loop.ledger.read(), claimedByOthers: new Set(claimed.map(({ id }) => id)) };
}

/** The board is written first: a card in review that the ledger missed is harmless, the reverse reads as sent back. */
function handOff({ board, ledger }: Loop, card: Card, { proof, proven }: Proof): Card {
  const after = board.update(card.id, (current) => {
    if (!isOpen(current)) return undefined;
    const body = withNote(current, 'loop', `handed off, ${proven ? 'proof' : 'unproven'}: ${proof}`);
    return { status: 'review', claim: null, block: null, body, tags: tagsAfterHandOff(current, proven) };
  });
  ledger.append({ type: 'handed-off', card: card.id, title: card.title, proof, proven, persons: isPersons(card) });
  return after;
}

function reopen({ board, ledger }: Loop, card: Card, status: string, why: string): Card {
  ledger.append({ type: 'reopened', card: card.id, why });
  return board.update(card.id, (current) =>
    current.status === card.status
      ? { status, claim: null, body: withNote(current, 'loop', `reopened, since ${why}`) }
      : undefined,
  );
}

function block({ board, ledger }: Loop, id: number, reason: string): Card {
  const why = maskSecrets(oneLine(reason, 600));
  const card = board.update(id, (current) =>
    isOpen(current)
      ? { status: 'todo', claim: null, block: why, body: withNote(current, 'loop', `blocked: ${why}`) }
      : undefined,
  );
  if (card.blocked) ledger.append({ type: 'blocked', card: id, title: card.title, reason: why });
  return card;
}

/** The card may have been deleted or broken during its cycle. */
function noteVerdict(loop: Loop, { id, cycle, line, words }: Move & { kind: 'note-verdict' }): Card | undefined {
  try {
    return loop.board.update(id, (card) => {
      if (hasNoteOf(card, cycle)) return undefined;
      const claim = isLoopsClaim(loop, card.claimed_by) ? card.claimed_by : undefined;
      return { body: withNote(card, `cycle-${cycle}`, line, words), claim };
    });
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** Of a card that is not finished, only the doubts are accepted. */
function approve({ board, ledger }: Loop, ids: number[]): Card[] {
  const toDone = (current: Card): CardChange | undefined =>
    current.status === 'review'
      ? { status: 'done', claim: null, block: null, body: withNote(current, 'loop', 'approved') }
      : undefined;
  const cards = board.locked(() => ids.map((id) => board.update(id, toDone)));
  ledger.appendAll(cards.map((card) => ({ type: 'approved', card: card.id, staysOpen: isOpen(card) || undefined })));
  return cards;
}

function sendBack(
  { board, ledger }: Loop,
  { id, note, reverted, mayEditTests }: Move & { kind: 'send-back' },
): Card | undefined {
  ledger.append({ type: 'sent-back', card: id, note, reverted });
  if (!board.list().cards.some((card) => card.id === id)) return undefined;
  const line = `sent back${reverted ? `, and reverted in ${reverted.slice(0, 7)}` : ''}`;
  return board.update(id, (current) => ({
    status: 'todo',
    claim: null,
    block: null,
    body: withNote(current, 'loop', line, clip(note, 600)),
    tags: mayEditTests && tagsWithTestEdits(current),
  }));
}

function create(loop: Loop, { fields, next }: Move & { kind: 'create' }): Card | undefined {
  // The person's board may have other priorities.
  const priority = loop.board.priorities().find((known) => known === fields.priority);
  const card = loop.board.create({ ...fields, title: maskSecrets(fields.title), priority });
  return applyMoves(loop, next?.(card.id) ?? [], [card])[0];
}

function applyMove(loop: Loop, move: Move): Card | Card[] | undefined {
  const { board, ledger } = loop;
  switch (move.kind) {
    case 'create':
      return create(loop, move);
    case 'hand-off':
      return handOff(loop, move.card, move.proof);
    case 'reopen':
      return reopen(loop, move.card, move.status ?? 'todo', move.why);
    case 'block':
      return block(loop, move.id, move.reason);
    case 'archive':
      return board.update(move.id, () => ({ status: 'archived', claim: null, block: null, note: move.note }));
    case 'promote':
      return board.update(move.id, ({ status }) => (status === 'backlog' ? { status: 'todo' } : undefined));
    case 'release':
      return board.update(move.id, ({ claimed_by, status }) =>
        isLoopsClaim(loop, claimed_by)
          ? { claim: null, status: status === 'in-progress' ? 'todo' : status }
          : undefined,
      );
    case 'note':
      return board.update(move.id, () => ({ note: maskSecrets(move.note), status: move.status }));
    case 'note-verdict':
      return noteVerdict(loop, move);
    case 'note-evidence':
      return board.update(move.id, (card) => ({
        body: withNote(card, 'loop', move.line),
        tags: tagsAfterHandOff(card, move.proven),
      }));
    case 'approve':
      return approve(loop, move.ids);
    case 'send-back':
      return sendBack(loop, move);
    case 'unblock':
      return board.update(move.id, (card) => ({ block: null, body: withNote(card, 'loop', move.note) }));
    case 'record':
      ledger.append(move.entry);
      return undefined;
  }
}

/** Carries the moves out in their order. Returns `cards` as they are afterwards, with any new ones last. */
export function applyMoves(loop: Loop, moves: Move[], cards: Card[] = []): Card[] {
  if (moves.length === 0) return cards;
  const changed = moves.flatMap((move) => applyMove(loop, move) ?? []);
  return [...new Map([...cards, ...changed].map((card) => [card.id, card])).values()];
}

/** Takes a card for a worker. Undefined where someone else got there first. */
export function claim(loop: Loop, card: Card, name: string): Card | undefined {
  if (card.claimed_by === name && card.status === 'in-progress' && loop.board.hasLiveClaim(card)) return card;
  const isStillFree = (current: Card): boolean =>
    isOpen(current) &&
    !current.blocked &&
    !isClaimedByOthers(loop, current) &&
    `${current.depends_on}` === `${card.depends_on}`;
  const after = loop.board.update(card.id, (current) =>
    isStillFree(current) ? { status: 'in-progress', claim: name } : undefined,
  );
  return after.claimed_by === name && after.status === 'in-progress' ? after : undefined;
}
