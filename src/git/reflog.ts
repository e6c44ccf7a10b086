import { git, resolveCommit, tryGit } from '../system/git.ts';

/** Set in the agent's environment, so that the reflog tells its commits from the person's. */
const AGENTS_REFLOG_ACTION = 'goal-loop agent';

export function reflogActionOf(cycle: number): string {
  return `${AGENTS_REFLOG_ACTION} ${cycle}`;
}

async function movesOf(root: string, ref: string, most: number): Promise<{ commit: string; action: string }[]> {
  const args = ['reflog', '--no-show-signature', '-n', `${most}`, '--format=%H %gs', ref, '--'];
  const lines = (await tryGit(root, args)).stdout.matchAll(/^(\w+) (.*)$/gm);
  return [...lines].map(([, commit = '', action = '']) => ({ commit, action }));
}

/** Where a branch was before the moves that agents have made of it last, if they have. */
export async function beforeAgentsMoves(root: string, ref: string): Promise<string | undefined> {
  const moves = await movesOf(root, ref, 200);
  const last = moves.findIndex(({ action }) => !action.startsWith(AGENTS_REFLOG_ACTION));
  return last > 0 ? moves[last]?.commit : undefined;
}

/** Where the person last put HEAD or a branch, if they have moved it since the base. */
export async function personsHead(root: string, base: string, ref = 'HEAD'): Promise<string | undefined> {
  for (const { commit, action } of await movesOf(root, ref, 200)) {
    if (commit === base) break;
    if (!action.startsWith('goal-loop')) return commit;
  }
  return undefined;
}

/** Who last moved HEAD or a branch; the loop's agent counts as the loop. Undefined where git has no record. */
export async function lastMover(root: string, ref: string): Promise<'loop' | 'person' | undefined> {
  const [move] = await movesOf(root, ref, 1);
  return move && (move.action.startsWith('goal-loop') ? 'loop' : 'person');
}

/** Whether the person has merged, pulled or rebased since HEAD was on the base. One commit must not stand for that. */
export async function personMerged(root: string, base: string): Promise<boolean> {
  for (const { commit, action } of await movesOf(root, 'HEAD', 200)) {
    if (commit === base) break;
    if (/^(merge|pull|rebase|commit \(merge\))/.test(action)) return true;
  }
  return false;
}

/** The last commits that a cycle's agent made and that `tip` does not lead to, on any branch and in any worktree. */
export async function commitsElsewhere(root: string, cycle: number, since: number, tip: string): Promise<string[]> {
  const seconds = Math.floor(since / 1000);
  const log = ['log', '--walk-reflogs', '--all', '--no-show-signature', '--format=%H %ct', `--max-age=${seconds}`];
  const { stdout } = await tryGit(root, [...log, `--grep-reflog=^${reflogActionOf(cycle)}[: ]`]);
  const made = [...stdout.matchAll(/^(\w+) (\d+)$/gm)].flatMap(([, commit = '', time]) =>
    Number(time) >= seconds ? commit : [],
  );
  const end = made.length > 0 && (await resolveCommit(root, tip));
  if (!end) return [];
  return (await git(root, ['merge-base', '--independent', end, ...new Set(made)]))
    .split('\n')
    .filter((commit) => commit !== end);
}
