import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { treeWith, verifyTreeIsClean } from '../../git/branch.ts';
import { Committer, identityFor } from '../../git/commit/committer.ts';
import { savesPrefix, saveTree, takenOut } from '../../git/saves/saves.ts';
import { commandUnderWay, verifyNothingIsUnderWay } from '../../git/under-way.ts';
import { branchOf, type Loop, notice } from '../../loop/loop.ts';
import { otherCopy } from '../../loop/other-versions.ts';
import { prepareCopy } from '../../loop/prepare.ts';
import { sandboxOf } from '../../loop/sandbox.ts';
import { privateWorker } from '../../loop/worker.ts';
import { stepsInFlight } from '../../state/state.ts';
import { Refusal } from '../../system/errors.ts';
import { changedPaths, git, splitNul, tryGit } from '../../system/git.ts';
import type { Repository } from '../../system/repository.ts';
import { findRepository } from '../../system/repository.ts';
import { listSome, oneLine } from '../../system/text.ts';
import { copyObjects } from '../../workspace/copy/clone.ts';
import { isGitAtWork } from '../../workspace/own/open-files.ts';
import { advanceTip } from './land.ts';
import { tipOf } from './tip.ts';

export class Conflict extends Refusal {
  constructor(
    message: string,
    readonly files: string[],
  ) {
    super(message);
  }
}

export function mergeCommand(commit: string): string[] {
  return ['merge', '--no-commit', '--no-ff', '--no-autostash', '--no-rerere-autoupdate', commit];
}

async function applyAndCommit(
  loop: Loop,
  root: string,
  command: string[],
  messages: string[],
  env?: NodeJS.ProcessEnv,
): Promise<string> {
  await verifyNothingIsUnderWay(findRepository(root) as Repository);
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
    const message = `${cause}. Nothing was changed. To do it by hand, on ${branchOf(loop)}: git ${command.join(' ')}`;
    throw conflicts.length > 0 ? new Conflict(message, conflicts) : new Refusal(message);
  }
  if (command[0] !== 'merge' && (await tryGit(root, ['diff', '--cached', '--quiet'])).exitCode === 0) {
    await undo();
    throw new Refusal(`${branchOf(loop)} has that change already, so there is nothing to commit.`);
  }
  const committer = new Committer(root, () => ({
    timeoutMs: loop.ledger.read().frozen.settings.checkTimeoutMs,
    sandbox: sandboxOf(loop, root),
    env,
  }));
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

/** In a workspace of its own, which has the project's packages where a commit hook may need them. */
async function commitInWorkspace(loop: Loop, command: string[], messages: string[]): Promise<string> {
  const worker = privateWorker(loop, { id: 1 });
  const copy = otherCopy(loop, worker);
  const base = await tipOf(loop);
  const hooks = await new Committer(loop.root, () => ({ timeoutMs: 0 })).hooks();
  return copy.use(async () => {
    try {
      await copy.remove();
      await copy.checkOut(base);
      if (hooks.length > 0) await prepareCopy(loop, worker, copy, { withSetup: true });
      await copy.restoreHooks();
      const commit = await applyAndCommit(loop, copy.root, command, messages, copy.variables(worker.env));
      await copyObjects(copy.root, loop.repository as Repository, [commit]);
      await advanceTip(loop, base, commit);
      return commit;
    } finally {
      await copy.remove();
    }
  });
}

/** Makes one commit on the loop's branch from a git command, wherever that is checked out. It needs the queue lock. */
export async function commitOnBranch(loop: Loop, command: string[], messages: string[]): Promise<string> {
  if (stepsInFlight(loop.ledger.read()).some(({ workspace }) => workspace.kind === 'checkout'))
    throw new Refusal('An agent is at work on the branch.', { name: 'pause' });
  const holder = await treeWith(loop.root, branchOf(loop));
  return holder ? applyAndCommit(loop, holder, command, messages) : commitInWorkspace(loop, command, messages);
}

/** Clears what a `commitOnBranch` on this base left in the person's checkout when it was killed. What is staged gets a ref first. */
export async function clearHalfCommit(loop: Loop, base: string, [command]: string[]): Promise<void> {
  const holder = await treeWith(loop.root, branchOf(loop));
  const repository = holder && findRepository(holder);
  if (!repository) return;
  const { root, gitDir } = repository;
  if (!(await isGitAtWork(root))) rmSync(join(gitDir, 'index.lock'), { force: true });
  const isOurs = ((await commandUnderWay(repository)) ?? command) === command;
  if (isOurs && (await tipOf(loop)) === base) {
    const staged = await tryGit(root, ['write-tree']);
    if (staged.exitCode === 0 && (await changedPaths(root, base, staged.stdout.trim())).size > 0) {
      const ref = await saveTree(root, `${savesPrefix(loop.project)}staged`, staged.stdout.trim(), [base]);
      notice(
        loop,
        takenOut(
          [...(await changedPaths(root, base, ref))].map((path) => ({ path })),
          ref,
        ),
      );
    }
    await tryGit(root, ['reset', '-q', '--merge']);
    await tryGit(root, ['revert', '--quit']);
  }
}
