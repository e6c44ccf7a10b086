import { block } from '../cards/moves.ts';
import type { OpenCycle } from '../ledger/state.ts';
import type { Loop } from '../loop/loop.ts';
import type { StepStart } from '../loop/step-start.ts';
import { readStep, readStepStart, saveStepStart } from '../loop/step-start.ts';
import type { Worker } from '../loop/worker.ts';
import { git, splitNul, tryGit } from '../system/git.ts';
import { identityFor } from '../workspace/commit/committer.ts';
import { agentsGitEnv } from '../workspace/under-way.ts';
import { mergeCommand } from './on-branch.ts';

/**
 * Where the cycle's card is the one that `sync` made, puts the merge into the files, conflict markers and all. False
 * where git refuses: the cycle is then withdrawn, and the card blocked.
 */
export async function beginMerge(loop: Loop, worker: Worker, { card, cycle }: OpenCycle): Promise<boolean> {
  const { merging } = loop.ledger.read();
  if (!merging || merging.card !== card) return true;
  const { root } = worker.workspace;
  const start = readStepStart(worker) as StepStart;
  const env = { ...(await identityFor(root)), ...agentsGitEnv(worker.store, cycle) };
  const { exitCode, output } = await tryGit(root, mergeCommand(merging.commit), { env });
  const listed = async (...flags: string[]): Promise<string[]> =>
    splitNul(await git(root, ['diff', '--name-only', '-z', '--no-renames', ...flags, '--']));
  const conflicts = await listed('--diff-filter=U');
  if (exitCode !== 0 && conflicts.length === 0) {
    loop.ledger.append({ type: 'withdrawn', cycle });
    block(loop, merging.card, `git cannot begin the merge: ${output}`);
    return false;
  }
  const merge = { commit: merging.commit, added: await listed('--cached', '--diff-filter=A', start.base), tree: '' };
  await git(root, ['reset', '-q']);
  merge.tree = (await readStep(loop, worker, { ...start, merge })).tree;
  saveStepStart(worker, { ...start, merge, conflicts });
  return true;
}
