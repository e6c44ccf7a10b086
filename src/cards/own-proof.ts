import type { Card } from '../../board-adapter/index.ts';
import type { CheckResults } from '../checks/results.ts';
import type { Loop } from '../loop/loop.ts';
import { mayBeHandedOff } from './kinds.ts';
import type { Move } from './moves.ts';
import { isClaimedByOthers } from './moves.ts';
import type { Proof } from './proofs.ts';
import { PROOFS, proofByParts } from './proofs.ts';
import { termsOf } from './terms.ts';

/** Hands a card off if it has a command of its own that passes, or only groups cards that are finished. */
export async function planByOwnProof(loop: Loop, card: Card, results: CheckResults): Promise<Move[]> {
  const state = loop.ledger.read();
  const { verify, isGroup } = termsOf(card, state);
  if (!mayBeHandedOff(card, state) || isClaimedByOthers(loop, card)) return [];
  let proof: Proof | undefined;
  if (!verify) proof = isGroup && proofByParts(card, loop.board.list().cards, state);
  else if ((await results.run(verify)).passed) proof = PROOFS.command(verify, state.cards[card.id]?.provingTests);
  return proof ? [{ kind: 'hand-off', card, proof }] : [];
}
