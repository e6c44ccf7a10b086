import { branchOf, type Loop } from '../../loop/loop.ts';
import { followPackages } from '../../loop/prepare.ts';
import type { Worker } from '../../loop/worker.ts';
import type { OpenCycle } from '../../state/subjects/cycles.ts';
import type { Report } from '../../state/verdict.ts';
import { Interrupted } from '../../system/errors.ts';
import { git } from '../../system/git.ts';
import { PrivateWorkspace } from '../../workspace/private-workspace.ts';
import type { LandingResult, Step, TreeAtStart } from '../../workspace/workspace.ts';
import { commitMessages } from './commit-message.ts';
import { personsWords, withoutForgeCommands } from './forge-commands.ts';
import { branchTaken, tipOf } from './tip.ts';

/** Moves the branch to a worker's commit. Interrupted where the person has taken or moved it since. */
export async function advanceTip(loop: Loop, base: string, commit: string): Promise<void> {
  if (await branchTaken(loop)) throw new Interrupted(`${branchOf(loop)} was checked out before the step could land`);
  try {
    await git(loop.root, ['update-ref', '-m', 'goal-loop', `refs/heads/${branchOf(loop)}`, commit, base]);
  } catch (error) {
    throw (await tipOf(loop)) === base ? error : new Interrupted(`${branchOf(loop)} moved while the step was judged`);
  }
}

/** A step that has passed the gate, and the commit that it was judged on. */
export interface Judged {
  start: TreeAtStart;
  step: Step;
}

/** Commits the step, provided that the tip is still the commit that it was judged on. */
export async function land(
  loop: Loop,
  worker: Worker,
  open: OpenCycle,
  { start, step }: Judged,
  report: Report | undefined,
): Promise<LandingResult> {
  const written = commitMessages(
    loop.project,
    open,
    report,
    step.changes.map(({ path }) => path),
  );
  const messages = loop.ledger.read().wantsPullRequest
    ? written.map((message) => withoutForgeCommands(message, personsWords(loop, open.cards)))
    : written;
  // A commit hook may need the package that another worker's step has brought.
  const { workspace } = worker;
  if (workspace instanceof PrivateWorkspace && (await workspace.committer.hooks()).length > 0)
    await followPackages(loop, worker);
  const result = await workspace.land(start, step, messages, `${open.cycle}`);
  if (result.kind === 'landed' && result.commit && worker.ref.kind === 'private')
    await advanceTip(loop, start.base, result.commit);
  return result;
}
