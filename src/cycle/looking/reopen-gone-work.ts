import type { Card } from '../../../board-adapter/index.ts';
import { isOpen, isPlanned } from '../../cards/kinds.ts';
import type { Move } from '../../cards/moves.ts';
import { applyMoves, record } from '../../cards/moves.ts';
import { noteBoardEdits } from '../../cards/outside-edits.ts';
import { partsOf } from '../../cards/proofs.ts';
import { cardSettingsOf } from '../../cards/settings.ts';
import { listSome } from '../../system/text.ts';
import { saveFootprints } from '../landing/footprint.ts';
import { commitsOfCards, goneCommits } from '../landing/gone-work.ts';
import type { AtTip } from '../landing/tip.ts';

const WHY = 'its work is no longer on the branch';

/** A card that a finding made is left alone: it opens again when its finding is back. */
function isFinishedWork(card: Card): boolean {
  return isPlanned(card) && !isOpen(card);
}

/** A card with no commit of its own was finished by other cards' work. Its command tells whether it still is. */
async function restedOnGoneWork({ loop, results }: AtTip, card: Card, gone: Set<string>): Promise<boolean> {
  const state = loop.ledger.read();
  const { handOff, commits = [] } = state.cards[card.id] ?? {};
  const { verify, research } = cardSettingsOf(card, state);
  if (!handOff || commits.length > 0 || research) return false;
  return verify ? !(await results.run(verify)).passed : gone.has(handOff.commit ?? '');
}

/** Opens each card again whose work has left the branch, approved or not, and each card that it is a part of. */
export async function reopenGoneWork(tip: AtTip): Promise<void> {
  const { loop, worker, status } = tip;
  if (!worker.workspace.inGit) return;
  await saveFootprints(loop, commitsOfCards(loop));
  const gone = await goneCommits(loop, status.head);
  if (gone.size === 0) return;
  const cards = noteBoardEdits(loop);
  const records = loop.ledger.read().cards;
  const lostWork = ({ id }: Card): boolean => records[id]?.commits.some((commit) => gone.has(commit)) ?? false;
  const lapsed = new Set<Card>();
  for (const card of cards.filter(isFinishedWork)) {
    const isGroup = partsOf(card, cards).length > 0;
    if (lostWork(card) || (!isGroup && (await restedOnGoneWork(tip, card, gone)))) lapsed.add(card);
  }
  // A set's loop also visits what is added meanwhile, so this reaches the top.
  for (const { parent } of lapsed)
    for (const whole of cards) if (whole.id === parent && isFinishedWork(whole)) lapsed.add(whole);
  const commits = [...gone].map((commit) => commit.slice(0, 7));
  const message = `The branch no longer has the work of ${listSome(commits, 8)}.`;
  applyMoves(loop, [
    ...[...lapsed].map((card): Move => ({ kind: 'reopen', card, why: WHY })),
    // Last, so that after a crash the cards still have these commits, and all this is done again.
    record({ type: 'noticed', message, gone: [...gone] }),
  ]);
}
