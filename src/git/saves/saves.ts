import { git } from '../../system/git.ts';
import { listSome } from '../../system/text.ts';

export const AS_THE_LOOP: NodeJS.ProcessEnv = {
  GIT_AUTHOR_NAME: 'goal-loop',
  GIT_AUTHOR_EMAIL: 'goal-loop@localhost',
  GIT_COMMITTER_NAME: 'goal-loop',
  GIT_COMMITTER_EMAIL: 'goal-loop@localhost',
};

export function savesPrefix(project: string): string {
  return `refs/goal-loop/${project}/`;
}

/** Keeps a tree under the ref, or under `-2`, `-3` where that is taken. Saving the same again returns the same ref. */
export async function saveTree(root: string, ref: string, tree: string, parents: string[]): Promise<string> {
  const id = await git(root, ['rev-parse', `${tree}^{tree}`]);
  const listed = await git(root, ['for-each-ref', '--format=%(refname) %(tree) %(parent)', ref, `${ref}-[0-9]*`]);
  const taken = listed.split('\n').map((line) => line.split(' '));
  const same = taken.find(([, ...content]) => content.join() === [id, ...parents].join());
  if (same?.[0]) return same[0];
  let name = ref;
  for (let n = 2; taken.some(([other]) => other === name); n++) name = `${ref}-${n}`;
  const args = [
    'commit-tree',
    '--no-gpg-sign',
    '-m',
    `Saved by goal-loop as ${name}`,
    ...parents.flatMap((id) => ['-p', id]),
    id,
  ];
  await git(root, ['update-ref', name, await git(root, args, { env: AS_THE_LOOP }), '']);
  return name;
}

/** Applies the step alone: later commits stay, and git refuses rather than overwrite uncommitted work. */
export function howToGetBack(ref: string): string {
  return `git cherry-pick -n -m1 ${ref}`;
}

const MOST_NAMED = 500;

/** For files that leave the tree some time after their cycle, when the person may have been at them. */
export function takenOut(changes: { path: string }[], ref: string | undefined): string {
  const files = listSome(
    changes.map(({ path }) => path),
    MOST_NAMED,
  );
  return `Undid the changes to ${files}.${ref ? ` They are saved; to get them back: ${howToGetBack(ref)}` : ''}`;
}
