import { readGoalText } from '../../config/documents.ts';
import { suggestionFiles } from '../../config/notes.ts';
import { openBoxesIn } from '../../config/outline.ts';
import type { Loop } from '../../loop/loop.ts';
import { shortHash } from '../../system/hash.ts';

/* What a proposal answers. The person may rewrite the goal, or ask for a change, while one waits. */

export function goalStamp({ anchor }: Loop): string {
  return shortHash(readGoalText(anchor));
}

/** The open checkboxes that the proposal must account for: those of the plan's file, or else of the goal. */
export function boxesToPlan({ anchor, ledger }: Loop): string[] {
  const { unplanned } = ledger.read();
  return unplanned?.plan ? unplanned.boxes : openBoxesIn(readGoalText(anchor));
}

/** What the person has done since the agent's proposal, so that it needs another. */
export function whyProposalIsOld(
  loop: Loop,
  suggestions: string[] = suggestionFiles(loop.anchor),
): 'goal' | 'suggestion' | undefined {
  const { proposal, remarks, delivered } = loop.ledger.read();
  if (!proposal) return undefined;
  if (proposal.goal !== undefined && proposal.goal !== goalStamp(loop)) return 'goal';
  const isNew = (name: string): boolean => !remarks.includes(name) && !delivered.includes(name);
  return suggestions.some(isNew) ? 'suggestion' : undefined;
}
