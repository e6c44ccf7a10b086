import { InfraError, RETRY, Refusal } from '../../system/errors.ts';
import { resolveCommit, tryGit } from '../../system/git.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { clipStart, oneLine } from '../../system/text.ts';
import { ForgeOutage } from './forge.ts';

/* The remote, through git. No ref of the person's is written, but for the one with which git tracks a pushed branch. */

export interface GitRemote {
  root: string;
  remote: string;
}

const LIMIT_MS = 10 * 60_000;
const NETWORK_FAULT =
  /could not resolve|couldn't connect|failed to connect|connection (reset|refused|closed|timed out)|timed out|hung up|early eof|error: 5\d\d|http 5\d\d/i;

const lastWords = (output: string): string => maskSecrets(oneLine(clipStart(output.trim(), 600), 600));

async function fromRemote({ root, remote }: GitRemote, args: string[], signal?: AbortSignal): Promise<string> {
  const { exitCode, stdout, output } = await tryGit(root, args, { timeoutMs: LIMIT_MS, signal });
  if (exitCode !== 0) throw new ForgeOutage(`git cannot reach the remote ${remote}: ${lastWords(output)}`);
  return stdout;
}

/** The last commit of each of these branches that the remote has. They are fetched. */
export async function headsOf(
  place: GitRemote,
  branches: string[],
  signal?: AbortSignal,
): Promise<Map<string, string>> {
  const listed = await fromRemote(
    place,
    ['ls-remote', '--', place.remote, ...branches.map((branch) => `refs/heads/${branch}`)],
    signal,
  );
  const heads = new Map(
    Array.from(listed.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm), ([, commit = '', branch = '']) => [branch, commit]),
  );
  const quietly = ['--quiet', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head', '--refmap='];
  for (const [branch, commit] of heads) {
    if (await resolveCommit(place.root, commit)) continue;
    await fromRemote(place, ['fetch', ...quietly, '--', place.remote, `refs/heads/${branch}`], signal);
    if (!(await resolveCommit(place.root, commit)))
      throw new ForgeOutage(`${branch} was rewritten while it was fetched.`);
  }
  return heads;
}

function pushArguments({ remote }: GitRemote, commit: string, branch: string): string[] {
  return ['--no-follow-tags', '--recurse-submodules=no', '--', remote, `${commit}:refs/heads/${branch}`];
}

/** Changes nothing. */
export async function verifyMayPush(place: GitRemote, commit: string, branch: string): Promise<void> {
  const args = ['push', '--dry-run', '--no-verify', ...pushArguments(place, commit, branch)];
  const { exitCode, output } = await tryGit(place.root, args, { timeoutMs: LIMIT_MS });
  if (exitCode !== 0)
    throw new Refusal(
      `git cannot push to ${place.remote} without asking: ${lastWords(output)} Load your SSH key, or give git your sign-in.`,
      RETRY,
    );
}

/** One branch, and never by force. The person's pre-push hook runs. `expected` is where the remote's branch was last seen. */
export async function push(
  place: GitRemote,
  commit: string,
  branch: string,
  expected: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  const { exitCode, output } = await tryGit(place.root, ['push', ...pushArguments(place, commit, branch)], {
    timeoutMs: LIMIT_MS,
    signal,
  });
  if (exitCode === 0) return;
  const problem = `The push to ${place.remote} failed: ${lastWords(output)}`;
  const hasMoved = (await headsOf(place, [branch], signal)).get(branch) !== expected;
  const mayPass = hasMoved || (NETWORK_FAULT.test(output) && !output.includes('[remote rejected]'));
  throw mayPass ? new ForgeOutage(problem) : new InfraError(`${problem} Mend that.`, RETRY);
}
