import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { sleep } from '../../system/duration.ts';
import { InfraError, RETRY } from '../../system/errors.ts';
import { changedPaths, git } from '../../system/git.ts';
import type { Repository } from '../../system/repository.ts';
import { isGitAtWork } from '../../workspace/own/open-files.ts';
import type { LandingResult, Step, TreeAtStart, Write } from '../../workspace/workspace.ts';
import type { PrivateIndex } from '../private-index.ts';
import { personsHead } from '../reflog.ts';
import { commandUnderWay, forgetAgentsGit } from '../under-way.ts';
import type { CommitLimits, Committer } from './committer.ts';

/** A commit whose tree a hook changed. It lands if that tree passes the gate. */
export interface HookedCommit {
  commit: string;
  tree: string;
  base: string;
}

/** The parts of a git workspace that move its HEAD and index. */
export interface Lander {
  root: string;
  place: { repository: Repository; store: string; commitLimits(): CommitLimits };
  index: PrivateIndex;
  committer: Committer;
  hookedCommit: HookedCommit | undefined;
  saveTree(name: string, tree: string, parents: string[]): Promise<string>;
  notice(message: string): void;
  saveStaged(start: TreeAtStart, name: string): Promise<void>;
  writtenSince(step: Step): Promise<Write[]>;
}

/** An editor holds git's index lock for a moment. One that stays this long with no git at work is a dead process's. */
const STALE_LOCK_MS = 3000;

export async function publishIndex({ root, index, place }: Lander): Promise<void> {
  const lock = join(place.repository.gitDir, 'index.lock');
  for (let since = Date.now(); !index.publish(); await sleep(50)) {
    if (Date.now() - since < STALE_LOCK_MS) continue;
    if (!(await isGitAtWork(root))) rmSync(lock, { force: true });
    else if (place.commitLimits().signal?.aborted)
      throw new InfraError(`A git command of yours is using ${lock}. Let it end.`, RETRY);
    since = Date.now();
  }
}

function messageOfCommit(root: string, commit: string): Promise<string> {
  return git(root, ['log', '-1', '--no-show-signature', '--format=%B', commit]);
}

async function moveHead(root: string, to: string): Promise<void> {
  await git(root, ['update-ref', '-m', 'goal-loop', 'HEAD', to]);
}

/** Takes back what the agent did with git itself: its commits, and a merge that it left half done. */
async function rewind(lander: Lander, start: TreeAtStart, step: Step, name: string): Promise<void> {
  await lander.saveStaged(start, name);
  const halfDone = await commandUnderWay(lander.place.repository);
  if (halfDone) await git(lander.root, [halfDone, '--quit']);
  forgetAgentsGit(lander.place.store);
  if (step.status.head === start.base) return;
  const persons = await personsHead(lander.root, start.base);
  await moveHead(lander.root, start.base);
  if (persons)
    lander.notice(
      `A commit from during the cycle left the branch and joined the step: git show ${persons.slice(0, 7)}`,
    );
}

/** Puts HEAD and both indexes on the base, around the restoring of the files. */
export async function returnToBase(
  lander: Lander,
  start: TreeAtStart,
  step: Step,
  name: string,
  restoreFiles: () => Promise<void>,
): Promise<void> {
  await rewind(lander, start, step, name);
  await lander.index.load(start.base);
  await restoreFiles();
  await publishIndex(lander);
}

async function commitThroughHooks(
  lander: Lander,
  start: TreeAtStart,
  step: Step,
  messages: string[],
): Promise<LandingResult> {
  const { root, index, committer } = lander;
  const hooks = await committer.hooks();
  const hookWrote = async (): Promise<boolean> =>
    hooks.length > 0 && (await lander.writtenSince(step)).some(({ kind, same }) => kind !== 'added' && !same);
  let firstRefusal = '';
  for (const message of hooks.includes('commit-msg') ? messages : messages.slice(0, 1)) {
    await index.load(step.tree);
    const refusal = await committer.commit(message, index.env);
    if (refusal === undefined) {
      const [commit = '', tree = ''] = (await git(root, ['rev-parse', 'HEAD', 'HEAD^{tree}'])).split('\n');
      if (hooks.length === 0) index.nowHolds(commit);
      if (tree === step.tree && !(await hookWrote())) return { kind: 'landed', commit };
      lander.hookedCommit = { commit, tree, base: start.base };
      await moveHead(root, start.base);
      return { kind: 'changed' };
    }
    if (await hookWrote()) return { kind: 'changed' };
    firstRefusal ||= refusal;
  }
  return { kind: 'refused', output: firstRefusal };
}

/**
 * The commit that the hooks passed, if it is of this step. A hook that runs `git add -A` also takes in files that are
 * no part of any step, such as the person's; the commit is then made again without them.
 */
async function hookedCommitOf(lander: Lander, { base }: TreeAtStart, step: Step): Promise<string | undefined> {
  const { root, hookedCommit: hooked } = lander;
  lander.hookedCommit = undefined;
  if (hooked?.base !== base || step.changes.length === 0) return undefined;
  if (hooked.tree === step.tree) return hooked.commit;
  const differ = await changedPaths(root, hooked.tree, step.tree);
  if (step.changes.some(({ path }) => differ.has(path))) return undefined;
  return lander.committer.commitTree(await messageOfCommit(root, hooked.commit), step.tree, [base]);
}

/** Makes the step one commit on its base. */
export async function landStep(
  lander: Lander,
  start: TreeAtStart,
  step: Step,
  messages: string[],
  name: string,
): Promise<LandingResult> {
  const hooked = await hookedCommitOf(lander, start, step);
  await rewind(lander, start, step, name);
  let result: LandingResult = { kind: 'landed', commit: undefined };
  if (hooked) {
    await moveHead(lander.root, hooked);
    result = { kind: 'landed', commit: hooked };
  } else if (step.changes.length > 0) result = await commitThroughHooks(lander, start, step, messages);
  if (start.merge && result.kind === 'landed') {
    const { commit } = result;
    const message = commit ? await messageOfCommit(lander.root, commit) : (messages[0] ?? '');
    result = {
      kind: 'landed',
      commit: await lander.committer.commitTree(message, step.tree, [start.base, start.merge.commit]),
    };
    await moveHead(lander.root, result.commit ?? start.base);
  }
  await lander.index.load((result.kind === 'landed' && result.commit) || start.base);
  await publishIndex(lander);
  return result;
}
