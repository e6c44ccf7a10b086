import { addCriteria } from '../anchor/edit.ts';
import type { Criterion } from '../anchor/settings.ts';
import { missingProgram } from '../checks/programs.ts';
import type { AtTip } from '../landing/tip.ts';
import type { Loop } from '../loop/loop.ts';
import { pinDocuments } from '../loop/pin.ts';
import { checkContext } from '../loop/worker.ts';
import { Refusal } from '../system/errors.ts';
import { phrase } from '../system/templates.ts';

export interface Proposal {
  kind: 'confirm';
  criteria: (Criterion & { passed: boolean })[];
}

/** The agent's proposal where it is worth putting to the person; else what is wrong with it, if there was one. */
export async function weighProposal({
  loop,
  worker,
  results,
}: AtTip): Promise<Proposal | { kind: 'ask'; problem?: string }> {
  const state = loop.ledger.read();
  const { cwd, env } = checkContext(worker, state.pin);
  if (!state.proposal?.length)
    return { kind: 'ask', problem: state.lastCycle > 0 ? phrase('proposal.none') : undefined };
  const program = state.proposal.map(({ command }) => missingProgram(command, cwd, env.PATH ?? '')).find(Boolean);
  if (program) return { kind: 'ask', problem: phrase('proposal.missing', { program }) };
  const criteria: Proposal['criteria'] = [];
  for (const criterion of state.proposal)
    criteria.push({ ...criterion, passed: (await results.run(criterion.command)).passed });
  return criteria.every(({ passed }) => passed)
    ? { kind: 'ask', problem: phrase('proposal.green') }
    : { kind: 'confirm', criteria };
}

export function acceptProposal(loop: Loop, { criteria }: Proposal): void {
  const { pin, unadoptedEdit } = loop.ledger.read();
  if (unadoptedEdit)
    throw new Refusal(
      'LOOP.md or GOAL.md was edited during a cycle. See it with goal-loop status, then run goal-loop revise.',
    );
  const fresh = criteria.filter(({ command }) => !pin.criteria.some((known) => known.command === command));
  addCriteria(
    loop.anchor,
    fresh.map(({ command, label }) => ({ command, label })),
  );
  pinDocuments(loop, { inferred: false });
}
