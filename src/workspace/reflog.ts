import { tryGit } from '../system/git.ts';

/** Set in the agent's environment, so that the reflog tells its commits from the person's. */
export const AGENTS_REFLOG_ACTION = 'goal-loop agent';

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
