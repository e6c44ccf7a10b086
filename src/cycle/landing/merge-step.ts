import { join } from 'node:path';
import { applyMoves } from '../../cards/moves.ts';
import { identityFor } from '../../git/commit/committer.ts';
import { submodulesOf } from '../../git/submodules.ts';
import { agentsGitEnv } from '../../git/under-way.ts';
import type { Loop } from '../../loop/loop.ts';
import type { StepStart } from '../../loop/step-start.ts';
import { readStepStart, saveStepStart } from '../../loop/step-start.ts';
import type { Worker } from '../../loop/worker.ts';
import type { OpenCycle } from '../../state/subjects/cycles.ts';
import { statIfPresent } from '../../system/files.ts';
import { changedPaths, git, NO_HOOKS, splitNul, tryGit } from '../../system/git.ts';
import { checkOutSubmodules } from '../../workspace/copy/submodules.ts';
import { stampOf } from '../../workspace/file-stamps.ts';
import { mergeCommand } from './on-branch.ts';

/** The merge as the index has it, with each conflict as it stands in the files. */
async function treeWithMarkers(root: string, conflicts: string[]): Promise<string> {
  const update = (flag: string, paths: string[]): Promise<unknown> =>
    git(root, ['update-index', '--add', flag, '-z', '--stdin'], { input: paths.map((path) => `${path}\0`).join('') });
  // A conflict may have no file to stand for it, as between a file and a folder.
  await update('--force-remove', conflicts);
  const files = conflicts.filter((path) => !['missing', 'folder'].includes(stampOf(root, path)));
  await update('--replace', files);
  return git(root, ['write-tree']);
}

/** In the checkout, where git must refuse rather than overwrite what the person has not committed. */
async function moveOwnSubmodules(root: string, tree: string, changed: Set<string>): Promise<void> {
  for (const { path, commit } of await submodulesOf(root, tree))
    if (changed.has(path) && statIfPresent(join(root, path, '.git')))
      await tryGit(join(root, path), [...NO_HOOKS, 'checkout', '-q', '--detach', commit]);
}

/**
 * Where the cycle's card is the one that `sync` made, puts the merge into the files, conflict markers and all. False
 * where git refuses: the cycle is then withdrawn, and the card blocked.
 */
export async function beginMerge(loop: Loop, worker: Worker, { cards, cycle }: OpenCycle): Promise<boolean> {
  const { merging } = loop.ledger.read();
  if (!merging || !cards.includes(merging.card)) return true;
  const { root } = worker.workspace;
  const start = readStepStart(worker) as StepStart;
  const env = { ...(await identityFor(root)), ...agentsGitEnv(worker.store, cycle) };
  const { exitCode, output } = await tryGit(root, mergeCommand(merging.commit), { env });
  const listed = async (...flags: string[]): Promise<string[]> =>
    splitNul(await git(root, ['diff', '--name-only', '-z', '--no-renames', ...flags, '--']));
  const conflicts = await listed('--diff-filter=U');
  if (exitCode !== 0 && conflicts.length === 0) {
    loop.ledger.append({ type: 'withdrawn', cycle });
    applyMoves(loop, [{ kind: 'block', id: merging.card, reason: `git cannot begin the merge: ${output}` }]);
    return false;
  }
  const added = await listed('--cached', '--diff-filter=A', start.base);
  const tree = await treeWithMarkers(root, conflicts);
  await git(root, ['reset', '-q']);
  // Git's merge leaves a submodule on its old commit, and the step is read from the files.
  const changed = await changedPaths(root, start.base, tree);
  if (worker.ref.kind === 'private') await checkOutSubmodules(root, loop.root, tree, changed);
  else await moveOwnSubmodules(root, tree, changed);
  const merge = { commit: merging.commit, added, tree, ours: start.base, conflicts };
  saveStepStart(worker, { ...start, merge, conflicts });
  return true;
}
