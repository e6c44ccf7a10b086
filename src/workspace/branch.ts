import { join } from 'node:path';
import { Refusal } from '../system/errors.ts';
import { statIfPresent } from '../system/files.ts';
import { currentBranch, git, resolveCommit, tryGit } from '../system/git.ts';
import type { Repository } from '../system/repository.ts';
import { listSome, oneLine } from '../system/text.ts';
import type { GitWorkspace } from './git-workspace.ts';
import { dirtyFiles } from './status.ts';

const UNDER_WAY = {
  MERGE_HEAD: 'merge',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  CHERRY_PICK_HEAD: 'cherry-pick',
};

export function verifyNothingIsUnderWay({ gitDir }: Repository): void {
  for (const [file, command] of Object.entries(UNDER_WAY)) {
    if (statIfPresent(join(gitDir, file))) {
      throw new Refusal(`A git ${command} is under way here. Finish it, or run git ${command} --abort.`);
    }
  }
}

export async function verifyTreeIsClean(root: string, byproducts: string[], fix: string): Promise<void> {
  const dirty = (await dirtyFiles(root)).filter((path) => !byproducts.includes(path));
  if (dirty.length > 0) throw new Refusal(`You have uncommitted changes in ${listSome(dirty, 10)}. ${fix}`);
}

/** Makes the loop's branch the first time. It is never reset. `from` is where the person was. */
export async function ensureBranch(
  root: string,
  branch: string,
  baseRef?: string,
): Promise<{ made: boolean; from: string; base: string }> {
  const existing = await resolveCommit(root, `refs/heads/${branch}`);
  const base = existing ?? (await resolveCommit(root, baseRef ?? 'HEAD'));
  if (!base && baseRef) throw new Refusal(`--base ${baseRef} is not a commit. Name a branch, a tag or a commit.`);
  if (!base) throw new Refusal('This repository has no commit yet. Make one: git add -A && git commit -m "Start"');
  const result = existing ? undefined : await tryGit(root, ['branch', '--no-track', branch, base]);
  if (result?.exitCode)
    throw new Refusal(`The branch ${branch} cannot be made: ${oneLine(result.output)}. Rename the branch in its way.`);
  return { made: !existing, from: (await currentBranch(root)) ?? (await git(root, ['rev-parse', 'HEAD'])), base };
}

export async function switchTo(root: string, name: string): Promise<void> {
  const result = await tryGit(root, ['checkout', '-q', '--no-overwrite-ignore', name, '--']);
  if (result.exitCode !== 0) throw new Refusal(`git cannot switch to ${name}: ${oneLine(result.output, 500)}`);
}

/** `--include-dirty`: the person's changes and untracked files become a labelled commit. */
export async function commitOwnFiles(workspace: GitWorkspace, byproducts: string[]): Promise<void> {
  const { head, ignored } = await workspace.survey(byproducts);
  const ground = workspace.groundFrom({ head, ignored, branch: undefined, files: new Map() }, byproducts);
  const subject = 'your uncommitted changes from before goal-loop started';
  for (let round = 0; round < 3; round++) {
    const step = await workspace.snapshot(ground, byproducts);
    const result = await workspace.land(ground, step, [`Keep ${subject}\n`, `chore: keep ${subject}\n`], 'start');
    if (result.kind === 'landed') return;
    if (result.kind === 'refused')
      throw new Refusal(
        `A commit hook refused your uncommitted changes. Mend them, or use --worktree:\n${result.output}`,
      );
  }
  throw new Refusal('A commit hook keeps changing your uncommitted files. Commit them yourself, or use --worktree.');
}

/** Set in the agent's environment, so that the reflog tells its commits from the person's. */
export const AGENTS_REFLOG_ACTION = 'goal-loop agent';

/** Where the person last put HEAD, if they have moved it since the base. */
export async function personsHead(root: string, base: string): Promise<string | undefined> {
  const entries = (await tryGit(root, ['reflog', '-n', '200', '--format=%H %gs'])).stdout.split('\n').filter(Boolean);
  for (const entry of entries) {
    const [commit, action] = entry.split(' ');
    if (commit === base) break;
    if (!action?.startsWith('goal-loop')) return commit;
  }
  return undefined;
}
