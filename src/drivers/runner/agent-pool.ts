import type { Agent, AgentFailure } from '../../agents/agent.ts';
import { installedAgents, installHint } from '../../agents/detect.ts';
import { createAgent } from '../../agents/index.ts';
import type { AgentChoice, AgentName, Settings } from '../../anchor/settings.ts';
import type { Wait } from '../../ledger/entries.ts';
import { InfraError, Refusal } from '../../system/errors.ts';

export interface AgentFlags {
  agent?: AgentName | undefined;
  agentCmd?: string | undefined;
  model?: string | undefined;
}

/** The waits before a fault that will not pass by itself is given up on. */
const RETRIES_MS: Partial<Record<AgentFailure['kind'], number[]>> = {
  network: [2000, 6000, 18_000],
  'sign-in': [500, 1000, 2000],
  billing: [],
  missing: [],
};
const BACKOFF = { overload: { first: 2000, longest: 15 * 60_000 }, limit: { first: 30_000, longest: 3_600_000 } };

export function isOutage({ kind }: AgentFailure): boolean {
  return kind in RETRIES_MS || kind in BACKOFF;
}

export function chooseAgent({ agent, agentCmd, model }: AgentFlags, settings: Settings): AgentChoice {
  if (agentCmd !== undefined) return { name: 'command', command: agentCmd };
  const installed = installedAgents();
  const name = agent ?? installed[0];
  // A model or arguments that LOOP.md gives one CLI mean nothing to another.
  const choice = settings.agent && (!agent || agent === settings.agent.name) ? settings.agent : name && { name };
  if (!choice)
    throw new Refusal(
      `No agent CLI is installed. Install one (${installHint('claude')}), or give any command with --agent-cmd.`,
    );
  if (choice.name !== 'command' && !installed.includes(choice.name))
    throw new InfraError(`${choice.name} is not on PATH. ${installHint(choice.name)}`);
  return model ? { ...choice, model } : choice;
}

/** The agent and its fallback, and what is known of their limits. All workers share it. */
export class AgentPool {
  readonly agents: Agent[];
  private readonly limitedUntil = new Map<Agent, number>();
  private faults = 0;
  private calmUntil = 0;

  constructor(first: AgentChoice, fallback: AgentChoice | undefined) {
    const usable = fallback && (fallback.name === 'command' || installedAgents().includes(fallback.name));
    this.agents = [first, ...(usable ? [fallback] : [])].map(createAgent);
  }

  /** The first that is not at its limit. */
  current(): Agent {
    return this.agents.find((agent) => (this.limitedUntil.get(agent) ?? 0) <= Date.now()) ?? (this.agents[0] as Agent);
  }

  noteAnswer(): void {
    this.faults = 0;
  }

  /** What to wait for after an outage; nothing where the fallback can take over. Throws where waiting will not help. */
  noteOutage(agent: Agent, failure: AgentFailure): Wait | undefined {
    const now = Date.now();
    // Workers that fail together have met one fault, not several.
    const fault = now < this.calmUntil ? Math.max(0, this.faults - 1) : this.faults++;
    const { kind, message } = failure;
    if (kind !== 'limit' && kind !== 'overload') {
      const pause = RETRIES_MS[kind]?.[fault];
      if (pause === undefined)
        throw new InfraError(
          kind === 'network' ? `${message} Check the network, then run the same command again.` : message,
        );
      this.calmUntil = now + pause;
      return { kind: 'backoff', message, until: this.calmUntil };
    }
    const guessed = now + Math.min(BACKOFF[kind].first * 2 ** fault, BACKOFF[kind].longest);
    if (failure.kind !== 'limit') {
      this.calmUntil = guessed;
      return { kind: 'backoff', message, until: guessed };
    }
    // A reset that has passed already tells nothing, and trying again at once would spin.
    this.limitedUntil.set(
      agent,
      failure.resetsAt && failure.resetsAt > now
        ? failure.resetsAt
        : failure.resetsAt && fault === 0
          ? now + 1000
          : guessed,
    );
    const until = Math.min(...this.agents.map((other) => this.limitedUntil.get(other) ?? 0));
    this.calmUntil = until;
    return until > now ? { kind: 'limit', message, until } : undefined;
  }
}
