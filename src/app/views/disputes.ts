import { isDisputed } from '../../cards/kinds.ts';
import type { Loop } from '../../loop/loop.ts';
import { diffText } from './diff.ts';

/** A card that is blocked since its agent calls a red test wrong. */
export interface Dispute {
  card: number;
  cycle: number;
  reason: string;
  /** The agent's edit, which was saved and undone. Empty where it made none. */
  diff: string;
}

export async function openDisputes(loop: Loop): Promise<Dispute[]> {
  const state = loop.ledger.read();
  const disputes: Dispute[] = [];
  for (const card of loop.board.list().cards) {
    const { dispute } = state.cards[card.id] ?? {};
    if (!dispute || !isDisputed(card, state)) continue;
    const judged = loop.ledger.history().findLast((entry) => entry.type === 'verdict' && entry.cycle === dispute.cycle);
    const trees = judged?.type === 'verdict' && loop.repository && [judged.verdict.base, judged.verdict.tree];
    disputes.push({ card: card.id, ...dispute, diff: trees ? await diffText(loop, ['diff'], trees) : '' });
  }
  return disputes;
}
