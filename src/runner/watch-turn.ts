import { join } from 'node:path';
import type { Turn } from '../cycle/verdict.ts';
import { lastMover } from '../git/reflog.ts';
import { readStatus } from '../git/status.ts';
import { agentMeantToReturn } from '../git/under-way.ts';
import type { Loop } from '../loop/loop.ts';
import { branchOf } from '../loop/loop.ts';
import type { Worker } from '../loop/worker.ts';
import { sleep } from '../system/duration.ts';
import { tryGit } from '../system/git.ts';
import { phrase } from '../system/templates.ts';
import { listSome } from '../system/text.ts';
import { CheckoutWorkspace } from '../workspace/checkout-workspace.ts';
import { isLitter, isOwnOutput, isToolState, loopFiles } from '../workspace/loop-files.ts';
import { lstatIfPresent } from '../workspace/own/copies.ts';

const POLL_MS = 500;
/** An agent may look at another branch and come back within one command. */
const AGENTS_GRACE_MS = 5000;

/**
 * Ends a turn when HEAD leaves the loop's branch, or the person begins a merge: the agent would go on in their work.
 * The function that is returned stops the watching, and says how the turn is to be recorded if it was ended.
 */
export function watchHead(
  loop: Loop,
  { workspace, store }: Worker,
  endTurn: () => void,
): () => Promise<Turn['cutShort']> {
  if (!(workspace instanceof CheckoutWorkspace)) return async () => undefined;
  const { root } = workspace;
  const branch = branchOf(loop);
  const over = new AbortController();
  const goBack = async (): Promise<boolean> =>
    (await tryGit(root, ['checkout', '-q', '--no-overwrite-ignore', branch, '--'])).exitCode === 0;
  const helpBack = async (): Promise<boolean> =>
    agentMeantToReturn(store) && (await lastMover(root, 'HEAD')) === 'loop' && goBack();
  const watch = async (): Promise<'agent' | 'person' | undefined> => {
    for (let lastOnBranch = Date.now(); ; ) {
      await sleep(POLL_MS, over.signal);
      if (over.signal.aborted) return undefined;
      const isOnBranch = (await tryGit(root, ['branch', '--show-current'])).stdout.trim() === branch;
      if (isOnBranch) lastOnBranch = Date.now();
      else if (await helpBack()) continue;
      if ((await workspace.underWay()) || (!isOnBranch && (await lastMover(root, 'HEAD')) !== 'loop')) return 'person';
      if (Date.now() - lastOnBranch > AGENTS_GRACE_MS) return 'agent';
    }
  };
  // Whatever keeps git from answering is met again, and reported, when the step is read.
  const cause = watch().catch(() => undefined);
  void cause.then((who) => who && endTurn());
  return async () => {
    over.abort();
    const who = await cause;
    if (!who) await helpBack();
    if (who !== 'agent') return who && { outcome: 'interrupted', reason: 'you used git here during the turn' };
    // The agent was given no chance to come back, and nobody else may be there to.
    await goBack();
    return { outcome: 'error', reason: phrase('step.left-branch', { branch }) };
  };
}

const named = new Set<string>();

/** An agent in a private workspace may follow a path back to the person's checkout, where no step sees what it writes. */
export async function writesToCheckout(loop: Loop, { ref, executor }: Worker, since: number): Promise<string[]> {
  if (ref.kind === 'checkout' || !executor.isLocal) return [];
  const isLoopFile = loopFiles(loop.root, loop.anchor);
  const { files } = await readStatus(loop.root, {}, (path) => isLoopFile(path) || isToolState(path) || isLitter(path));
  const written = [...files.keys()].filter((path) => {
    const file = join(loop.root, path);
    return !named.has(file) && (lstatIfPresent(file)?.mtimeMs ?? 0) > since && !isOwnOutput(loop.root, path);
  });
  for (const path of written) named.add(join(loop.root, path));
  return written.length > 0 ? [phrase('step.wrote-checkout', { files: listSome(written), checkout: loop.root })] : [];
}
