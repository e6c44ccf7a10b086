import { hasWrongTestClaim } from '../../../cards/kinds.ts';
import type { Loop } from '../../../loop/loop.ts';
import { diffText } from '../diff/diff.ts';

/** A card that is blocked since its agent calls a red test wrong. */
export interface WrongTestClaim {
  card: number;
  cycle: number;
  reason: string;
  /** The agent's edit, which was saved and undone. Empty where it made none. */
  diff: string;
}

export async function openWrongTestClaims(loop: Loop): Promise<WrongTestClaim[]> {
  const state = loop.ledger.read();
  const claims: WrongTestClaim[] = [];
  for (const card of loop.board.list().cards) {
    const { wrongTestClaim: claim } = state.cards[card.id] ?? {};
    if (!claim || !hasWrongTestClaim(card, state)) continue;
    const judged = loop.ledger.history().findLast((entry) => entry.type === 'verdict' && entry.cycle === claim.cycle);
    const trees = judged?.type === 'verdict' && loop.repository && [judged.verdict.base, judged.verdict.tree];
    claims.push({ card: card.id, ...claim, diff: trees ? await diffText(loop, ['diff'], trees) : '' });
  }
  return claims;
}
