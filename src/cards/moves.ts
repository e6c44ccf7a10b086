import type { Card } from '../../board-adapter/index.ts';
import type { Finding } from '../discovery/finding.ts';
import type { Loop } from '../loop/loop.ts';
import { isLoopsClaim } from '../loop/worker.ts';
import { maskSecrets } from '../system/secrets.ts';
import { oneLine } from '../system/text.ts';
import { isOpen, isPersons } from './kinds.ts';
import { findingText, withNote } from './text.ts';

/*
 * Each move looks at the card again under the board's lock, and gives way where a person has moved it meanwhile.
 */

export function isClaimedByOthers(loop: Loop, card: Card): boolean {
  return !isLoopsClaim(loop, card.claimed_by) && loop.board.hasLiveClaim(card);
}

/** The board is written first: a card in review that the ledger missed is harmless, the reverse reads as sent back. */
export function handOff(loop: Loop, card: Card, proof: string, proven: boolean): Card {
  const after = loop.board.update(card.id, (current) => {
    if (!isOpen(current)) return undefined;
    const body = withNote(current, 'loop', `handed off, ${proven ? 'proof' : 'unproven'}: ${proof}`);
    const tags = [...current.tags.filter((tag) => tag !== 'unproven'), ...(proven ? [] : ['unproven'])];
    return { status: 'review', claim: null, block: null, body, tags };
  });
  loop.ledger.append({ type: 'handed-off', card: card.id, title: card.title, proof, proven, persons: isPersons(card) });
  return after;
}

export function reopen(loop: Loop, card: Card, status: string, why = 'its finding is back'): Card {
  loop.ledger.append({ type: 'reopened', card: card.id, why });
  return loop.board.update(card.id, (current) =>
    current.status === card.status
      ? { status, claim: null, body: withNote(current, 'loop', `reopened, since ${why}`) }
      : undefined,
  );
}

export function block(loop: Loop, id: number, reason: string): void {
  const why = maskSecrets(oneLine(reason, 600));
  const card = loop.board.update(id, (current) =>
    isOpen(current)
      ? { status: 'todo', claim: null, block: why, body: withNote(current, 'loop', `blocked: ${why}`) }
      : undefined,
  );
  if (card.blocked) loop.ledger.append({ type: 'blocked', card: id, title: card.title, reason: why });
}

export function release(loop: Loop, id: number): Card {
  return loop.board.update(id, ({ claimed_by, status }) =>
    isLoopsClaim(loop, claimed_by) ? { claim: null, status: status === 'in-progress' ? 'todo' : status } : undefined,
  );
}

/** Undefined where someone else got there first. */
export function claim(loop: Loop, card: Card, name: string): Card | undefined {
  if (card.claimed_by === name && card.status === 'in-progress' && loop.board.hasLiveClaim(card)) return card;
  const after = loop.board.update(card.id, (current) =>
    isOpen(current) &&
    !current.blocked &&
    !isClaimedByOthers(loop, current) &&
    `${current.depends_on}` === `${card.depends_on}`
      ? { status: 'in-progress', claim: name }
      : undefined,
  );
  return after.claimed_by === name && after.status === 'in-progress' ? after : undefined;
}

export function createFor(
  loop: Loop,
  source: string,
  finding: Pick<Finding, 'title' | 'body' | 'fingerprint'>,
  place: { status: string; priority: string; tags?: string[]; after?: number[] },
): Card {
  return loop.board.create({
    title: maskSecrets(finding.title),
    body: findingText(finding.body),
    tags: [`source:${source}`, `fp:${finding.fingerprint}`, ...(place.tags ?? [])],
    depends_on: place.after,
    status: place.status,
    priority: loop.board.priorities().includes(place.priority) ? place.priority : undefined,
  });
}
