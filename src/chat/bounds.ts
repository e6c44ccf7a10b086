import type { Loop } from '../loop/loop.ts';
import type { Overrides, StopReason } from '../state/entries.ts';

const BOUNDS = ['maxCycles', 'maxRuntimeMs', 'maxCost', 'breaker'] as const;
const BOUND_REASONS: (StopReason | null | undefined)[] = ['max_cycles', 'max_runtime', 'max_cost', 'breaker'];

type Bounds = Pick<Overrides, (typeof BOUNDS)[number]>;

/**
 * The bounds that the person gave the latest run with flags or `revise`. A run that an agent starts takes them over,
 * unless the last one met its goal.
 */
export function lastRunsFlags({ ledger }: Loop): Bounds {
  const { run, ended } = ledger.read();
  if (ended?.reason === 'dod') return {};
  let flags: Overrides = run?.overrides ?? {};
  for (const entry of run ? [] : ledger.history()) {
    if (entry.type === 'started') flags = entry.overrides;
    else if (entry.type === 'tuned' && entry.by !== 'agent') flags = { ...flags, ...entry.overrides };
  }
  return Object.fromEntries(BOUNDS.flatMap((name) => (flags[name] === undefined ? [] : [[name, flags[name]]])));
}

/** A bound of 0 is no bound. */
export function personsBounds(loop: Loop): Bounds {
  return { ...loop.ledger.read().frozen.settings, ...lastRunsFlags(loop) };
}

/** A new run counts from nought, so it would get around the person's bounds even where the agent's own ended the last. */
export function hasSpentPersonsBounds(loop: Loop): boolean {
  if (!BOUND_REASONS.includes(loop.ledger.read().ended?.reason)) return false;
  const bounds = personsBounds(loop);
  return BOUNDS.some((name) => bounds[name]);
}

/** After a chat has spent them, its `next` alone must not start the count again. A runner's bounds were its own. */
export function chatHasSpentBounds(loop: Loop): boolean {
  if (!hasSpentPersonsBounds(loop)) return false;
  const started = loop.ledger.history().findLast(({ type }) => type === 'started');
  return started?.type === 'started' && started.driver.kind === 'chat';
}
