import { tryGit } from '../system/git.ts';

/** Set in the agent's environment, so that the reflog tells its commits from the person's. */
export const AGENTS_REFLOG_ACTION = 'goal-loop agent';

async function movesOf(root: string, ref: string, most: number): Promise<{ commit: string; byLoop: boolean }[]> {
  const { stdout } = await tryGit(root, [
    'reflog',
    '--no-show-signature',
    '-n',
    `${most}`,
    '--format=%H %gs',
    ref,
    '--',
  ]);
  return stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split(' '))
    .map(([commit = '', action = '']) => ({ commit, byLoop: action.startsWith('goal-loop') }));
}

/** Where the person last put HEAD or a branch, if they have moved it since the base. */
export async function personsHead(root: string, base: string, ref = 'HEAD'): Promise<string | undefined> {
  for (const { commit, byLoop } of await movesOf(root, ref, 200)) {
    if (commit === base) break;
    if (!byLoop) return commit;
  }
  return undefined;
}

/** Who last moved HEAD or a branch; the loop's agent counts as the loop. Undefined where git has no record. */
export async function lastMover(root: string, ref: string): Promise<'loop' | 'person' | undefined> {
  const [move] = await movesOf(root, ref, 1);
  return move && (move.byLoop ? 'loop' : 'person');
}
