import { addCriteria } from '../anchor/edit.ts';
import type { Criterion } from '../anchor/settings.ts';
import { missingProgram } from '../checks/programs.ts';
import type { CheckResults } from '../checks/results.ts';
import type { LoopState } from '../ledger/state.ts';
import type { CriterionResult } from '../loop/dod.ts';
import type { Loop } from '../loop/loop.ts';
import { pinDocuments } from '../loop/pin.ts';
import { Refusal } from '../system/errors.ts';
import { phrase } from '../system/templates.ts';

export interface Proposal {
  kind: 'confirm';
  criteria: (Criterion & { passed: boolean })[];
}

/** A DoD that is empty, or that scaffold guessed and that was green before any work, cannot tell when the goal is met. */
export function needsCriteria(state: LoopState, results: CriterionResult[]): boolean {
  return results.length === 0 || (state.inferred && results.every(({ passed }) => passed));
}

/** The agent's proposal where it is worth putting to the person; else what is wrong with it, if there was one. */
export async function weighProposal(
  state: LoopState,
  readings: CheckResults,
): Promise<Proposal | { kind: 'ask'; problem?: string }> {
  const { cwd, env } = readings.context;
  if (!state.proposal?.length)
    return { kind: 'ask', problem: state.lastCycle > 0 ? phrase('proposal.none') : undefined };
  const program = state.proposal.map(({ command }) => missingProgram(command, cwd, env.PATH ?? '')).find(Boolean);
  if (program) return { kind: 'ask', problem: phrase('proposal.missing', { program }) };
  const criteria: Proposal['criteria'] = [];
  for (const criterion of state.proposal)
    criteria.push({ ...criterion, passed: (await readings.run(criterion.command)).passed });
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
