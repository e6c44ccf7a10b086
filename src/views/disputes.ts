import { isOpen } from '../cards/kinds.ts';
import type { Loop } from '../loop/loop.ts';
import { tryGit } from '../system/git.ts';
import { clip } from '../system/text.ts';

/** A card that is blocked since its agent calls a red test wrong. */
export interface Dispute {
  card: number;
  cycle: number;
  reason: string;
  /** The agent's edit, which was saved and undone. Empty where it made none. */
  diff: string;
}

const MOST_DIFF_BYTES = 256 << 10;

export async function openDisputes(loop: Loop): Promise<Dispute[]> {
  const { cards } = loop.ledger.read();
  const disputes: Dispute[] = [];
  for (const card of loop.board.list().cards) {
    const { dispute } = cards[card.id] ?? {};
    if (!dispute || !isOpen(card) || !card.blocked) continue;
    const judged = loop.ledger.history().findLast((entry) => entry.type === 'verdict' && entry.cycle === dispute.cycle);
    const trees = judged?.type === 'verdict' && loop.repository && [judged.verdict.base, judged.verdict.tree];
    const shown = trees && (await tryGit(loop.root, ['diff', '--no-color', '--no-ext-diff', ...trees, '--']));
    disputes.push({ card: card.id, ...dispute, diff: clip(shown ? shown.stdout : '', MOST_DIFF_BYTES) });
  }
  return disputes;
}
