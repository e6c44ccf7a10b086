import type { TurnRequest, TurnResult } from '../agents/agent.ts';
import { createAgent } from '../agents/index.ts';
import type { AgentChoice } from '../anchor/settings.ts';
import { type CheckPlace, checksIn, type RunChecks } from '../checks/run-checks.ts';

/** Where agents and checks run. Either way they start from the files of a working tree here, and leave their changes in it. */
export interface Executor {
  isLocal: boolean;
  /** `root` is the top of that tree. */
  runAgent(agent: AgentChoice, root: string, request: TurnRequest): Promise<TurnResult>;
  /** `isScratch`: the tree is a new checkout, which must not see what earlier work left behind. */
  checksIn(place: CheckPlace, isScratch?: boolean): RunChecks;
}

export const THIS_MACHINE: Executor = {
  isLocal: true,
  runAgent: (agent, _, request) => createAgent(agent).run(request),
  checksIn,
};
