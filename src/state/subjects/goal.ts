import type { Criterion, FrozenSettings, Service } from '../../config/settings.ts';
import { DEFAULT_DISCOVERY, DEFAULT_SETTINGS } from '../../config/settings.ts';
import type { AwaitedCommand } from '../entries.ts';
import type { ReportedCard, Requirement } from '../verdict.ts';

export interface AgentsProposal {
  cycle: number;
  criteria: Criterion[];
  cards: ReportedCard[];
  requirements: Requirement[];
  services: Service[];
  leftOut: string[];
  /** Stands for the goal's text, as it was then. Absent in one from an earlier release. */
  goal?: string | undefined;
  /** It takes the place of an earlier one. */
  isSecondTry: boolean;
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
  /** What the planning cycle has yet to turn into cards. */
  unplanned?: { plan?: string | undefined; boxes: string[] };
  /** The cards that the goal requires. */
  goalCards: number[];
  unseenPermissions: number[];
  requirements: Requirement[];
  /** What goes into LOOP.md once the branch has it. */
  awaitedCommands?: AwaitedCommand[];
  awaitedServices: Service[];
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
    goalCards: [],
    unseenPermissions: [],
    requirements: [],
    awaitedServices: [],
    remarks: [],
    proposed: [],
    delivered: [],
  };
}
