import type { Loop } from '../../loop/loop.ts';
import { isAncestor, resolveCommit, tryGit } from '../../system/git.ts';

/** Where the loop's own work up to a commit begins: after a `sync`, that is the commit that was merged in. */
export async function startOfWork(loop: Loop, commit: string): Promise<string> {
  const { branch, pullRequest } = loop.ledger.read();
  const { from = 'HEAD', base = commit } = branch ?? {};
  // The remote's copy of the starting branch may be ahead of the person's.
  const remotes = (pullRequest && (await resolveCommit(loop.root, pullRequest.base))) ?? [];
  const shared = (
    await tryGit(loop.root, ['merge-base', '--end-of-options', commit, from].concat(remotes))
  ).stdout.trim();
  return shared && shared !== commit && (await isAncestor(loop.root, base, shared)) ? shared : base;
}
