import type { Card } from '../../../board-adapter/index.ts';
import { hasNoFinding, isOpen } from '../../cards/kinds.ts';
import type { Move } from '../../cards/moves.ts';
import { record } from '../../cards/moves.ts';
import { PROOFS } from '../../cards/proofs.ts';
import { cardSettingsOf } from '../../cards/settings.ts';
import type { Loop } from '../../loop/loop.ts';
import type { ManualChange } from '../../state/entries.ts';
import { git, isAncestor } from '../../system/git.ts';
import { phrase } from '../../system/templates.ts';

/* What a person's reject, adopt or sync does to the board, once its commit is made. */

type Reject = ManualChange & { kind: 'reject' };

/** The other cards that these commits of a card proved, or that share one of them. A card's own command may have been run long after the commit that made it pass. */
export async function cardsProvedBy(loop: Loop, owner: number, ids: string[]): Promise<Card[]> {
  const state = loop.ledger.read();
  const proved: Card[] = [];
  for (const card of ids.length > 0 ? loop.board.list().cards : []) {
    const { handOff, commits = [] } = state.cards[card.id] ?? {};
    if (card.id === owner || isOpen(card) || card.status === 'archived' || !handOff?.commit) continue;
    const isShared = commits.some((commit) => ids.includes(commit));
    if (!isShared && !handOff.proven) continue;
    const isLate = commits.length === 0 && cardSettingsOf(card, state).verify !== undefined;
    if (
      isShared ||
      ids.includes(handOff.commit) ||
      (isLate && (await isAncestor(loop.root, ids[0] ?? '', handOff.commit)))
    )
      proved.push(card);
  }
  return proved;
}

/** Any card that was proven on top of the reverted commits may need them. Its proof is withdrawn until the checks have run again. */
async function planLapsesAfter(loop: Loop, { card: owner, revert }: Reject, commit: string): Promise<Move[]> {
  const { cards, lapsed } = loop.ledger.read();
  const since = new Set((await git(loop.root, ['rev-list', `${revert[0]}..${commit}`])).split('\n'));
  const later = Object.entries(cards).filter(
    ([id, { handOff }]) => Number(id) !== owner && handOff?.proven && since.has(handOff.commit ?? ''),
  );
  const why = phrase('unproven.reverted', { card: owner });
  const added = Object.fromEntries(later.map(([id]) => [id, why]));
  return later.length > 0 ? [record({ type: 'lapsed', cards: { ...added, ...lapsed } })] : [];
}

async function planReject(loop: Loop, change: Reject, reverted: string | undefined): Promise<Move[]> {
  const { card: id, note, revert, mayEditTests } = change;
  const sendBack: Move = { kind: 'send-back', id, note, reverted, mayEditTests };
  if (!reverted) return [sendBack];
  const why = `the commit that proved it was reverted with card ${id}`;
  const reopened = (await cardsProvedBy(loop, id, revert)).map((card): Move => ({ kind: 'reopen', card, why }));
  return [sendBack, ...(await planLapsesAfter(loop, change, reverted)), ...reopened];
}

/** To take the edit of a test that the agent called wrong is to answer its question, and to approve the step. */
function planAdopt(loop: Loop, change: ManualChange & { kind: 'adopt' }, commit: string): Move[] {
  const { cycle, isUnfinished } = change;
  const card = loop.board.list().cards.find(({ id }) => id === change.card);
  const adopted = record({ type: 'adopted', cycle, card: change.card, commit });
  if (!card || !isOpen(card)) return [adopted];
  const words = `you adopted cycle ${cycle}`;
  const handOff: Move = { kind: 'hand-off', card, proof: PROOFS.none(words) };
  if (loop.ledger.read().cards[card.id]?.wrongTestClaim?.cycle !== cycle) return [adopted, handOff];
  if (isUnfinished && hasNoFinding(card)) return [{ kind: 'unblock', id: card.id, note: words }, adopted];
  return [adopted, handOff, { kind: 'approve', ids: [card.id] }];
}

export async function planChange(loop: Loop, change: ManualChange, commit: string | undefined): Promise<Move[]> {
  switch (change.kind) {
    case 'sync':
      return [record({ type: 'noticed', message: `Merged ${change.from} as ${commit?.slice(0, 7)}.` })];
    case 'reject':
      return planReject(loop, change, commit);
    case 'adopt':
      return commit ? planAdopt(loop, change, commit) : [];
  }
}
