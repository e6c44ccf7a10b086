import type { Loop } from '../../loop/loop.ts';
import { isAncestor, tryGit } from '../../system/git.ts';

/** Where the loop's own work up to a commit begins: after a `sync`, that is the commit that was merged in. */
export async function startOfWork(loop: Loop, commit: string): Promise<string> {
  const { from = 'HEAD', base = commit } = loop.ledger.read().branch ?? {};
  const shared = (await tryGit(loop.root, ['merge-base', '--end-of-options', from, commit])).stdout.trim();
  return shared && shared !== commit && (await isAncestor(loop.root, base, shared)) ? shared : base;
}
