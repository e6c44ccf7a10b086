import type { Loop } from '../../loop/loop.ts';
import { plain } from '../../system/text.ts';
import { type Change, changeBetween } from './diff/change.ts';
import { diffText, isObjectName } from './diff/diff.ts';
import type { CycleEvent } from './events.ts';
import { eventsSoFar } from './history.ts';
import { isOnBranch, workOf } from './work.ts';

export interface CycleDetail extends CycleEvent {
  /** The output behind the reason. */
  detail: string;
  /** The agent's last words. */
  said: string;
  diff: string;
  changes: Change[];
  /** The step was undone or reverted, and can still be put on the branch. */
  adoptable: boolean;
}

export async function cycleDetail(loop: Loop, cycle: number): Promise<CycleDetail | undefined> {
  const event = eventsSoFar(loop).findLast((found) => found.type === 'cycle' && found.cycle === cycle);
  const entries = loop.ledger.history().filter((entry) => 'cycle' in entry && entry.cycle === cycle);
  const verdict = entries.findLast((entry) => entry.type === 'verdict')?.verdict;
  if (event?.type !== 'cycle' || !verdict) return undefined;
  const { base, tree, fileCount, detail = '', said = '' } = verdict;
  const hasStep = loop.repository !== undefined && fileCount > 0 && [base, tree].every(isObjectName);
  const work = await workOf(loop);
  const wasReverted = [...work.reverted.values()].some((commit) => commit.cycle === cycle);
  return {
    ...event,
    detail: plain(detail),
    said: plain(said),
    diff: hasStep ? await diffText(loop, ['diff-tree', '-p', '-M'], [base, tree]) : '',
    changes: hasStep ? [await changeBetween(loop, base, tree, event)] : [],
    adoptable:
      hasStep && !isOnBranch(work, cycle) && (wasReverted || (event.saved !== null && event.outcome !== 'kept')),
  };
}
