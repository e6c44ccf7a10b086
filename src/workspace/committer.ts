import { join, resolve } from 'node:path';
import { Interrupted } from '../checks/readings.ts';
import { InfraError } from '../system/errors.ts';
import { listIfPresent } from '../system/files.ts';
import { git, tryGit } from '../system/git.ts';
import { isExecutable } from '../system/installation.ts';
import { clipStart, oneLine, plain } from '../system/text.ts';
import { AS_THE_LOOP } from './saves.ts';

/** Set while the loop itself commits, for its own pre-commit hook to see. */
export const LANDING = 'GOAL_LOOP_LANDING';

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];
/** With no hook to run, a commit that takes this long is waiting for a passphrase or a touch. */
const SIGNING_TIMEOUT_MS = 30_000;
const SIGNING_FIX =
  'Unlock your key so that git can sign without asking, or turn commit.gpgsign off for this repository.';

export interface CommitLimits {
  timeoutMs: number;
  signal?: AbortSignal | undefined;
}

/** Commits as the person would: through their hooks and their signing. */
export class Committer {
  private setUp: Promise<{ hooks: string; identity: NodeJS.ProcessEnv }> | undefined;

  constructor(
    private readonly root: string,
    private readonly limits: () => CommitLimits,
  ) {}

  async hooks(): Promise<string[]> {
    const { hooks } = await this.look();
    return listIfPresent(hooks).filter((name) => COMMIT_HOOKS.includes(name) && isExecutable(join(hooks, name)));
  }

  /** Returns what a hook said in refusing, or undefined once the commit is made. */
  async commit(message: string, env: NodeJS.ProcessEnv = {}): Promise<string | undefined> {
    const hooked = (await this.hooks()).length > 0;
    const { timeoutMs, signal } = this.limits();
    const result = await tryGit(this.root, ['commit', '-q', '--allow-empty', '--cleanup=whitespace', '-F', '-'], {
      env: {
        ...(await this.look()).identity,
        ...env,
        [LANDING]: '1',
        GIT_REFLOG_ACTION: 'goal-loop',
        LC_MESSAGES: 'C',
      },
      input: message,
      timeoutMs: hooked ? timeoutMs : Math.min(timeoutMs, SIGNING_TIMEOUT_MS),
      signal: hooked ? signal : undefined,
    });
    if (result.exitCode === 0) return undefined;
    if (result.ending === 'aborted') throw new Interrupted();
    const output = clipStart(plain(result.output).trim(), 3000);
    const timedOut = result.ending === 'timeout';
    if (/failed to (sign|write commit object)/.test(output) || (timedOut && !hooked)) {
      throw new InfraError(
        `git could not sign the commit (${timedOut ? 'timed out' : oneLine(output)}). ${SIGNING_FIX}`,
      );
    }
    if (!hooked || /^fatal: (cannot lock|unable to|could not write)/im.test(output)) {
      throw new InfraError(`git commit failed: ${oneLine(output, 500)}`);
    }
    return timedOut ? `${output}\n(The hook timed out.)` : output || '(The hook printed nothing.)';
  }

  private look(): Promise<{ hooks: string; identity: NodeJS.ProcessEnv }> {
    this.setUp ??= (async () => ({
      hooks: resolve(this.root, await git(this.root, ['rev-parse', '--git-path', 'hooks'])),
      identity: await identityFor(this.root),
    }))();
    return this.setUp;
  }
}

/** Git refuses to commit for someone who has never told it their name. */
export async function identityFor(root: string): Promise<NodeJS.ProcessEnv> {
  return (await tryGit(root, ['var', 'GIT_COMMITTER_IDENT'])).exitCode === 0 ? {} : AS_THE_LOOP;
}

/** Finds out before any agent is paid whether commits can be signed with nobody there. */
export async function verifySigningWorks(root: string): Promise<void> {
  if ((await tryGit(root, ['config', '--bool', 'commit.gpgsign'])).stdout.trim() !== 'true') return;
  const probe = await tryGit(root, ['commit-tree', '-S', '-m', 'probe', 'HEAD^{tree}'], {
    env: await identityFor(root),
    timeoutMs: SIGNING_TIMEOUT_MS,
  });
  if (probe.exitCode === 0) return;
  const cause = probe.ending === 'timeout' ? 'it waits for an answer' : oneLine(probe.output);
  throw new InfraError(`git cannot sign commits (${cause}). ${SIGNING_FIX}`);
}
