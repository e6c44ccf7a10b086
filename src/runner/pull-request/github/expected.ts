import picomatch from 'picomatch';
import { parseDocument } from 'yaml';
import { fileAt, git, splitNul } from '../../../system/git.ts';
import type { ExpectedChecks } from '../forge.ts';
import type { Gh } from './gh.ts';

const REQUIRED = `query($owner: String!, $name: String!, $ref: String!) {
  repository(owner: $owner, name: $name) { ref(qualifiedName: $ref) {
    refUpdateRule { requiredStatusCheckContexts }
    rules(first: 100) { nodes { parameters { ... on RequiredStatusChecksParameters { requiredStatusChecks { context } } } } }
  } }
}`;

interface Rules {
  refUpdateRule: { requiredStatusCheckContexts: string[] | null } | null;
  rules: { nodes: { parameters: { requiredStatusChecks?: { context: string }[] } | null }[] } | null;
}

type Filters = Record<string, string | string[] | undefined> | null;

/** By branch protection, or by a ruleset. Not every plan or token may read those. */
async function requiredChecks(gh: Gh, base: string): Promise<string[]> {
  const { owner, name } = gh.repository;
  const data = await gh.query<{ repository: { ref: Rules | null } | null }>(
    REQUIRED,
    { owner, name, ref: `refs/heads/${base}` },
    { partly: true },
  );
  const { refUpdateRule, rules } = data.repository?.ref ?? {};
  const byRules = (rules?.nodes ?? []).flatMap(({ parameters }) => parameters?.requiredStatusChecks ?? []);
  return [...(refUpdateRule?.requiredStatusCheckContexts ?? []), ...byRules.map(({ context }) => context)];
}

/** Whether a workflow's `on` is sure to start it for a pull request into this branch. Any filter that is not read here makes that unsure. */
function runsOnEveryRequest(on: unknown, base: string): boolean {
  const events: Record<string, Filters | undefined> =
    typeof on === 'object' && on && !Array.isArray(on)
      ? { ...on }
      : Object.fromEntries([on].flat().map((event) => [event, null]));
  const { push, pull_request: request } = events;
  if (push === null || request === null) return true;
  if (!request) return false;
  const { branches = '**', types = 'synchronize', ...others } = request;
  const patterns = [branches].flat().map(String);
  const fitsBase = !patterns.some((pattern) => pattern.startsWith('!')) && picomatch.isMatch(base, patterns);
  return fitsBase && [types].flat().includes('synchronize') && Object.keys(others).length === 0;
}

export async function expectedChecks(gh: Gh, root: string, commit: string, base: string): Promise<ExpectedChecks> {
  const expected: ExpectedChecks = { required: await requiredChecks(gh, base), areSure: false, mindingDrafts: [] };
  const paths = splitNul(
    await git(root, ['ls-tree', '-z', '--name-only', '--full-tree', commit, '.github/workflows/']),
  );
  for (const path of paths.filter((each) => /\.ya?ml$/.test(each))) {
    const text = `${await fileAt(root, commit, path)}`;
    const document = parseDocument(text);
    const { name = path, on }: { name?: unknown; on?: unknown } =
      (document.errors.length === 0 && document.toJS()) || {};
    expected.areSure ||= runsOnEveryRequest(on, base);
    if (/pull_request\.draft|ready_for_review/.test(text)) expected.mindingDrafts.push(String(name));
  }
  return expected;
}
