import { isCode } from '../../gate/test-files/roles.ts';
import { Refusal } from '../../system/errors.ts';
import { git, resolveCommit } from '../../system/git.ts';
import { listSome } from '../../system/text.ts';

/** A new project needs no commit. One that has begun does, or the loop would build it a second time from nothing. */
export async function verifyCodeIsCommitted(root: string): Promise<void> {
  if (await resolveCommit(root, 'HEAD')) return;
  const list = async (...which: string[]): Promise<string[]> =>
    (await git(root, ['ls-files', '-z', ...which])).split('\0');
  const untracked = await list('--others', '--exclude-standard', '--exclude=/.*/');
  const begun = [...(await list('--cached')), ...untracked.filter(isCode)].filter(Boolean);
  if (begun.length > 0)
    throw new Refusal(
      `This repository has ${listSome(begun)}, and no commit yet. Make one: git add -A && git commit -m "Start"`,
    );
}
