import { join } from 'node:path';
import { tipOf } from '../landing/tip.ts';
import { stepsInFlight } from '../ledger/state.ts';
import { branchOf, type Loop, queueLock } from '../loop/loop.ts';
import { completeUnfinished } from '../run/lease.ts';
import { Refusal } from '../system/errors.ts';
import { git, splitNul, tryGit } from '../system/git.ts';
import { withLongLock } from '../system/lock.ts';
import { findRepository } from '../system/repository.ts';
import { listSome, oneLine } from '../system/text.ts';
import { switchTo, verifyTreeIsClean } from '../workspace/branch.ts';
import { Committer, identityFor } from '../workspace/commit/committer.ts';
import { ensureWorktree, removeWorktree, treesWith, worktreesFolder } from '../workspace/worktrees.ts';

async function applyAndCommit(loop: Loop, root: string, command: string[], messages: string[]): Promise<string> {
  await verifyTreeIsClean(root, [], `Commit or stash them first, in ${root}.`);
  const undo = async (): Promise<void> => {
    await tryGit(root, ['reset', '-q', '--merge']);
    await tryGit(root, [command[0] ?? '', '--quit']);
  };
  const applied = await tryGit(root, command, { env: await identityFor(root) });
  if (applied.exitCode !== 0) {
    const conflicts = splitNul(await git(root, ['diff', '--name-only', '-z', '--diff-filter=U']));
    await undo();
    const cause =
      conflicts.length > 0 ? `It conflicts with later commits in ${listSome(conflicts)}` : oneLine(applied.output, 400);
    throw new Refusal(
      `${cause}. Nothing was changed. To do it by hand, on ${branchOf(loop)}: git ${command.join(' ')}`,
    );
  }
  if ((await tryGit(root, ['diff', '--cached', '--quiet'])).exitCode === 0) {
    await undo();
    throw new Refusal(`${branchOf(loop)} has that change already, so there is nothing to commit.`);
  }
  const committer = new Committer(root, () => ({ timeoutMs: loop.ledger.read().pin.settings.checkTimeoutMs }));
  try {
    let refusal: string | undefined;
    for (const message of messages) {
      refusal = await committer.commit(message);
      if (refusal === undefined) return await git(root, ['rev-parse', 'HEAD']);
    }
    throw new Refusal(`A git hook refused the commit, and nothing was changed:\n${refusal}`);
  } catch (error) {
    await undo();
    throw error;
  }
}

/** Makes one commit on the loop's branch from a `git revert` or `git cherry-pick`, wherever that is checked out. */
export async function commitOnBranch(loop: Loop, command: string[], messages: string[]): Promise<string> {
  if (!loop.repository) throw new Refusal('This loop runs outside git, so it has no commits.');
  await completeUnfinished(loop);
  return withLongLock(queueLock(loop), async () => {
    if (stepsInFlight(loop.ledger.read()).some(({ workspace }) => workspace.kind !== 'worker')) {
      throw new Refusal('An agent is at work on the branch. Run goal-loop pause, let the cycle finish, and try again.');
    }
    const [holder] = await treesWith(loop.root, branchOf(loop));
    if (holder) return applyAndCommit(loop, holder, command, messages);
    // The loop's own worktree has been set up, which a hook may need.
    const folder = worktreesFolder(loop.root, loop.project);
    const reused = !loop.ledger.read().run && findRepository(join(folder, '1'))?.root === join(folder, '1');
    const { path } = await ensureWorktree(loop.root, join(folder, reused ? '1' : 'review'), await tipOf(loop));
    try {
      await switchTo(path, branchOf(loop));
      return await applyAndCommit(loop, path, command, messages);
    } finally {
      await (reused ? git(path, ['checkout', '-q', '--detach']) : removeWorktree(loop.root, path));
    }
  });
}
