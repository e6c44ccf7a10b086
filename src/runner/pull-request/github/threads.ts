import { InfraError } from '../../../system/errors.ts';
import { oneLine, parseJson } from '../../../system/text.ts';
import type { Thread, ThreadComment } from '../forge.ts';
import { type Gh, PAGE_INFO, type Page } from './gh.ts';

interface CommentNode {
  id: string;
  body: string;
  state: string;
  viewerDidAuthor: boolean;
  author: { __typename: string; login: string } | null;
}

interface ThreadNode {
  id: string;
  isResolved: boolean;
  path: string;
  originalLine: number | null;
  diffSide: string;
  first: { nodes: { diffHunk: string; originalCommit: { oid: string } | null }[] };
  comments: Page<CommentNode>;
}

const COMMENTS = `${PAGE_INFO} nodes { id body state viewerDidAuthor author { __typename login } }`;

const THREADS = `query($request: ID!, $after: String) { node(id: $request) { ... on PullRequest {
  reviewThreads(first: 100, after: $after) { ${PAGE_INFO} nodes {
    id isResolved path originalLine diffSide
    first: comments(first: 1) { nodes { diffHunk originalCommit { oid } } }
    comments(first: 100) { ${COMMENTS} }
  } }
} } }`;

const MORE_COMMENTS = `query($thread: ID!, $after: String) { node(id: $thread) { ... on PullRequestReviewThread {
  comments(first: 100, after: $after) { ${COMMENTS} }
} } }`;

/** A comment's `authorAssociation` would not do: a member of the organisation may only be able to read. */
async function askWhetherMayWrite(gh: Gh, login: string): Promise<boolean> {
  const { status, body } = await gh.get(`collaborators/${encodeURIComponent(login)}/permission`);
  if (status !== 200 && status !== 404)
    throw new InfraError(
      `GitHub does not say whether ${oneLine(login)} may write to the repository: ${oneLine(body, 300)}`,
    );
  return /^(admin|write)$/.test(parseJson<{ permission?: string }>(body)?.permission ?? '');
}

/** `writers` remembers who may write, by login. */
export async function threadsOf(gh: Gh, request: string, writers: Map<string, boolean>): Promise<Thread[]> {
  const threads: Thread[] = [];
  const nodes = await gh.all(
    THREADS,
    { request },
    (data: { node: { reviewThreads: Page<ThreadNode> } }) => data.node.reviewThreads,
  );
  for (const { id, path, originalLine, diffSide, first, comments: page } of nodes.filter(
    ({ isResolved }) => !isResolved,
  )) {
    const { hasNextPage, endCursor } = page.pageInfo;
    const more = hasNextPage
      ? await gh.all(MORE_COMMENTS, { thread: id }, (data: { node: ThreadNode }) => data.node.comments, endCursor)
      : [];
    const comments: ThreadComment[] = [];
    for (const { id, body, state, viewerDidAuthor, author } of [...page.nodes.flatMap((node) => node ?? []), ...more]) {
      // A bot may have the login of a user.
      const login = author?.__typename === 'User' ? author.login : '';
      if (login && !writers.has(login)) writers.set(login, await askWhetherMayWrite(gh, login));
      comments.push({
        id,
        author: login,
        text: body,
        isOwn: viewerDidAuthor,
        isTrusted: state === 'SUBMITTED' && writers.get(login) === true,
      });
    }
    const { diffHunk = '', originalCommit } = first.nodes[0] ?? {};
    const line = (diffSide === 'RIGHT' && originalCommit && originalLine) || undefined;
    threads.push({ id, path, line, commit: originalCommit?.oid, code: diffHunk, comments });
  }
  return threads;
}
