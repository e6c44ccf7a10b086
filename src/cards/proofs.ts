import type { Card } from '../../board-adapter/index.ts';
import type { CheckResults } from '../checks/results.ts';
import type { LoopState } from '../ledger/state.ts';
import type { Loop } from '../loop/loop.ts';
import { phrase } from '../system/templates.ts';
import { codeSpan, listSome, oneLine } from '../system/text.ts';
import { isOpen } from './kinds.ts';
import { mayBeHandedOff } from './match.ts';
import { handOff, isClaimedByOthers } from './moves.ts';
import { termsOf } from './terms.ts';

export function partsOf(card: Card, cards: Card[]): Card[] {
  return cards.filter(({ parent, status }) => parent === card.id && status !== 'archived');
}

/** The new tests that prove a card, in words. */
export function testsProof(card: Card, state: LoopState): string | undefined {
  const tests = state.cards[card.id]?.provingTests ?? [];
  const names = listSome(
    tests.map(({ name }) => `"${oneLine(name, 100)}"`),
    5,
  );
  return tests.length > 0 ? phrase('proof.tests', { names, isOne: tests.length === 1 }) : undefined;
}

/** Hands off a card whose parts are all finished. It is proven where they all are. */
export function handOffByParts(loop: Loop, card: Card): Card | undefined {
  const state = loop.ledger.read();
  const parts = partsOf(card, loop.board.list().cards);
  if (parts.length === 0 || parts.some(isOpen) || state.cards[card.id]?.sentBack) return undefined;
  const proven = parts.every(({ id }) => state.cards[id]?.handOff?.proven);
  return handOff(
    loop,
    card,
    phrase('proof.parts', {
      parts: listSome(
        parts.map(({ id }) => `card ${id}`),
        10,
      ),
    }),
    proven,
  );
}

/** Hands the card off if it has a command of its own that passes, or only groups cards that are finished. */
export async function tryProof(loop: Loop, card: Card, results: CheckResults): Promise<Card | undefined> {
  const state = loop.ledger.read();
  const { verify, isGroup } = termsOf(card, state);
  if (!mayBeHandedOff(card, state) || isClaimedByOthers(loop, card)) return undefined;
  if (!verify) return isGroup ? handOffByParts(loop, card) : undefined;
  const proof = [`${codeSpan(verify)} passes`, testsProof(card, state)].filter(Boolean).join('; ');
  return (await results.run(verify)).passed ? handOff(loop, card, proof, true) : undefined;
}
