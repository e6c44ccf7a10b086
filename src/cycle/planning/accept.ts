import { addCards } from '../../cards/reported.ts';
import { addCriteria } from '../../config/edit.ts';
import type { Loop } from '../../loop/loop.ts';
import { pinDocuments } from '../../loop/pin.ts';
import { Refusal } from '../../system/errors.ts';
import type { Proposal } from './weigh.ts';

/** The cards come first: pinning the criteria ends the proposal, and a crash before that only has it accepted again. */
export function acceptProposal(loop: Loop, { criteria, cards }: Proposal): void {
  if (loop.ledger.read().unadoptedEdit)
    throw new Refusal('LOOP.md or GOAL.md was edited during a cycle.', { name: 'revise' });
  addCards(loop, cards, { kind: 'planned' });
  addCriteria(loop.anchor, criteria);
  pinDocuments(loop, {
    inferred: false,
    proposed: criteria.filter(({ isAgents }) => isAgents).map(({ command }) => command),
  });
}
