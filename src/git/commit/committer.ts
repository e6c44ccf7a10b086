import { InfraError, Interrupted } from '../../system/errors.ts';
import { git, NO_HOOKS, tryGit } from '../../system/git.ts';
import type { ProcessResult } from '../../system/process.ts';
import { findRepository } from '../../system/repository.ts';
import { clipStart, oneLine, plain } from '../../system/text.ts';
import { stampOf } from '../../workspace/file-stamps.ts';
import type { Sandbox } from '../../workspace/sandbox/rules.ts';
import { pushGuard } from '../push-guard.ts';
import { AS_THE_LOOP } from '../saves/saves.ts';
import { findCommitHooks, type HookPlaces, hookPlacesOf } from './hooks.ts';
import { withSandboxedHooks } from './sandboxed-hooks.ts';

/** Set while the loop itself commits, for its own pre-commit hook to see. */
export const LANDING = 'GOAL_LOOP_LANDING';

/** With no hook to run, a commit that takes this long is waiting for a passphrase or a touch. */
const SIGNING_TIMEOUT_MS = 30_000;
/** How long a commit may take after a stop, so that a step that has passed is not lost for a few milliseconds. */
const STOP_GRACE_MS = 1000;
/** Git's upkeep after a commit would be ended half done with the run. */
const NO_UPKEEP = ['-c', 'maintenance.auto=false'];
const SIGNING_FIX =
  'Unlock your key so that git can sign without asking, or turn commit.gpgsign off for this repository.';

export interface CommitLimits {
  timeoutMs: number;
  signal?: AbortSignal | undefined;
  sandbox?: Sandbox | undefined;
  /** For the hooks. */
  env?: NodeJS.ProcessEnv | undefined;
}

function signingTimeout(checkTimeoutMs: number): number {
  return Math.min(Math.max(checkTimeoutMs, 5 * STOP_GRACE_MS), SIGNING_TIMEOUT_MS);
}

async function withGrace<T>(stop: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const late = new AbortController();
  const abortSoon = (): void => void setTimeout(() => late.abort(), STOP_GRACE_MS).unref();
  if (stop.aborted) abortSoon();
  stop.addEventListener('abort', abortSoon);
  try {
    return await work(late.signal);
  } finally {
    stop.removeEventListener('abort', abortSoon);
  }
}

/** Commits as the person would: through their hooks and their signing. */
export class Committer {
  private setUp: Promise<{ hooks: HookPlaces; identity: NodeJS.ProcessEnv }> | undefined;
  private configStamp: string | undefined;
  private readonly commonDir: string;

  constructor(
    private readonly root: string,
    private readonly limits: () => CommitLimits,
  ) {
    this.commonDir = findRepository(root)?.commonDir ?? root;
  }

  /** The events of a commit that have a hook, such as `pre-commit`. */
  async hooks(): Promise<string[]> {
    return (await findCommitHooks(this.root, (await this.look()).hooks)).map(({ event }) => event);
  }

  /** Returns what a hook said in refusing, or undefined once the commit is made. */
  async commit(message: string, env: NodeJS.ProcessEnv = {}): Promise<string | undefined> {
    const { hooks: places } = await this.look();
    const hooks = { folder: places.folder, all: await findCommitHooks(this.root, places) };
    const hooked = hooks.all.length > 0;
    const { timeoutMs, signal, sandbox, env: hooksEnv } = this.limits();
    const options = {
      env: {
        ...(await this.look()).identity,
        ...(hooked && { ...hooksEnv, ...(await pushGuard(this.root)) }),
        ...env,
        [LANDING]: '1',
        GIT_REFLOG_ACTION: 'goal-loop',
        LC_MESSAGES: 'C',
      },
      input: message,
      timeoutMs: hooked ? timeoutMs : signingTimeout(timeoutMs),
    };
    const commit = [...NO_UPKEEP, 'commit', '-q', '--allow-empty', '--cleanup=whitespace', '-F', '-'];
    const run = (first: string[], moreEnv: NodeJS.ProcessEnv = {}): Promise<ProcessResult> => {
      const all = { ...options, env: { ...options.env, ...moreEnv } };
      return signal
        ? withGrace(signal, (late) => tryGit(this.root, [...first, ...commit], { ...all, signal: late }))
        : tryGit(this.root, [...first, ...commit], all);
    };
    const repository = sandbox && hooked && findRepository(this.root);
    const result = await (repository
      ? withSandboxedHooks(sandbox, repository, hooks, options.env, run)
      : run(sandbox ? NO_HOOKS : []));
    if (result.exitCode === 0) return undefined;
    if (result.ending === 'aborted') throw new Interrupted();
    const output = plain(result.output).trim();
    const timedOut = result.ending === 'timeout';
    if (timedOut && !hooked) throw cannotSign('it waits for an answer');
    // A hook's refusal is exit 1, whatever the hook printed. Git's own failures are 128.
    if (result.exitCode === 128 && /^fatal: failed to write commit object/m.test(output)) throw cannotSign(output);
    if (!hooked || result.exitCode === 128)
      throw new InfraError(`git commit failed: ${oneLine(clipStart(output, 3000), 500)}`);
    if (!timedOut) return output || '(The hook printed nothing.)';
    await verifySigningWorks(this.root, this.limits());
    return `${output}\n(The hook timed out.)`;
  }

  /** Makes again, with another tree or other parents, a commit that the hooks have passed. No ref moves. */
  async commitTree(message: string, tree: string, parents: string[]): Promise<string> {
    const sign = (await signsCommits(this.root)) ? ['-S'] : [];
    const options = { input: message, env: (await this.look()).identity, timeoutMs: SIGNING_TIMEOUT_MS };
    return git(this.root, ['commit-tree', ...sign, ...parents.flatMap((id) => ['-p', id]), `${tree}^{tree}`], options);
  }

  private look(): Promise<{ hooks: HookPlaces; identity: NodeJS.ProcessEnv }> {
    // An install may set core.hooksPath in the middle of a run, as husky's does.
    const stamp = stampOf(this.commonDir, 'config');
    if (stamp !== this.configStamp) this.setUp = undefined;
    this.configStamp = stamp;
    this.setUp ??= (async () => ({
      hooks: await hookPlacesOf(this.root),
      identity: await identityFor(this.root),
    }))();
    return this.setUp;
  }
}

/** Git refuses to commit for someone who has never told it their name. */
export async function identityFor(root: string): Promise<NodeJS.ProcessEnv> {
  return (await tryGit(root, ['var', 'GIT_COMMITTER_IDENT'])).exitCode === 0 ? {} : AS_THE_LOOP;
}

function cannotSign(cause: string): InfraError {
  return new InfraError(`git cannot sign commits (${oneLine(cause)}). ${SIGNING_FIX}`);
}

async function signsCommits(root: string): Promise<boolean> {
  return (await tryGit(root, ['config', '--bool', 'commit.gpgsign'])).stdout.trim() === 'true';
}

/** Finds out before any agent is paid whether commits can be signed with nobody there. */
export async function verifySigningWorks(root: string, { timeoutMs, signal }: CommitLimits): Promise<void> {
  if (!(await signsCommits(root))) return;
  const probe = await tryGit(root, ['commit-tree', '-S', '-m', 'probe', await git(root, ['mktree'])], {
    env: await identityFor(root),
    timeoutMs: signingTimeout(timeoutMs),
    signal,
  });
  if (probe.ending === 'aborted') throw new Interrupted();
  if (probe.exitCode !== 0) throw cannotSign(probe.ending === 'timeout' ? 'it waits for an answer' : probe.output);
}
