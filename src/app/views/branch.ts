import type { Loop } from '../../loop/loop.ts';
import { git, resolveCommit, splitNul, tryGit } from '../../system/git.ts';
import { count, listSome, oneLine } from '../../system/text.ts';
import { stampOf } from '../../workspace/file-stamps.ts';

/** The branch that the loop came from has commits that the loop's lacks. */
export interface StartMoved {
  branch: string;
  commits: number;
  /** The files in which a merge conflicts. Null where git is older than 2.38, and cannot tell without merging. */
  conflicts: string[] | null;
  /** The open card on which the agent is to resolve them, once `sync` has made one. */
  card?: number | undefined;
}

export interface BranchFacts {
  tip: string | undefined;
  moved: StartMoved | null;
}

/** Changes whenever either branch may have, however git stores its refs. */
export function refsStamp({ repository, ledger }: Loop): string {
  const { branch } = ledger.read();
  if (!repository || !branch) return '';
  const files = ['packed-refs', 'reftable/tables.list', `refs/heads/${branch.branch}`, `refs/heads/${branch.from}`];
  return files.map((file) => `${file}:${stampOf(repository.commonDir, file)}`).join(' ');
}

async function askGit(root: string, { branch, from }: { branch: string; from: string }): Promise<BranchFacts> {
  const [tip, theirs] = [
    await resolveCommit(root, `refs/heads/${branch}`),
    await resolveCommit(root, `refs/heads/${from}`),
  ];
  if (!tip || !theirs) return { tip, moved: null };
  const counts = await git(root, ['rev-list', '--count', '--left-right', `${tip}...${theirs}`]);
  const [ours = 0, commits = 0] = counts.split('\t').map(Number);
  if (ours === 0 || commits === 0) return { tip, moved: null };
  const { exitCode, stdout } = await tryGit(root, [
    'merge-tree',
    '--write-tree',
    '--name-only',
    '--no-messages',
    '-z',
    tip,
    theirs,
  ]);
  return {
    tip,
    moved: { branch: from, commits, conflicts: exitCode > 1 ? null : [...new Set(splitNul(stdout).slice(1))] },
  };
}

/** What git says of the two branches. */
export async function branchFacts({ ledger, repository, root }: Loop): Promise<BranchFacts> {
  const { branch } = ledger.read();
  return branch && repository ? askGit(root, branch) : { tip: undefined, moved: null };
}

export function movedWords({ branch, commits, conflicts, card }: StartMoved): string {
  if (card) return `The merge of ${branch} conflicts. The agent is to resolve that, as card ${card}.`;
  const merge = conflicts?.length
    ? `A merge conflicts in ${oneLine(listSome(conflicts), 400)}`
    : `${conflicts ? 'They merge cleanly, but no' : 'No'} check has seen the two together`;
  return `${branch} has ${count(commits, 'commit')} that the loop's branch lacks. ${merge}.`;
}
