import { execFileSync, spawnSync } from 'node:child_process';
import { createServer } from 'node:http';
import { schema as published } from '@octokit/graphql-schema';
import { buildClientSchema, graphql, type IntrospectionQuery } from 'graphql';
import { onTestFinished } from 'vitest';

/* A stand-in for GitHub, on a Unix socket. It runs each query against GitHub's published schema, so a wrong one fails. */

const schema = buildClientSchema(published.json as IntrospectionQuery);

export const TOKEN = 'a-token-for-the-stand-in';
const PERMISSIONS = { owner: 'admin', writer: 'write', reader: 'read' };
const RUNNING = /^(QUEUED|IN_PROGRESS)$/;

/** A connection, with GitHub's limit on a page. */
const paged =
  (items) =>
  ({ first, after }) => {
    if (!(first >= 1 && first <= 100)) throw new Error('A page has from 1 to 100 nodes.');
    const start = Number(after ?? 0);
    return {
      nodes: items.slice(start, start + first),
      pageInfo: { hasNextPage: start + first < items.length, endCursor: `${start + first}` },
    };
  };

/** A check is `{name, result}`. With `isStatus` it is another service's, and otherwise a job of the workflow CI, in its run `run`. */
function contextOf({ name, result, isStatus, run = 1, id, summary }) {
  if (isStatus)
    return {
      __typename: 'StatusContext',
      id: `S${id}`,
      context: name,
      state: result,
      targetUrl: 'https://ci.example/1',
      description: summary,
    };
  const workflowRun = {
    databaseId: run,
    event: 'pull_request',
    url: 'https://github.com/run',
    workflow: { databaseId: 1, name: 'CI' },
  };
  const outcome = RUNNING.test(result) ? { status: result } : { status: 'COMPLETED', conclusion: result };
  return {
    __typename: 'CheckRun',
    databaseId: id,
    name,
    ...outcome,
    checkSuite: { status: 'COMPLETED', conclusion: 'SUCCESS', workflowRun },
  };
}

