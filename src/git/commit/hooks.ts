import { join, resolve } from 'node:path';
import { InfraError } from '../../system/errors.ts';
import { git, hooksInSettings, splitNul, tryGit } from '../../system/git.ts';
import { isExecutable } from '../../system/installation.ts';
import { oneLine } from '../../system/text.ts';

const COMMIT_EVENTS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];

/** What git runs at one point of a commit. */
export interface CommitHook {
  event: string;
  /** Runs all of that event's hooks, as git would. Their arguments go after it. */
  command: string[];
}

/** Where hooks may be. It changes only with git's settings. */
export interface HookPlaces {
  folder: string;
  hasHooksInSettings: boolean;
}

export async function hookPlacesOf(root: string): Promise<HookPlaces> {
  return {
    folder: resolve(root, await git(root, ['rev-parse', '--git-path', 'hooks'])),
    hasHooksInSettings: (await hooksInSettings(root)).length > 0,
  };
}

/** Git knows best which hooks in its settings are on. One that is too old to run them cannot list them either. */
async function gitListsHooksFor(root: string, event: string): Promise<boolean> {
  const { exitCode, stdout, stderr } = await tryGit(root, ['hook', 'list', '-z', event]);
  if (exitCode === 128)
    throw new InfraError(
      `git cannot read the hooks in its settings (${oneLine(stderr)}). Correct them with git config.`,
    );
  return exitCode === 0 && splitNul(stdout).some((line) => !/^(event-)?disabled\t/.test(line));
}

/** The hooks that a commit goes through, whether they lie in the hooks folder or stand in git's settings. */
export async function findCommitHooks(root: string, { folder, hasHooksInSettings }: HookPlaces): Promise<CommitHook[]> {
  const hooks: CommitHook[] = [];
  for (const event of COMMIT_EVENTS) {
    if (hasHooksInSettings && (await gitListsHooksFor(root, event)))
      hooks.push({ event, command: ['git', 'hook', 'run', event, '--'] });
    else if (isExecutable(join(folder, event))) hooks.push({ event, command: [join(folder, event)] });
  }
  return hooks;
}
