import type { GroupKind } from '../entries.ts';
import type { OpenCycle } from '../subjects/cycles.ts';
import type { Verdict } from '../verdict.ts';
import { leavesStepPending, saysDone } from '../verdict.ts';

/* The size of a group adapts: it grows while groups land whole and quickly, and halves where one is too much. */

export const MOST_TASKS = 16;

/** `lines` is the largest diff that a person can still review. One warning fixed in many files reads faster than new code. */
const LIMITS: Record<GroupKind, { cards: number; lines: number }> = {
  diagnostics: { cards: 100, lines: 2000 },
  tests: { cards: 16, lines: 400 },
  tasks: { cards: MOST_TASKS, lines: 400 },
};

export function nextGroupSize(size: number, kind: GroupKind, open: OpenCycle, verdict: Verdict, at: number): number {
  const { outcome, lines = 0, worked = open.cards, cutOff } = verdict;
  const offered = open.cards.length;
  if (leavesStepPending(verdict) || outcome === 'interrupted') return size;
  const isTooMuch = outcome === 'rejected' || outcome === 'error' || cutOff || lines > LIMITS[kind].lines;
  if (isTooMuch) return Math.max(1, Math.floor(offered / 2));
  if (worked.length < offered) return Math.max(worked.length, Math.floor(offered / 2));
  const wasQuick = open.repairs === 0 && at - open.openedAt < open.frozen.settings.cycleTimeoutMs / 3;
  const mayDouble = outcome === 'kept' && saysDone(verdict) && wasQuick && 2 * lines <= LIMITS[kind].lines;
  return mayDouble ? Math.max(size, Math.min(2 * offered, LIMITS[kind].cards)) : size;
}

/** The cards that a verdict counts for. A group that is refused counts for none, since nothing tells which card was bad. */
export function cardsJudged({ cards, group }: OpenCycle, verdict: Verdict): number[] {
  if (cards.length <= 1 || leavesStepPending(verdict)) return cards;
  const wasAboutFirst = group === 'tasks' && verdict.outcome === 'rejected' && !verdict.report?.finished?.length;
  return verdict.dispute || wasAboutFirst ? cards.slice(0, 1) : (verdict.worked ?? []);
}
