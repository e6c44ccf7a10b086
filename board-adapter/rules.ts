import { basename } from 'node:path';
import { formatDuration } from '../src/system/duration.ts';
import type { Board } from './board.ts';
import { type Card, idInName } from './card.ts';
import type { Listing } from './card-folder.ts';
import { type BoardConfig, isTerminal } from './config.ts';
import { BoardError } from './error.ts';

/* What kanban-md asks of a change. `Board` leaves these to its caller, who applies them under the lock. */

export function verifyOwnership(board: Board, card: Card, claimant: string | undefined): void {
  if (card.claimed_by === claimant || !board.hasLiveClaim(card)) return;
  const { id, claimed_by, claimed_at } = card;
  const timeout = board.claimTimeoutMs();
  const left = claimed_at && timeout > 0 ? Date.parse(claimed_at) + timeout - Date.now() : undefined;
  const remaining = left === undefined ? 'unknown' : formatDuration(left - (left % 60_000));
  const fix = `If that is you, add --claim ${claimed_by}; otherwise free it with \`goal-loop board edit ${id} --release\``;
  throw new BoardError('TASK_CLAIMED', `Card #${id} is claimed by ${claimed_by}. ${fix}.`, {
    id,
    claimed_by,
    remaining,
  });
}

export function verifyClaimGiven(board: Board, status: string, claimant: string | undefined): void {
  if (claimant || !board.config().statusesNeedingClaim.includes(status)) return;
  throw new BoardError('CLAIM_REQUIRED', `The status ${status} needs a claim. Add --claim NAME.`, { status });
}

/** For a card that is about to enter the status. A new card has no id yet. */
export function verifyWipLimits(board: Board, card: { id?: number; class?: string }, status: string): void {
  const { classes, wipLimits } = board.config();
  const others = (matches: (other: Card) => boolean): number =>
    board.list().cards.filter((other) => other.id !== card.id && matches(other)).length;
  const service = classes.find(({ name }) => name === card.class);
  if (service?.wipLimit) {
    const { name, wipLimit: limit } = service;
    const current = others((other) => other.class === name);
    const message = `The class ${name} is at its limit of ${limit}, closed cards included. Change another card's class.`;
    if (current >= limit) throw new BoardError('CLASS_WIP_EXCEEDED', message, { class: name, limit, current });
  }
  const limit = new Map(wipLimits).get(status);
  if (!limit || service?.bypassesColumnLimit) return;
  const current = others((other) => other.status === status);
  const message = `The status ${status} is at its limit of ${limit}. Move a card out of it first.`;
  if (current >= limit) throw new BoardError('WIP_LIMIT_EXCEEDED', message, { status, limit, current });
}

/** For the parent and the dependencies that a card is being given. */
export function verifyReferences(board: Board, ids: (number | undefined)[], ownId?: number): void {
  for (const id of ids) {
    if (id === undefined) continue;
    if (id === ownId)
      throw new BoardError('SELF_REFERENCE', `Card #${id} cannot refer to itself. Name another.`, { id });
    try {
      board.get(id);
    } catch (error) {
      if (!(error instanceof BoardError) || error.code !== 'TASK_NOT_FOUND') throw error;
      throw new BoardError('DEPENDENCY_NOT_FOUND', error.message, { id });
    }
  }
}

/** A dependency is met when it is closed or gone. One whose card is broken may still be open, so it is not met. */
export function dependenciesMet({ cards, broken }: Listing, config: BoardConfig): (card: Card) => boolean {
  const open = new Set(broken.map(({ file }) => idInName(basename(file))));
  for (const { id, status } of cards) {
    if (isTerminal(config, status)) open.delete(id);
    else open.add(id);
  }
  return (card) => !card.depends_on.some((id) => open.has(id));
}
