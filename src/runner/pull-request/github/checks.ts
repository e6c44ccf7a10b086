import { plain } from '../../../system/text.ts';
import type { RemoteCheck } from '../forge.ts';
import { type Gh, PAGE_INFO, type Page } from './gh.ts';

interface Suite {
  status: string;
  conclusion: string | null;
  workflowRun: {
    databaseId: number;
    event: string;
    url: string;
    workflow: { databaseId: number; name: string };
  } | null;
}

type Context =
  | {
      __typename: 'CheckRun';
      databaseId: number;
      name: string;
      status: string;
      conclusion: string | null;
      detailsUrl: string | null;
      title: string | null;
      summary: string | null;
      checkSuite: Suite;
    }
  | {
      __typename: 'StatusContext';
      id: string;
      context: string;
      state: string;
      targetUrl: string | null;
      description: string | null;
    };

interface OnCommit<Fields> {
  repository: { object: Fields | null };
}

const SUITE = 'status conclusion workflowRun { databaseId event url workflow { databaseId name } }';

const onCommit = (
  fields: string,
): string => `query($owner: String!, $name: String!, $commit: GitObjectID!, $after: String) {
  repository(owner: $owner, name: $name) { object(oid: $commit) { ... on Commit { ${fields} } } }
}`;

const CONTEXTS = onCommit(`statusCheckRollup { contexts(first: 100, after: $after) { ${PAGE_INFO} nodes {
  __typename
  ... on CheckRun { databaseId name status conclusion detailsUrl title summary checkSuite { ${SUITE} } }
  ... on StatusContext { id context state targetUrl description }
} } }`);

const SUITES = onCommit(`checkSuites(first: 100, after: $after) { ${PAGE_INFO} nodes { ${SUITE} } }`);

/** Anything else has not ended. */
const STATES: Record<string, RemoteCheck['state']> = {
  SUCCESS: 'passed',
  NEUTRAL: 'passed',
  FAILURE: 'failed',
  ERROR: 'failed',
  TIMED_OUT: 'failed',
  STARTUP_FAILURE: 'failed',
  CANCELLED: 'cancelled',
  STALE: 'cancelled',
  ACTION_REQUIRED: 'cancelled',
  SKIPPED: 'skipped',
};

const stateOf = ({ status, conclusion }: Pick<Suite, 'status' | 'conclusion'>): RemoteCheck['state'] =>
  (status === 'COMPLETED' && STATES[conclusion ?? '']) || 'running';

/** Only a job of GitHub Actions has a log. */
const JOB = 'job ';

function checkOf(context: Context): RemoteCheck {
  if (context.__typename === 'StatusContext') {
    const { id, context: name, state, targetUrl, description } = context;
    return {
      id,
      name,
      group: '',
      state: STATES[state] ?? 'running',
      url: targetUrl ?? undefined,
      summary: description ?? '',
    };
  }
  const {
    databaseId,
    name,
    detailsUrl,
    title,
    summary,
    checkSuite: { workflowRun },
  } = context;
  return {
    ...{
      id: `${workflowRun ? JOB : ''}${databaseId}`,
      name,
      group: workflowRun?.workflow.name ?? '',
      state: stateOf(context),
    },
    ...{ url: detailsUrl ?? undefined, summary: [title, summary].filter(Boolean).join('\n') },
  };
}

const suiteOf = (context: Context): Suite | undefined =>
  context.__typename === 'CheckRun' ? context.checkSuite : undefined;

/** Stands for a workflow and its event. One may run again for the same event, as when a draft is marked ready. */
const triggerOf = (suite: Suite | undefined): string =>
  `${suite?.workflowRun?.workflow.databaseId} ${suite?.workflowRun?.event}`;

function lastRuns(suites: Suite[]): Map<string, Suite> {
  const numberOf = ({ workflowRun }: Suite): number => workflowRun?.databaseId ?? 0;
  const inOrder = suites.filter(numberOf).sort((a, b) => numberOf(a) - numberOf(b));
  return new Map(inOrder.map((suite) => [triggerOf(suite), suite]));
}

/** A job that was skipped or cancelled counts only in its workflow's last run, and to skip one does not mend its failure. */
function lastResults(contexts: Context[], runs: Map<string, Suite>): RemoteCheck[] {
  const numberOf = (context: Context): number => (context.__typename === 'CheckRun' ? context.databaseId : 0);
  const last = new Map<string, RemoteCheck>();
  for (const context of contexts.toSorted((a, b) => numberOf(a) - numberOf(b))) {
    const [check, suite] = [checkOf(context), suiteOf(context)];
    const key = `${triggerOf(suite)} ${check.name}`;
    const isOfLastRun = runs.get(triggerOf(suite))?.workflowRun?.databaseId === suite?.workflowRun?.databaseId;
    const saysNothing = check.state === 'skipped' || check.state === 'cancelled';
    if (!saysNothing || (isOfLastRun && last.get(key)?.state !== 'failed')) last.set(key, check);
  }
  return [...last.values()];
}

/** A workflow's run stands for the jobs that it has yet to start, or never could. The suites of other apps stay queued for ever where those do nothing. */
function checksForRuns(runs: Suite[], jobs: RemoteCheck[]): RemoteCheck[] {
  return runs.flatMap((suite) => {
    const { databaseId, url, workflow: { name = '' } = {} } = suite.workflowRun ?? {};
    const state = stateOf(suite);
    const own = jobs.filter(({ group }) => group === name);
    const isToldByJobs = own.length > 0 && (state !== 'running' || own.some((job) => job.state === 'running'));
    return isToldByJobs
      ? []
      : { id: `run ${databaseId}`, name, group: name, state, url, summary: suite.conclusion ?? '' };
  });
}

export async function checksOn(gh: Gh, commit: string): Promise<RemoteCheck[]> {
  const variables = { owner: gh.repository.owner, name: gh.repository.name, commit };
  const suites = await gh.all(
    SUITES,
    variables,
    (data: OnCommit<{ checkSuites: Page<Suite> | null }>) => data.repository.object?.checkSuites,
  );
  const contexts = await gh.all(
    CONTEXTS,
    variables,
    (data: OnCommit<{ statusCheckRollup: { contexts: Page<Context> } | null }>) =>
      data.repository.object?.statusCheckRollup?.contexts,
  );
  const runs = lastRuns([...suites, ...contexts.flatMap((context) => suiteOf(context) ?? [])]);
  const results = lastResults(contexts, runs);
  return [...results, ...checksForRuns([...runs.values()], results)];
}

/** From the start of the step that failed to its last error, without the time on each line. A job has its log before its run ends. */
export async function logOf(gh: Gh, { id }: RemoteCheck): Promise<string | undefined> {
  const reply = id.startsWith(JOB) ? await gh.get(`actions/jobs/${id.slice(JOB.length)}/logs`) : undefined;
  if (reply?.status !== 200) return undefined;
  const lines = plain(reply.body)
    .split('\n')
    .map((line) => line.replace(/^\W?\d{4}-\d\d-\d\dT\S+Z ?/, ''));
  const isError = (line: string): boolean => line.startsWith('##[error]');
  const [firstError, lastError] = [lines.findIndex(isError), lines.findLastIndex(isError)];
  const start = lines.findLastIndex((line, index) => index < firstError && line.startsWith('##[group]Run '));
  const step = lastError < 0 ? lines : lines.slice(Math.max(0, start), lastError + 1);
  return step.map((line) => line.replace(/^##\[(end)?group\]/, '')).join('\n');
}
