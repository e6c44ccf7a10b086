import type { TurnRequest, TurnResult } from '../agents/agent.ts';
import { choiceWords } from '../agents/detect.ts';
import { createAgent } from '../agents/index.ts';
import type { AgentChoice } from '../config/settings.ts';
import { inStore } from '../state/store.ts';
import type { Spend } from '../state/verdict.ts';
import { readCache, writeAtomic } from '../system/files.ts';
import { shortHash } from '../system/hash.ts';
import type { Executor, TurnPlace } from './executor.ts';
import type { Loop } from './loop.ts';

/*
 * Claude Code tells a turn's cost only at its end, so a turn that is cut off has tokens and no cost. It must count against
 * `max_cost` all the same. A table of prices would go stale, so the rate comes from the agent's own last turns.
 */

/** A turn whose cost the agent told. The rate goes by input, since a turn that is cut off has told little of its output. */
interface PricedTurn {
  costUsd: number;
  inputTokens: number;
}

const TURNS_REMEMBERED = 5;

/** One for each agent, model and arguments, since any of those may change the price. */
function pricesFile({ store }: Loop, agent: AgentChoice): string {
  return inStore(store, 'prices', `${shortHash(choiceWords(agent), ...(agent.args ?? []))}.json`);
}

/** Fills in the cost of a turn that has used tokens and told none. Only `budgetUsd`, which the agent keeps to, bounds one with no rate. */
function withCost(usage: Spend, earlier: PricedTurn[], budgetUsd: number | undefined): Spend {
  if (usage.costUsd !== undefined || !usage.inputTokens) return usage;
  if (earlier.length === 0) return { ...usage, unknownCost: { atMostUsd: budgetUsd } };
  const total = (measure: keyof PricedTurn): number => earlier.reduce((sum, turn) => sum + turn[measure], 0);
  return { ...usage, costUsd: (usage.inputTokens * total('costUsd')) / total('inputTokens'), isEstimate: true };
}

async function runPricedTurn(
  loop: Loop,
  executor: Executor,
  agent: AgentChoice,
  place: TurnPlace,
  request: TurnRequest,
): Promise<TurnResult> {
  if (!createAgent(agent).reportsCost) return executor.runAgent(agent, place, request);
  const file = pricesFile(loop, agent);
  const earlier = (): PricedTurn[] => readCache<PricedTurn[]>(file) ?? [];
  const priced = (usage: Spend): Spend => withCost(usage, earlier(), request.budgetUsd);
  const result = await executor.runAgent(agent, place, {
    ...request,
    onUsage: (usage) => request.onUsage?.(priced(usage)),
  });
  const { costUsd, inputTokens } = result.usage;
  // After a resume the agent tells a total, from which an estimate may have been taken away.
  if (costUsd && inputTokens && !request.resume)
    writeAtomic(file, JSON.stringify([...earlier(), { costUsd, inputTokens }].slice(-TURNS_REMEMBERED)));
  const usage = priced(result.usage);
  // A crash during the checks must find the cost that the agent told at the end.
  request.onUsage?.(usage);
  const { conversation } = result;
  if (!conversation || !usage.isEstimate) return { ...result, usage };
  // The total after the next resume will hold this turn, which must not count twice.
  const used = { ...conversation.used, costUsd: (conversation.used.costUsd ?? 0) + (usage.costUsd ?? 0) };
  return { ...result, usage, conversation: { ...conversation, used } };
}

/** The same executor, with a cost on every turn of an agent that reports its cost. */
export function withPricedTurns(loop: Loop, executor: Executor): Executor {
  return {
    isLocal: executor.isLocal,
    runAgent: (agent, place, request) => runPricedTurn(loop, executor, agent, place, request),
    checker: (copy, place) => executor.checker(copy, place),
  };
}

/** What the person should know of a cost that the agent did not tell. */
export function notesOnCost({ isEstimate, unknownCost }: Spend = {}): string[] {
  if (isEstimate)
    return ["The turn ended before the agent told its cost, so that is estimated from the agent's last turns."];
  return unknownCost ? ['The cost of this turn is unknown: it ended before the agent had told the cost of any.'] : [];
}
