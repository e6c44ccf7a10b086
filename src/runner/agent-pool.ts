import type { Agent, AgentFailure } from '../agents/agent.ts';
import { type AgentFlags, agentWords, installHint, isInstalled, pickAgent } from '../agents/detect.ts';
import { createAgent } from '../agents/index.ts';
import { retryTime } from '../agents/outage.ts';
import type { AgentChoice, Settings } from '../config/settings.ts';
import type { Entry, Opening } from '../state/entries.ts';
import type { LoopState } from '../state/state.ts';
import { InfraError, RETRY, Refusal } from '../system/errors.ts';

const FIXES: Partial<Record<AgentFailure['kind'], string>> = {
  network: ' Check the network.',
  start: ' It fails at once on every call. Check its model and arguments.',
};

export function chooseAgent(flags: AgentFlags, settings: Settings, isUsable = isInstalled): AgentChoice {
  const choice = pickAgent(flags, settings);
  if (!choice)
    throw new Refusal(`No agent CLI is installed. Install one (${installHint('claude')}).`, { name: 'other-agent' });
  if (!('command' in choice) && !isUsable(choice))
    throw new InfraError(`${choice.name} is not on PATH. To install it: ${installHint(choice.name)}`);
  return choice;
}

const FAILURES_BEFORE_ESCALATING = 2;

/** Planning, and a card that the usual agent has failed on. */
export function needsStrongerAgent(state: LoopState, { purpose, cards }: Opening): boolean {
  return purpose !== 'card' || cards.some((id) => (state.cards[id]?.attempts ?? 0) >= FAILURES_BEFORE_ESCALATING);
}

/** What follows an outage: a wait, a turn to the other agent, or the end of the run. */
export type Aftermath = Extract<Entry, { type: 'waiting' | 'noticed' }> | { type: 'hopeless'; error: InfraError };

type ChosenAgent = Agent & { choice: AgentChoice };

interface Health {
  limitedUntil: number;
  /** It has got to work in this run. */
  hasWorked?: boolean;
  /** The card on which it last failed at once, if it has not worked since. */
  failedOn?: number;
  /** For each kind of fault since the last answer: how many, and when the last was. */
  faults: Map<AgentFailure['kind'], { count: number; at: number }>;
}

/** The agent, its fallback and the stronger one, and what is known of their limits. All workers share it. */
export class AgentPool {
  readonly agents: ChosenAgent[];
  readonly stronger: ChosenAgent | undefined;
  private readonly health = new Map<Agent, Health>();

  /** `isUsable` leaves out a fallback or a stronger agent that cannot be run. */
  constructor(first: AgentChoice, { fallback, escalate }: Settings, isUsable = isInstalled) {
    const chosen = (choice: AgentChoice): ChosenAgent => ({ ...createAgent(choice), choice });
    const stronger = escalate && ('name' in escalate ? escalate : { ...first, ...escalate });
    this.agents = [first, ...(fallback && isUsable(fallback) ? [fallback] : [])].map(chosen);
    this.stronger = stronger && isUsable(stronger) ? chosen(stronger) : undefined;
  }

  /** The first that is not at its limit. */
  current(wantsStronger = false): ChosenAgent {
    const wanted = wantsStronger && this.stronger ? [this.stronger, ...this.agents] : this.agents;
    return wanted.find((agent) => this.healthOf(agent).limitedUntil <= Date.now()) ?? (this.agents[0] as ChosenAgent);
  }

  noteAnswer(agent: Agent): void {
    const health = Object.assign(this.healthOf(agent), { hasWorked: true, failedOn: undefined });
    health.faults.clear();
  }

  /** An agent has failed at once. If it worked before, the card may be the cause, until it fails on another too. */
  blamesAgent(agent: Agent, card = 0): boolean {
    const health = this.healthOf(agent);
    health.failedOn ??= card;
    return !health.hasWorked || health.failedOn !== card;
  }

  noteOutage(agent: Agent, failure: AgentFailure, calledAt: number): Aftermath {
    const { kind, message } = failure;
    const until = retryTime(failure, this.countFault(agent, kind, calledAt), Date.now());
    if (until !== undefined)
      return kind === 'limit'
        ? this.setAside(agent, until, message)
        : { type: 'waiting', wait: { kind: 'backoff', message, until } };
    // A fallback that does not work must not end a run that only has to wait.
    if (agent !== this.agents[0])
      return this.setAside(
        agent,
        Number.POSITIVE_INFINITY,
        `The ${agent === this.stronger ? 'agent under `escalate`' : 'fallback'} failed. ${message}`,
      );
    const fix = FIXES[kind];
    return { type: 'hopeless', error: fix ? new InfraError(`${message}${fix}`, RETRY) : new InfraError(message) };
  }

  private healthOf(agent: Agent): Health {
    const health = this.health.get(agent) ?? { limitedUntil: 0, faults: new Map() };
    this.health.set(agent, health);
    return health;
  }

  /** Returns how many came before this one. Turns that were under way together have met one fault, not several. */
  private countFault(agent: Agent, kind: AgentFailure['kind'], calledAt: number): number {
    const { faults } = this.healthOf(agent);
    const { count = 0, at = 0 } = faults.get(kind) ?? {};
    if (calledAt <= at) return count - 1;
    faults.set(kind, { count: count + 1, at: Date.now() });
    return count;
  }

  private setAside(agent: Agent, limitedUntil: number, message: string): Aftermath {
    this.healthOf(agent).limitedUntil = limitedUntil;
    const until = Math.min(...this.agents.map((other) => this.healthOf(other).limitedUntil));
    return until > Date.now()
      ? { type: 'waiting', wait: { kind: 'limit', message, until } }
      : {
          type: 'noticed',
          message: `${message.replace(/\.?$/, '.')} Going on with ${agentWords(this.current().name)}.`,
        };
  }
}
