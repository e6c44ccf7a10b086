import { verifyIsPerson } from '../../app/person.ts';
import type { Loop } from '../../loop/loop.ts';
import { branchOf } from '../../loop/loop.ts';
import { Refusal } from '../../system/errors.ts';
import { git, isAncestor, resolveCommit, tryGit } from '../../system/git.ts';
import { count, shellWord } from '../../system/text.ts';
import type { Forge, PullRequest } from './forge.ts';
import { gitHubAt } from './github/github.ts';
import type { GitRemote } from './remote.ts';
import { headsOf, verifyMayPush } from './remote.ts';

/** Where the loop's branch is pushed, and what it is to be merged into. */
export interface Destination extends GitRemote {
  branch: string;
  /** A branch of the remote's, and the person's own copy of it, if they have one. */
  base: string;
  localBase: string | undefined;
  /** Its calls end when the signal does. */
  forge(signal?: AbortSignal): Forge;
}

const configOf = async (root: string, key: string): Promise<string> =>
  (await tryGit(root, ['config', '--get', key])).stdout.trim();

/** The remote's branch that the loop's starting branch follows, or else the one of its name. */
async function baseOf(
  { root, ledger }: Loop,
  baseFlag: string | undefined,
): Promise<Pick<Destination, 'remote' | 'base' | 'localBase'>> {
  const { branch } = ledger.read();
  const name = (branch ? (branch.baseRef ?? branch.from) : baseFlag) ?? 'HEAD';
  const full = (
    await tryGit(root, ['rev-parse', '-q', '--verify', '--symbolic-full-name', '--end-of-options', name])
  ).stdout.trim();
  const remotes = (await git(root, ['remote'])).split('\n').filter(Boolean);
  const own = remotes.find((remote) => full.startsWith(`refs/remotes/${remote}/`));
  if (own) return { remote: own, base: full.slice(`refs/remotes/${own}/`.length), localBase: undefined };
  const localBase = /^refs\/heads\/(.+)/.exec(full)?.[1];
  const followed = localBase && (await configOf(root, `branch.${localBase}.remote`));
  if (followed && remotes.includes(followed)) {
    const base = (await configOf(root, `branch.${localBase}.merge`)).replace(/^refs\/heads\//, '');
    return { remote: followed, base: base || localBase, localBase };
  }
  const remote = remotes.length === 1 ? remotes[0] : remotes.find((each) => each === 'origin');
  if (!remote)
    throw new Refusal('--pr needs a remote, and there is none named origin. Add it: git remote add origin URL');
  if (full === 'HEAD')
    throw new Refusal('--pr needs a branch to merge into, and HEAD is on none. Switch to it, or name it with --base.');
  return { remote, base: localBase ?? name, localBase };
}

/** A push of the loop's branch would publish such commits too, which only the person may decide. `heads` are the remote's. */
export async function whyBaseIsUnpushed(
  { ledger }: Loop,
  { root, remote, base, localBase }: Destination,
  heads: Map<string, string>,
): Promise<string | undefined> {
  const started = ledger.read().branch?.base.slice(0, 12);
  const head = heads.get(base);
  for (const source of [localBase, started]) {
    const commit =
      source && head && (await resolveCommit(root, source === localBase ? `refs/heads/${source}` : source));
    if (!commit) continue;
    // A commit that was rebased since is pushed under another id.
    const range = ['--right-only', '--cherry-pick', `${head}...${commit}`, '--not', ...heads.values()];
    const unpushed = Number(await git(root, ['rev-list', '--count', ...range]));
    const command = `git push ${shellWord(remote)} ${shellWord(source === base ? base : `${source}:${base}`)}`;
    const subject = source === localBase ? source : "The loop's start";
    if (unpushed > 0)
      return `${subject} has ${count(unpushed, 'commit')} that you have not pushed, so goal-loop pushes nothing. Push first: ${command}`;
  }
  return undefined;
}

export function endedRequestError({ number, url, state }: PullRequest): Refusal {
  const fix =
    state === 'merged'
      ? 'For more work, archive this loop with goal-loop finish, and start another.'
      : 'Reopen it, or run without --pr.';
  return new Refusal(`Pull request ${number} is ${state}: ${url} ${fix}`);
}

/** A branch of this name may be left from another loop, whose work must not be taken in. */
async function verifyBranchIsOurs(
  loop: Loop,
  { root, remote, branch }: Destination,
  heads: { branch: string; base: string },
): Promise<void> {
  const shared = (await tryGit(root, ['merge-base', heads.branch, `refs/heads/${branch}`])).stdout.trim();
  const sharesWork = shared && loop.ledger.read().branch && !(await isAncestor(root, shared, heads.base));
  if (sharesWork || (await isAncestor(root, heads.branch, heads.base))) return;
  throw new Refusal(
    `${remote} has a branch ${branch} with other work, and no open pull request for it. Delete that branch, or choose another --project.`,
  );
}

/** Sees, before any agent is paid, that the work can be delivered. `baseFlag` is what `--base` named. */
export async function findDestination(loop: Loop, baseFlag: string | undefined): Promise<Destination> {
  if (!loop.repository) throw new Refusal('--pr needs a git repository with a remote. Run without it.');
  verifyIsPerson(loop, 'Pushing the work');
  const { root } = loop;
  const { remote, base, localBase } = await baseOf(loop, baseFlag);
  const branch = branchOf(loop);
  const urls = [await configOf(root, `remote.${remote}.url`), await git(root, ['remote', 'get-url', '--', remote])];
  const destination = { root, remote, base, localBase, branch, forge: await gitHubAt(root, remote, urls) };
  const forge = destination.forge();
  await forge.verifyAccess();
  const heads = await headsOf(destination, [base, branch]);
  const [baseHead, ownHead] = [heads.get(base), heads.get(branch)];
  if (!baseHead)
    throw new Refusal(
      `${remote} has no branch ${base} to merge into. Push it: git push -u ${shellWord(remote)} ${shellWord(base)}`,
    );
  const unpushed = await whyBaseIsUnpushed(loop, destination, heads);
  if (unpushed) throw new Refusal(unpushed);
  await verifyMayPush(destination, ownHead ?? baseHead, branch);
  // Not every kind of token can read checks.
  await forge.checksOn(baseHead);
  const request = await forge.find(branch, loop.ledger.read().pullRequest?.number);
  if (request && request.state !== 'open') throw endedRequestError(request);
  if (ownHead && !request) await verifyBranchIsOurs(loop, destination, { branch: ownHead, base: baseHead });
  return destination;
}

export function destinationWords({ branch, remote, base, forge }: Destination): string {
  return `Once the goal is met here, ${branch} is pushed to ${remote}, with a pull request into ${base} of ${forge().name}. It is never merged for you.`;
}
