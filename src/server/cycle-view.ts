import { HTTPException } from 'hono/http-exception';
import type { Loop } from '../loop/loop.ts';
import { tryGit } from '../system/git.ts';
import { clip, plain } from '../system/text.ts';
import type { CycleEvent } from '../views/events.ts';
import { eventsSoFar } from './history.ts';

export interface CycleDetail extends CycleEvent {
  /** The output behind the reason. */
  detail: string;
  /** The agent's last words. */
  said: string;
  diff: string;
  /** The step was undone, and can still be put on the branch. */
  adoptable: boolean;
}

const MOST_DIFF_BYTES = 2 << 20;

export async function cycleDetail(loop: Loop, cycle: number): Promise<CycleDetail> {
  const event = eventsSoFar(loop).findLast((found) => found.type === 'cycle' && found.cycle === cycle);
  const entries = loop.ledger.history().filter((entry) => 'cycle' in entry && entry.cycle === cycle);
  const verdict = entries.findLast((entry) => entry.type === 'verdict')?.verdict;
  if (event?.type !== 'cycle' || !verdict)
    throw new HTTPException(404, { message: `There is no finished cycle ${cycle}. goal-loop log lists them.` });
  const { base, tree, fileCount, detail = '', said = '' } = verdict;
  // The ledger is a file like any other, so what it names is given to git only where it is an object's name.
  const hasStep = loop.repository !== undefined && fileCount > 0 && /^[\da-f]+ [\da-f]+$/.test(`${base} ${tree}`);
  const args = ['diff-tree', '-p', '-M', '--no-color', base, tree, '--'];
  return {
    ...event,
    detail: plain(detail),
    said: plain(said),
    diff: hasStep ? clip((await tryGit(loop.root, args)).stdout, MOST_DIFF_BYTES) : '',
    adoptable:
      hasStep && event.saved !== null && event.outcome !== 'kept' && !entries.some(({ type }) => type === 'adopted'),
  };
}
