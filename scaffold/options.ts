import type { FrozenSettings } from '../src/config/settings.ts';
import type { PlanFile } from './inputs.ts';
import type { Imported } from './plans/import.ts';

/** The flags that describe a goal, named as commander names them. */
export interface GoalOptions {
  goal?: string;
  goalFile?: string;
  /** A task list, which is also the goal. */
  plan?: string;
  dod?: string[];
  tests?: string;
  verify?: string[];
  target?: string[];
  protect?: string[];
  score?: string;
  better?: string;
  /** A score such as `120`, or a gain such as `30%`. */
  scoreGoal?: string;
  allowTestEdits?: boolean;
  /** Sources with commas between them, or `none`. */
  discovery?: string;
  /** A task list, or a card title a line. */
  seedBacklog?: string;
}

export interface ScaffoldOptions extends GoalOptions {
  cwd: string;
  /** Absent: made from the goal. */
  project?: string;
  anchorDir?: string;
  agent?: string;
  agentCmd?: string;
  acp?: string;
  sandbox?: boolean;
  /** The goal's own text is a plan or a PRD, as where one is pasted. */
  goalIsPlan?: boolean;
  /** Another tool's loop to convert. */
  from?: string;
  force?: boolean;
}

export interface ScaffoldResult {
  anchor: string;
  project: string;
  /** False where the loop was there already, and its documents were left alone. */
  created: boolean;
  /** The person gave no whole Definition of Done, so the agent proposes criteria where it is green or empty. */
  inferred: boolean;
  goal: string;
  frozen: FrozenSettings;
  /** How many cards this call put on the board. */
  seeded: number;
  /** What was read from `plan` and `seedBacklog`, and what that did to the board. */
  plans: (PlanFile & Imported)[];
  /** Where `force` put the earlier documents. */
  backup?: string;
  /** With `from`: the tool, and what could not be converted. */
  converted?: { tool: string; needsPerson: string[] };
  warnings: string[];
  /** What the checks will not see. */
  limits: string[];
  /** What to add to a command so that it finds this loop; empty where it is the only one. */
  select: string;
}
