import type { TurnRequest, TurnResult } from '../agents/agent.ts';
import { createAgent } from '../agents/index.ts';
import type { CheckPlace } from '../checks/run-checks.ts';
import type { ServicePlan } from '../checks/services/supervisor.ts';
import { withServices } from '../checks/services/with-services.ts';
import type { AgentChoice } from '../config/settings.ts';
import { Checker } from '../workspace/copy/checker.ts';
import type { ProjectCopy } from '../workspace/copy/project-copy.ts';
import { alsoOpening } from '../workspace/sandbox/rules.ts';

/** Runs checks on any version of the project, and can begin again from nothing. */
export type VersionChecker = Pick<Checker, 'check' | 'renew'>;

/** The working tree of a turn. */
export interface TurnPlace {
  root: string;
  services: ServicePlan;
  /** The person's checkout, where `root` is a copy of it on their machine. */
  checkout?: string | undefined;
  /** What it has beside the commit, and must never go to another machine. */
  localPaths?: string[] | undefined;
}

/** Where agents and checks run. An agent starts from the files of a working tree here, and leaves its changes in it. */
export interface Executor {
  isLocal: boolean;
  runAgent(agent: AgentChoice, place: TurnPlace, request: TurnRequest): Promise<TurnResult>;
  /** `copy` is for what runs on this machine. */
  checker(copy: ProjectCopy, place: Omit<CheckPlace, 'root'>): VersionChecker;
}

export const THIS_MACHINE: Executor = {
  isLocal: true,
  // A service that does not come up is no reason to keep the agent away: its step may have broken it.
  runAgent: (agent, { root, services, checkout }, request) =>
    withServices(services, { ...request, root, timeoutMs: 0, sandbox: () => request.sandbox }, ({ env, opened }) =>
      createAgent(agent).run({
        ...request,
        env: { ...request.env, ...env },
        sandbox: alsoOpening(request.sandbox, opened),
        copyOf: checkout === undefined ? undefined : { root, checkout },
      }),
    ),
  checker: (copy, place) => new Checker(copy, place),
};
