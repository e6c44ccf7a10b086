import { type BranchStart, ensureBranch, switchTo, treeWith, verifyTreeIsClean } from '../../git/branch.ts';
import { commitOwnFiles } from '../../git/commit/include-dirty.ts';
import { dirtyFiles } from '../../git/status.ts';
import { verifyNothingIsUnderWay } from '../../git/under-way.ts';
import { branchOf, type Loop } from '../../loop/loop.ts';
import { makeWorker } from '../../loop/worker.ts';
import type { Driver, WorkspaceRef } from '../../state/entries.ts';
import { besideStores } from '../../state/store.ts';
import { Refusal } from '../../system/errors.ts';
import { listIfPresent } from '../../system/files.ts';
import { currentBranch, tryGit } from '../../system/git.ts';
import type { Message } from '../../system/messages.ts';
import type { Repository } from '../../system/repository.ts';
import { count, listSome, shellWord } from '../../system/text.ts';
import { CheckoutWorkspace } from '../../workspace/checkout-workspace.ts';
import { verifyHasNoHazards } from './dirty-hazards.ts';

export interface BranchOptions {
  driver: Driver;
  workspace: WorkspaceRef['kind'];
  base?: string | undefined;
  includeDirty?: boolean | undefined;
}

/** A new goal under the name of a finished one starts clean, and the old branch keeps its commits under another name. */
async function setFinishedBranchAside(loop: Loop, repository: Repository): Promise<string[]> {
  const branch = branchOf(loop);
  const stamps = listIfPresent(besideStores({ repository }, 'archive', loop.project)).sort();
  if (loop.ledger.read().branch || stamps.length === 0) return [];
  const name = `${branch}-${stamps.at(-1)}`;
  const { exitCode } = await tryGit(loop.root, ['branch', '-m', branch, name]);
  return exitCode === 0 ? [`The branch of the finished loop is now ${name}.`] : [];
}

/** Where this is refused, the person is left where they were, and a branch that was just made is gone again. */
async function enterCheckout(loop: Loop, { includeDirty }: BranchOptions, { made, from }: BranchStart): Promise<void> {
  const { root } = loop;
  const branch = branchOf(loop);
  const { workspace } = makeWorker(loop);
  try {
    if (from !== branch) await switchTo(root, branch);
    if (!(workspace instanceof CheckoutWorkspace)) return;
    workspace.index.forget();
    if (includeDirty) await commitOwnFiles(workspace, loop.ledger.read().checkArtifacts, verifyHasNoHazards);
  } catch (error) {
    if ((await currentBranch(root)) !== from) await tryGit(root, ['checkout', '-q', from, '--']);
    if (made) await tryGit(root, ['branch', '-D', branch]);
    throw error;
  }
}

/** What the person may take to be on a branch that was made earlier, and is not. */
async function whatBranchLacks(loop: Loop, { base }: BranchOptions, { from }: BranchStart): Promise<Message[]> {
  const branch = branchOf(loop);
  if (base) return [`${branch} is there already and is never reset, so --base has no effect.`];
  if (from === branch) return [];
  const { stdout } = await tryGit(loop.root, ['rev-list', '--count', '--no-merges', `${branch}..${from}`, '--']);
  const lacks = `${from} has ${count(Number(stdout), 'commit')} that ${branch} lacks.`;
  if (!(Number(stdout) > 0)) return [];
  if (from === loop.ledger.read().branch?.from) return [{ problem: lacks, action: { name: 'sync' } }];
  return [`${lacks} To work on top of them, stop the loop and merge ${shellWord(from)} into it.`];
}

/** Makes the loop's branch the first time and, where the agent works in the checkout, switches to it. Returns warnings. */
export async function enterBranch(loop: Loop, options: BranchOptions): Promise<Message[]> {
  const { root, repository } = loop;
  if (!repository) return [];
  const branch = branchOf(loop);
  const { checkArtifacts, branch: known } = loop.ledger.read();
  const inCheckout = options.workspace === 'checkout';
  const warnings: string[] = [];
  if (inCheckout) {
    await verifyNothingIsUnderWay(repository);
    const fix = options.driver.kind === 'chat' ? 'Ask the person to commit or stash them.' : 'Commit or stash them.';
    if (!options.includeDirty) await verifyTreeIsClean(root, checkArtifacts, fix, { name: 'leave-changes' });
  } else {
    const holder = await treeWith(root, branch);
    if (holder)
      throw new Refusal(
        `${branch} is checked out in ${holder}, so nothing could land on it. Leave it there first: git switch ${known?.from ?? '-'}.`,
        { name: 'use-checkout' },
      );
    const dirty = await dirtyFiles(root);
    if (dirty.length > 0) warnings.push(`The loop starts without your uncommitted changes in ${listSome(dirty)}.`);
  }
  warnings.push(...(await setFinishedBranchAside(loop, repository)));
  const start = await ensureBranch(root, branch, options.base);
  if (inCheckout) await enterCheckout(loop, options, start);
  if (start.made || !known)
    loop.ledger.append({ type: 'branched', branch, from: start.from, base: start.base, baseRef: options.base });
  return start.made ? warnings : [...warnings, ...(await whatBranchLacks(loop, options, start))];
}
