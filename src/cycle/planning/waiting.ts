import { applyMoves, record } from '../../cards/moves.ts';
import { addCards } from '../../cards/reported.ts';
import { addCriteria } from '../../config/edit.ts';
import { freezeSettings } from '../../loop/frozen-settings.ts';
import type { Loop } from '../../loop/loop.ts';
import { inStore } from '../../state/store.ts';
import { Refusal } from '../../system/errors.ts';
import { readCache, writeAtomic } from '../../system/files.ts';
import { whyProposalIsOld } from './asked.ts';
import { withRequirements } from './coverage.ts';
import type { Proposal } from './weigh.ts';

const proposalFile = ({ store }: Loop): string => inStore(store, 'proposal');

/** Keeps a proposal as it was put to the person, with its criteria's output, for the views. */
export function saveProposal(loop: Loop, proposal: Proposal): void {
  writeAtomic(proposalFile(loop), JSON.stringify(proposal), 0o600);
}

/** The proposal that the person has neither accepted nor asked to have changed. */
export function waitingProposal(loop: Loop): Proposal | undefined {
  const { proposal } = loop.ledger.read();
  const saved = proposal && readCache<Proposal>(proposalFile(loop));
  return saved && saved.cycle === proposal.cycle && !whyProposalIsOld(loop) ? saved : undefined;
}

/** The cards come first: freezing the criteria ends the proposal, and a crash before that only has it accepted again. */
export function acceptProposal(loop: Loop, proposal: Proposal, { wasSeen }: { wasSeen: boolean }): void {
  const { criteria, cards, requirements = [], services = [] } = proposal;
  if (loop.ledger.read().unadoptedEdit)
    throw new Refusal('LOOP.md or GOAL.md was edited during a cycle.', { name: 'revise' });
  const made = [...addCards(loop, withRequirements(cards, requirements), { kind: 'planned' })];
  const unseen = made.flatMap(([{ mayEditTests }, { id }]) => (mayEditTests && !wasSeen ? id : []));
  applyMoves(loop, [record({ type: 'planned', cards: made.map(([, { id }]) => id), unseen, requirements, services })]);
  addCriteria(loop.anchor, criteria);
  freezeSettings(loop, {
    inferred: false,
    proposed: criteria.filter(({ isAgents }) => isAgents).map(({ command }) => command),
  });
}
