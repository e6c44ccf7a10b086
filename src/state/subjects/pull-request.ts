/** The loop's pull request, as it was last seen. */
export interface PullRequestRecord {
  number: number;
  url: string;
  isDraft: boolean;
  /** The commit that the loop last pushed, and when. */
  commit: string;
  pushedAt: number;
  /** The last commit of the branch that it is to be merged into. */
  base: string;
  /** When the loop marked it ready. */
  readyAt?: number | undefined;
  /** On `commit`. */
  checks: 'pending' | 'passed' | 'failed' | 'none';
  words: string;
  /** The checks that have run on some commit of it, and the runs that were skipped while it was a draft. */
  knownChecks: string[];
  skippedInDraft: string[];
}

export interface PullRequestState {
  /** The last run had `--pr`, so the pull request's checks are a criterion. */
  wantsPullRequest?: boolean | undefined;
  pullRequest?: PullRequestRecord | undefined;
}
