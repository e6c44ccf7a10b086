import type { Criterion, FrozenSettings } from '../../config/settings.ts';
import { DEFAULT_DISCOVERY, DEFAULT_SETTINGS } from '../../config/settings.ts';
import type { ReportedCard } from '../verdict.ts';

interface AgentsProposal {
  cycle: number;
  criteria: Criterion[];
  cards: ReportedCard[];
  leftOut: string[];
}

/** What the person asked for, and what the agent has proposed. */
export interface GoalState {
  project: string;
  root: string;
  frozen: FrozenSettings;
  /** Stands for the bytes of the documents when they were last looked at. */
  stamp: string;
  /** The DoD is scaffold's guess, and has not yet been seen red. */
  inferred: boolean;
  unadoptedEdit?: string[];
  proposal?: AgentsProposal;
  /** The suggestions that the proposals so far have answered. */
  remarks: string[];
  /** The criteria that are the agent's own. */
  proposed: string[];
  delivered: string[];
}

export function emptyGoalState(): GoalState {
  return {
    project: '',
    root: '',
    frozen: { criteria: [], settings: DEFAULT_SETTINGS, discovery: DEFAULT_DISCOVERY },
    stamp: '',
    inferred: false,
    remarks: [],
    proposed: [],
    delivered: [],
  };
}
