import { applyMoves, record } from '../../cards/moves.ts';
import type { Loop } from '../../loop/loop.ts';
import { branchOf, notice, queueLock } from '../../loop/loop.ts';
import { isCopyOfAnother } from '../../loop/whereabouts.ts';
import type { ManualChange } from '../../state/entries.ts';
import { Refusal } from '../../system/errors.ts';
import { git } from '../../system/git.ts';
import { withLongLock } from '../../system/lock.ts';
import { endProcessTree, markAllChildren, newMark } from '../../system/process-tree.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { oneLine, plain } from '../../system/text.ts';
import { isCommandTitle } from './commit-message.ts';
import { planChange } from './manual-moves.ts';
import { clearHalfCommit, commitOnBranch, mergeCommand } from './on-branch.ts';
import { tipOf } from './tip.ts';

/*
 * A person's reject, adopt or sync is written as a verdict is: append it; commit; update the ledger and the board;
 * append its end. All under the queue lock, so one that is still open there was killed, and is completed.
 */

interface Plan {
  command: string[];
  /** The usual subject and body, then a subject for a commit-msg hook that refuses those. */
  messages: string[];
  /** Tells its commit from any other. */
  trailer: string;
}

function planOf(loop: Loop, change: ManualChange): Plan | undefined {
  switch (change.kind) {
    case 'reject': {
      const { card, title, note, revert } = change;
      const messages = [
        `Revert card ${card}\n\n${isCommandTitle(title) ? '' : `Card ${card}: ${oneLine(title)}\n\n`}${plain(note)}`,
        `revert: card ${card}`,
      ];
      const command = ['revert', '--no-commit', '--mainline', '1', ...revert.toReversed()];
      return revert.length > 0 ? { command, messages, trailer: `Goal-Loop-Reverted: ${card}` } : undefined;
    }
    case 'adopt': {
      const { cycle, step, subject } = change;
      const messages = [subject, `fix: adopt cycle ${cycle}`];
      return { command: ['cherry-pick', '--no-commit', step], messages, trailer: `Goal-Loop-Adopted: ${cycle}` };
    }
    case 'sync': {
      const { from, commit } = change;
      const messages = [`Merge ${from} into ${branchOf(loop)}`, `chore: merge ${from}`];
      return { command: mergeCommand(commit), messages, trailer: `Goal-Loop-Merged: ${commit}` };
    }
  }
}

function commitPlan(loop: Loop, { command, messages, trailer }: Plan): Promise<string> {
  const whole = messages.map((message) =>
    maskSecrets(`${message.trim()}\n\nGoal-Loop-Project: ${loop.project}\n${trailer}\n`),
  );
  return commitOnBranch(loop, command, whole);
}

/** May be repeated. */
async function recordChange(loop: Loop, change: ManualChange, commit: string | undefined): Promise<void> {
  applyMoves(loop, [...(await planChange(loop, change, commit)), record({ type: 'amended', commit })]);
}

/** Carries out what the person asked for. Returns its commit, where it needs one. */
export function applyManualChange(loop: Loop, change: ManualChange): Promise<string | undefined> {
  return withLongLock(queueLock(loop), async () => {
    await completeManualChange(loop);
    const plan = planOf(loop, change);
    const mark = newMark();
    loop.ledger.append({ type: 'amending', amendment: change, base: plan ? await tipOf(loop) : '', mark });
    const earlier = markAllChildren(mark);
    let commit: string | undefined;
    try {
      commit = plan && (await commitPlan(loop, plan));
    } catch (error) {
      loop.ledger.append({ type: 'amended' });
      throw error;
    } finally {
      markAllChildren(earlier);
    }
    await recordChange(loop, change, commit);
    return commit;
  });
}

/** Completes one that was killed. It needs the queue lock. */
export async function completeManualChange(loop: Loop): Promise<void> {
  const { manualChange } = loop.ledger.read();
  if (!manualChange) return;
  const { change, base, mark } = manualChange;
  const plan = planOf(loop, change);
  if (!plan) return recordChange(loop, change, undefined);
  // Its git, and that one's hooks, may still be running.
  if (!isCopyOfAnother(loop)) await endProcessTree({ mark });
  await clearHalfCommit(loop, base, plan.command);
  const search = [
    'log',
    '-1',
    '--first-parent',
    '--format=%H',
    `--grep=^${plan.trailer}$`,
    `${base}..${await tipOf(loop)}`,
  ];
  try {
    await recordChange(loop, change, (await git(loop.root, search)) || (await commitPlan(loop, plan)));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    notice(loop, `Your ${change.kind} was cut short, and cannot be completed. ${error.message}`);
    loop.ledger.append({ type: 'amended' });
  }
}
