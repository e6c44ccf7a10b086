import { InfraError, Refusal } from '../../../system/errors.ts';
import { runProcess } from '../../../system/process.ts';
import { oneLine, parseJson } from '../../../system/text.ts';
import { ForgeOutage } from '../forge.ts';

/* GitHub's API, through the person's own gh. `gh api` is the one command that is alike in old releases and new ones. */

export interface GitHubRepository {
  host: string;
  owner: string;
  name: string;
}

interface Reply {
  status: number;
  body: string;
}

export interface Page<Node> {
  nodes: (Node | null)[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export const PAGE_INFO = 'pageInfo { hasNextPage endCursor }';

const LIMIT_MS = 2 * 60_000;
const UNSAID_RATE_LIMIT_MS = 60_000;
const NOT_SIGNED_IN = 4;
/** The person's settings for a terminal must not reach what is read here. */
const PLAIN = {
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  NO_COLOR: '1',
  GH_FORCE_TTY: undefined,
  CLICOLOR_FORCE: undefined,
  GH_DEBUG: undefined,
  DEBUG: undefined,
};

function endOfRateLimit(headers: string): number {
  const header = (name: string): number => Number(new RegExp(`^${name}: (\\d+)`, 'im').exec(headers)?.[1]);
  if (header('retry-after') >= 0) return Date.now() + header('retry-after') * 1000;
  return header('x-ratelimit-remaining') === 0 && header('x-ratelimit-reset')
    ? header('x-ratelimit-reset') * 1000
    : Date.now() + UNSAID_RATE_LIMIT_MS;
}

export class Gh {
  constructor(
    readonly repository: GitHubRepository,
    private readonly signal: AbortSignal | undefined,
  ) {}

  /** A route under the repository's own. */
  get(route: string): Promise<Reply> {
    const { owner, name } = this.repository;
    return this.call([`repos/${owner}/${name}/${route}`]);
  }

  /** Values travel as variables, so no text is ever a part of a query. With `partly`, a field that may not be read is null. */
  async query<Data>(query: string, variables: object, { partly = false } = {}): Promise<Data> {
    const { status, body } = await this.call(['graphql', '--input', '-'], JSON.stringify({ query, variables }));
    const answer = parseJson<{ data?: Data; errors?: { type?: string; message: string }[]; message?: string }>(body);
    if (!answer) throw new ForgeOutage(`GitHub's answer cannot be read (HTTP ${status}).`);
    const { data, errors = [], message } = answer;
    if (data && (errors.length === 0 || partly)) return data;
    const words = oneLine(errors[0]?.message ?? message ?? `HTTP ${status}`, 400).replace(/\.$/, '');
    if (/something went wrong|timed? ?out|too quickly|already exists/i.test(words))
      throw new ForgeOutage(`GitHub says: ${words}.`);
    const fix = /not accessible/i.test(words)
      ? " A fine-grained token cannot read checks: use gh auth login, a classic token or an app's."
      : '';
    throw new InfraError(`GitHub says: ${words}.${fix}`);
  }

  /** Every node of a connection. The query takes `$after`. */
  async all<Data, Node>(
    query: string,
    variables: object,
    pageIn: (data: Data) => Page<Node> | null | undefined,
    after: string | null = null,
  ): Promise<Node[]> {
    const page = pageIn(await this.query<Data>(query, { ...variables, after }));
    const rest = page?.pageInfo.hasNextPage ? await this.all(query, variables, pageIn, page.pageInfo.endCursor) : [];
    return [...(page?.nodes ?? []).flatMap((node) => node ?? []), ...rest];
  }

  private async call(args: string[], input?: string): Promise<Reply> {
    const { host } = this.repository;
    const options = { input, env: PLAIN, timeoutMs: LIMIT_MS, signal: this.signal, keepBytes: 256 << 20 };
    const { exitCode, ending, stdout, stderr } = await runProcess(
      'gh',
      ['api', '--hostname', host, '--include', ...args],
      options,
    );
    if (ending === 'not-started')
      throw new Refusal('--pr needs gh, the GitHub CLI, which is not installed. Get it from https://cli.github.com.');
    const [head = '', code] = /^HTTP\/\S+ (\d+)[\s\S]*?\r?\n\r?\n/.exec(stdout) ?? [];
    const [status, body] = [Number(code), stdout.slice(head.length)];
    if (exitCode === NOT_SIGNED_IN || status === 401)
      throw new Refusal(
        `gh is not signed in to ${host}, or its token is no longer good. Sign in: gh auth login --hostname ${host}`,
      );
    // Newer releases print a log with colours only when told to, and older ones do not know that flag.
    if (stderr.includes('pass --allow-escape-sequences'))
      return this.call([...args, '--allow-escape-sequences'], input);
    if (exitCode !== 0 && (status === 429 || /rate limit/i.test(stderr)))
      throw new ForgeOutage("GitHub's rate limit is reached.", endOfRateLimit(head));
    if (!status || status >= 500 || ending !== 'exited')
      throw new ForgeOutage(`GitHub does not answer: ${oneLine(stderr || ending, 300)}.`);
    return { status, body };
  }
}
