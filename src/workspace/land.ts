import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { sleep } from '../system/duration.ts';
import { statIfPresent } from '../system/files.ts';
import { git, splitNul, tryGit } from '../system/git.ts';
import type { Repository } from '../system/repository.ts';
import type { Committer } from './committer.ts';
import type { PrivateIndex } from './private-index.ts';
import { saveTree } from './saves.ts';
import type { Ground, LandingResult, Step, Write } from './workspace.ts';

/** The parts of a git workspace that move its HEAD and index. */
export interface Lander {
  root: string;
  place: { repository: Repository };
  index: PrivateIndex;
  committer: Committer;
  hookedCommit: { commit: string; tree: string } | undefined;
  refFor(name: string): string;
  writtenSince(step: Step): Promise<Write[]>;
}

const HALF_DONE = { MERGE_HEAD: 'merge', CHERRY_PICK_HEAD: 'cherry-pick', REVERT_HEAD: 'revert' };
/** An editor holds git's index lock for a moment. One that stays this long belongs to a process that was killed. */
const STALE_LOCK_MS = 3000;

/** A version of a file that is staged and nowhere else would go with the index. */
async function saveStaged(lander: Lander, { base }: Ground, name: string): Promise<void> {
  const { root, index } = lander;
  if (!index.realWasTouched) return;
  const names = async (...args: string[]): Promise<string[]> =>
    splitNul(
      await git(root, ['diff', '--name-only', '--no-renames', '-z', ...args], { env: { GIT_OPTIONAL_LOCKS: '0' } }),
    );
  const staged = new Set(await names('--cached', '--diff-filter=AM', base, '--'));
  if (staged.size === 0 || !(await names()).some((path) => staged.has(path))) return;
  const tree = await tryGit(root, ['write-tree']);
  if (tree.exitCode === 0) await saveTree(root, lander.refFor(`${name}-staged`), tree.stdout.trim(), [base]);
}

export async function publishIndex({ index, place }: Lander): Promise<void> {
  const lock = join(place.repository.gitDir, 'index.lock');
  for (const since = Date.now(); !index.publish(); await sleep(50)) {
    if (Date.now() - since > STALE_LOCK_MS) rmSync(lock, { force: true });
  }
}

async function moveHead(root: string, to: string): Promise<void> {
  await git(root, ['update-ref', '-m', 'goal-loop', 'HEAD', to]);
}

/** Takes back what the agent did with git itself: its commits, and a merge that it left half done. */
export async function rewind(lander: Lander, ground: Ground, step: Step, name: string): Promise<void> {
  await saveStaged(lander, ground, name);
  for (const [file, command] of Object.entries(HALF_DONE)) {
    if (statIfPresent(join(lander.place.repository.gitDir, file))) await git(lander.root, [command, '--quit']);
  }
  if (step.survey.head !== ground.base) await moveHead(lander.root, ground.base);
}

/** Puts HEAD and both indexes on the base, around the restoring of the files. */
export async function returnToBase(
  lander: Lander,
  ground: Ground,
  step: Step,
  name: string,
  restoreFiles: () => Promise<void>,
): Promise<void> {
  await rewind(lander, ground, step, name);
  await lander.index.load(ground.base);
  await restoreFiles();
  await publishIndex(lander);
}

async function commitThroughHooks(
  lander: Lander,
  ground: Ground,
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
      lander.hookedCommit = { commit, tree };
      await moveHead(root, ground.base);
      return { kind: 'changed' };
    }
    if (await hookWrote()) return { kind: 'changed' };
    firstRefusal ||= refusal;
  }
  return { kind: 'refused', output: firstRefusal };
}

/** Makes the step one commit on its base. */
export async function landStep(
  lander: Lander,
  ground: Ground,
  step: Step,
  messages: string[],
  name: string,
): Promise<LandingResult> {
  const { hookedCommit } = lander;
  lander.hookedCommit = undefined;
  await rewind(lander, ground, step, name);
  let result: LandingResult = { kind: 'landed', commit: undefined };
  if (hookedCommit?.tree === step.tree) {
    await moveHead(lander.root, hookedCommit.commit);
    result = { kind: 'landed', commit: hookedCommit.commit };
  } else if (step.changes.length > 0) result = await commitThroughHooks(lander, ground, step, messages);
  await lander.index.load((result.kind === 'landed' && result.commit) || ground.base);
  await publishIndex(lander);
  return result;
}
