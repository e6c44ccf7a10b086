import type { Entry, Stamped } from '../entries.ts';
import type { LoopState } from '../state.ts';
import type { CardRecord } from '../subjects/cards.ts';
import type { Totals } from '../subjects/cycles.ts';
import type { BrokenCheck, Spend } from '../verdict.ts';

/** For each type of entry: how it changes the state, which is a draft here. `at` is its time. */
export type Folds = {
  [Type in Entry['type']]: (state: LoopState, entry: Extract<Stamped, { type: Type }>, at: number) => void;
};

export function noteNewBest(state: LoopState): void {
  state.callsWithoutProgress = 0;
  state.timesStuck = 0;
  state.brainstormFailed = false;
}

/** The person has done something, so a loop that was stuck tries again. */
export function wake(state: LoopState): void {
  if (state.wait?.kind === 'hold' || state.wait?.kind === 'branch') delete state.wait;
  noteNewBest(state);
}

/** Adds one call, or this share of it. */
export function addCall(totals: Totals, spend: Spend = {}, share = 1): void {
  totals.calls += share;
  for (const measure of ['inputTokens', 'cachedInputTokens', 'outputTokens', 'costUsd'] as const)
    totals[measure] += share * (spend[measure] ?? 0);
}

export function addSpend(state: LoopState, spend: Spend = {}): void {
  const { costUsd = 0, unknownCost } = spend;
  addCall(state.spend, spend);
  if (unknownCost) state.spend.turnsOfUnknownCost = (state.spend.turnsOfUnknownCost ?? 0) + 1;
  if (!state.run) return;
  const reservedUsd = unknownCost?.atMostUsd ?? 0;
  state.run.costUsd += costUsd + reservedUsd;
  if (reservedUsd > 0) state.run.reservedUsd = (state.run.reservedUsd ?? 0) + reservedUsd;
}

export function withCommit(doubt: string, commit: string | undefined): string {
  return commit ? `${doubt} (commit ${commit.slice(0, 7)})` : doubt;
}

export function addDoubts(record: CardRecord, doubts: string[], commit: string | undefined): void {
  record.doubts = [...new Set([...record.doubts, ...doubts.map((doubt) => withCommit(doubt, commit))])];
}

export function foldBroken(state: LoopState, check: BrokenCheck): void {
  const known = state.broken.find(({ command }) => command === check.command);
  if (!known) state.broken.push(check);
  else if (known.tests && check.tests) known.tests = [...new Set([...known.tests, ...check.tests])];
  else if (!check.tests && check.errors === undefined) Object.assign(known, { tests: undefined, errors: undefined });
}
