import { Refusal } from '../../../system/errors.ts';
import { runProcess } from '../../../system/process.ts';
import type { Forge, PullRequest } from '../forge.ts';
import { checksOn, logOf } from './checks.ts';
import { expectedChecks } from './expected.ts';
import { Gh, type GitHubRepository, PAGE_INFO, type Page } from './gh.ts';
import { threadsOf } from './threads.ts';

interface RequestNode {
  id: string;
  number: number;
  url: string;
  state: 'OPEN' | 'MERGED' | 'CLOSED';
  isDraft: boolean;
  body: string;
  baseRefName: string;
  headRefOid: string;
  mergeable: 'MERGEABLE' | 'CONFLICTING' | 'UNKNOWN';
  isCrossRepository: boolean;
}

interface RepositoryNode {
  id: string;
  isArchived: boolean;
  /** Null for an app's token. */
  viewerPermission: string | null;
}

const REQUEST = 'id number url state isDraft body baseRefName headRefOid mergeable isCrossRepository';
const REPOSITORY =
  'query($owner: String!, $name: String!) { repository(owner: $owner, name: $name) { id isArchived viewerPermission } }';
const REQUESTS = `query($owner: String!, $name: String!, $branch: String!, $after: String) { repository(owner: $owner, name: $name) {
  pullRequests(headRefName: $branch, first: 100, after: $after) { ${PAGE_INFO} nodes { ${REQUEST} } }
} }`;

const REMOTE_URL =
  /^(?:(?:https?|ssh|git):\/\/(?:[^@/]*@)?([^/:]+)(?::\d+)?\/|(?:[^@/]*@)?([^/:]+):\/?)([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/;

function requestOf({
  id,
  number,
  url,
  state,
  isDraft,
  body,
  baseRefName,
  headRefOid,
  mergeable,
}: RequestNode): PullRequest {
  return {
    ...{ id, number, url, isDraft, description: body, base: baseRefName, head: headRefOid },
    state: state.toLowerCase() as PullRequest['state'],
    conflicts: mergeable === 'UNKNOWN' ? undefined : mergeable === 'CONFLICTING',
  };
}

/** A host may be a name in the person's SSH settings. */
async function repositoryIn(url: string): Promise<GitHubRepository | undefined> {
  const [, urlHost, shortHost, owner = '', name = ''] = REMOTE_URL.exec(url) ?? [];
  let host = urlHost ?? shortHost;
  if (host && !/^https?:/.test(url))
    host = /^hostname (.+)$/m.exec((await runProcess('ssh', ['-G', '--', host])).stdout)?.[1] ?? host;
  return host?.includes('.') ? { host: host.replace(/^(ssh|www)\.(?=github\.com$)/, ''), owner, name } : undefined;
}

function forgeOf(gh: Gh, root: string): Forge {
  const { owner, name } = gh.repository;
  const writers = new Map<string, boolean>();
  const readRepository = async (): Promise<RepositoryNode | null> =>
    (await gh.query<{ repository: RepositoryNode | null }>(REPOSITORY, { owner, name }, { partly: true })).repository;
  /** Each of GitHub's mutations takes one input, whose type is named after it. */
  async function mutate<Result = void>(mutation: string, input: object, fields = 'clientMutationId'): Promise<Result> {
    const type = `${mutation.replace(/^./, (letter) => letter.toUpperCase())}Input`;
    return (
      await gh.query<{ result: Result }>(
        `mutation($input: ${type}!) { result: ${mutation}(input: $input) { ${fields} } }`,
        { input },
      )
    ).result;
  }
  return {
    name: `${owner}/${name}`,
    async verifyAccess() {
      const repository = await readRepository();
      if (!repository)
        throw new Refusal(
          `GitHub has no repository ${owner}/${name} that gh's account can see. Check the remote, and gh auth status.`,
        );
      if (repository.isArchived || !/^(ADMIN|MAINTAIN|WRITE)$/.test(repository.viewerPermission ?? 'WRITE'))
        throw new Refusal(
          `gh's account may not push to ${owner}/${name}. Ask for write access, or sign in with an account that has it.`,
        );
    },
    async find(branch, known) {
      const all = await gh.all(
        REQUESTS,
        { owner, name, branch },
        (data: { repository: { pullRequests: Page<RequestNode> } }) => data.repository.pullRequests,
      );
      // Anyone's fork may have a branch of this name.
      const own = all.filter(({ isCrossRepository }) => !isCrossRepository);
      const found = own.find(({ state }) => state === 'OPEN') ?? own.find(({ number }) => number === known);
      return found && requestOf(found);
    },
    async openDraft({ branch, base, title, description }) {
      const input = {
        repositoryId: (await readRepository())?.id,
        headRefName: branch,
        baseRefName: base,
        title,
        body: description,
        draft: true,
      };
      return requestOf(
        (await mutate<{ pullRequest: RequestNode }>('createPullRequest', input, `pullRequest { ${REQUEST} }`))
          .pullRequest,
      );
    },
    describe: ({ id }, body) => mutate('updatePullRequest', { pullRequestId: id, body }),
    setDraft: ({ id }, isDraft) =>
      mutate(isDraft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview', { pullRequestId: id }),
    checksOn: (commit) => checksOn(gh, commit),
    expectedChecks: (commit, base) => expectedChecks(gh, root, commit, base),
    logOf: (check) => logOf(gh, check),
    threadsOf: ({ id }) => threadsOf(gh, id, writers),
    reply: ({ id }, body) => mutate('addPullRequestReviewThreadReply', { pullRequestReviewThreadId: id, body }),
  };
}

/** `urls` are the remote's, as it is written and as git rewrites it. gh's own `GH_REPO` serves where neither names a repository. */
export async function gitHubAt(root: string, remote: string, urls: string[]): Promise<(signal?: AbortSignal) => Forge> {
  const { GH_REPO = '', GH_HOST = 'github.com' } = process.env;
  for (const url of [...urls, `https://${GH_REPO.split('/').length > 2 ? '' : `${GH_HOST}/`}${GH_REPO}`]) {
    const repository = await repositoryIn(url);
    if (repository) return (signal) => forgeOf(new Gh(repository, signal), root);
  }
  throw new Refusal(
    `The remote ${remote} is no repository on GitHub, which is all that --pr knows. Point it at one with git remote set-url, or run without --pr.`,
  );
}
