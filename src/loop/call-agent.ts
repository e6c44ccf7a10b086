import { join } from 'node:path';
import type { TurnRequest, TurnResult } from '../agents/agent.ts';
import { buildsOf } from '../checks/results.ts';
import type { AgentChoice } from '../config/settings.ts';
import { settingsOf } from '../state/state.ts';
import { writeAtomic } from '../system/files.ts';
import { MARKS } from '../system/process-tree.ts';
import { globalSettings, settingsText } from '../workspace/copy/git-settings.ts';
import type { ProjectCopy } from '../workspace/copy/project-copy.ts';
import type { TurnPlace } from './executor.ts';
import type { Loop } from './loop.ts';
import { sandboxOf } from './sandbox.ts';
import type { Worker } from './worker.ts';

export interface AgentCall
  extends Pick<
    TurnRequest,
    'brief' | 'signal' | 'budgetUsd' | 'logFile' | 'env' | 'resume' | 'onAction' | 'onUsage' | 'onStart'
  > {
  agent: AgentChoice;
  /** Where it works. With none, that is the checkout. */
  copy: ProjectCopy | undefined;
  /** The folder in there. */
  dir: string;
  /** It goes into the environment of all that the agent starts, so that those processes can be ended. */
  mark: string;
  withoutServices?: boolean;
}

/** What an agent gets in a copy: its variables, and the services with their paths turned to it. */
async function agentsPlaceIn(
  loop: Loop,
  worker: Worker,
  copy: ProjectCopy | undefined,
): Promise<Omit<TurnPlace, 'root'> & { env: NodeJS.ProcessEnv }> {
  const { frozen } = loop.ledger.read();
  const [builds, list] = [buildsOf(frozen), frozen.settings.services ?? []];
  if (!copy || !worker.executor.isLocal)
    return { env: worker.env, services: { builds, list }, localPaths: copy?.localPaths() };
  // `git config --global` then changes a copy.
  const settings = join(copy.folder, '.gitconfig');
  writeAtomic(settings, settingsText(await globalSettings()), 0o600);
  return {
    env: { ...worker.env, ...copy.variables(worker.env), GIT_CONFIG_GLOBAL: settings },
    checkout: loop.root,
    services: {
      builds: builds.map((command) => copy.turn(command)),
      list: list.map(({ start, ready }) => ({ start: copy.turn(start), ready: copy.turn(ready) })),
    },
  };
}

/** The one way to call an agent, for a step or a review: with the loop's variables, services, sandbox and time limit. */
export async function callAgent(loop: Loop, worker: Worker, call: AgentCall): Promise<TurnResult> {
  const { agent, copy, dir, mark, withoutServices, ...request } = call;
  const root = copy?.root ?? worker.workspace.root;
  const { env, ...place } = await agentsPlaceIn(loop, worker, copy);
  return worker.executor.runAgent(
    agent,
    { root, ...place, ...(withoutServices && { services: { builds: [], list: [] } }) },
    {
      ...request,
      cwd: join(root, dir),
      env: { ...env, ...request.env, [MARKS]: [process.env[MARKS], mark].filter(Boolean).join(':') },
      sandbox: sandboxOf(loop, root),
      timeoutMs: settingsOf(loop.ledger.read()).cycleTimeoutMs,
    },
  );
}