export async function fakeGitHub(bare, socket) {
  const git = (...args) => execFileSync('git', ['-C', bare, ...args], { encoding: 'utf8', stdio: 'pipe' }).trim();
  const logs = new Map();
  const hub = {
    git,
    permission: 'WRITE',
    required: [],
    requests: [],
    threads: [],
    mutations: [],
    /** The checks of a commit. `has` tells whether it has a file. */
    checks: (_commit: { isBase: boolean; has(path): boolean; request }) => [],
    /** Sees each request, before it takes effect and after. It may answer `'drop'`, or `{status, headers, body}`. */
    fault: (_text: string, _when: 'before' | 'after') => undefined,
    /** Each comment is `[login, text]`. */
    addThread(path, line, comments, more = {}) {
      hub.threads.push({ id: `T${hub.threads.length}`, path, line, comments, isResolved: false, ...more });
      return hub.threads.at(-1);
    },
  };

  const threadNode = (thread) => ({
    ...{ __typename: 'PullRequestReviewThread', ...thread, originalLine: thread.line, diffSide: 'RIGHT' },
    comments: paged(
      thread.comments.map(([login, body], index) => ({
        ...{ id: `${thread.id}C${index}`, body, state: 'SUBMITTED', viewerDidAuthor: login === 'owner' },
        author: { __typename: login.endsWith('[bot]') ? 'Bot' : 'User', login: login.replace('[bot]', '') },
        diffHunk: `@@ -0,0 +1 @@\n+the line of ${thread.path}`,
        originalCommit: () => ({ oid: git('rev-parse', 'goal-loop/x') }),
      })),
    ),
  });
  const requestNode = (request) => ({
    ...{ __typename: 'PullRequest', ...request, reviewThreads: paged(hub.threads.map(threadNode)) },
    headRefOid: () => git('rev-parse', request.isCrossRepository ? 'main' : request.headRefName),
    mergeable: () =>
      spawnSync('git', ['-C', bare, 'merge-tree', '--write-tree', 'main', request.headRefName]).status === 1
        ? 'CONFLICTING'
        : 'MERGEABLE',
  });
  function rollupOf(oid) {
    const has = (path) => git('ls-tree', oid, '--', path) !== '';
    const checks = hub.checks({ isBase: oid === git('rev-parse', 'main'), has, request: hub.requests.at(-1) });
    const numbered = checks.map((check, index) => ({
      ...check,
      id: (Number.parseInt(oid.slice(0, 4), 16) * 10 + (check.run ?? 1)) * 1000 + index,
    }));
    for (const { id, log } of numbered) if (log) logs.set(id, log);
    return checks.length > 0 ? { contexts: paged(numbered.map(contextOf)) } : null;
  }
  const change = (name, fields) => ({
    [name]({ input }) {
      hub.mutations.push(name);
      Object.assign(
        hub.requests.find(({ id }) => id === input.pullRequestId),
        fields(input),
      );
      return {};
    },
  });
  const rootValue = {
    repository: ({ owner, name }) =>
      `${owner}/${name}` !== 'acme/app'
        ? null
        : {
            ...{ id: 'R', isArchived: false, viewerPermission: hub.permission },
            pullRequests: (page) =>
              paged(hub.requests.filter(({ headRefName }) => headRefName === page.headRefName).map(requestNode))(page),
            // An app that does nothing has a suite that stays queued.
            object: ({ oid }) => ({
              __typename: 'Commit',
              checkSuites: paged([{ status: 'QUEUED' }]),
              statusCheckRollup: () => rollupOf(oid),
            }),
            ref: { refUpdateRule: { requiredStatusCheckContexts: hub.required }, rules: paged([]) },
          },
    node: ({ id }) => [...hub.requests.map(requestNode), ...hub.threads.map(threadNode)].find((node) => node.id === id),
    // GitHub would refuse a second one. This does not, so that a test can see it.
    createPullRequest({ input: { draft, ...input } }) {
      const number = hub.requests.length + 1;
      git('rev-parse', '--verify', input.headRefName);
      hub.mutations.push('createPullRequest');
      hub.requests.push({
        ...input,
        id: `P${number}`,
        number,
        url: `https://github.com/acme/app/pull/${number}`,
        state: 'OPEN',
        isDraft: draft,
        isCrossRepository: false,
      });
      return { pullRequest: requestNode(hub.requests.at(-1)) };
    },
    ...change('updatePullRequest', ({ body }) => ({ body })),
    ...change('markPullRequestReadyForReview', () => ({ isDraft: false })),
    ...change('convertPullRequestToDraft', () => ({ isDraft: true })),
    addPullRequestReviewThreadReply({ input }) {
      hub.threads.find(({ id }) => id === input.pullRequestReviewThreadId).comments.push(['owner', input.body]);
      return {};
    },
  };

  async function answer({ url, headers }, text) {
    // As on GitHub, a log comes from another host, to which no token is sent.
    const [, log] = /^\/log\/(\d+)$/.exec(url) ?? [];
    if (log) return { status: 200, headers: { 'content-type': 'text/plain' }, body: logs.get(Number(log)) };
    if (!headers.authorization?.endsWith(TOKEN)) return { status: 401, body: { message: 'Bad credentials' } };
    if (url === '/graphql') {
      const { query, variables } = JSON.parse(text);
      return { status: 200, body: await graphql({ schema, source: query, rootValue, variableValues: variables }) };
    }
    const [, job] = /^\/repos\/acme\/app\/actions\/jobs\/(\d+)\/logs$/.exec(url) ?? [];
    if (logs.has(Number(job)))
      return { status: 302, headers: { location: `https://logs.example/log/${job}` }, body: '' };
    const [, login] = /^\/repos\/acme\/app\/collaborators\/(.+)\/permission$/.exec(url) ?? [];
    return PERMISSIONS[login]
      ? { status: 200, body: { permission: PERMISSIONS[login] } }
      : { status: 404, body: { message: 'Not Found' } };
  }

  const server = createServer(async (request, response) => {
    const text = (await request.setEncoding('utf8').toArray()).join('');
    const refusal = hub.fault(`${request.url} ${text}`, 'before');
    const given = refusal ?? (await answer(request, text));
    const reply = (refusal ? undefined : hub.fault(`${request.url} ${text}`, 'after')) ?? given;
    if (reply === 'drop') request.socket.destroy();
    else
      response
        .writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers })
        .end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body));
  });
  await new Promise<void>((listening) => server.listen(socket, listening));
  onTestFinished(() => void server.close().closeAllConnections());
  return hub;
}
