import type { LoopState } from '../../state/state.ts';
import type { PullRequestRecord } from '../../state/subjects/pull-request.ts';

export interface PullRequestView {
  number: number;
  url: string;
  draft: boolean;
  /** The last commit that was pushed. `checks` and `message` are about that one. */
  commit: string;
  checks: PullRequestRecord['checks'];
  message: string;
}

/** A criterion of the Definition of Done, as of its last run. */
export interface CriterionStatus {
  command: string;
  /** False where `checked` is. */
  passed: boolean;
  checked: boolean;
  ran_no_test?: true;
  /** It stands for the pull request's checks, and is no command. */
  remote?: true;
  pending?: true;
}

export function pullRequestView({ pullRequest }: LoopState): PullRequestView | null {
  if (!pullRequest) return null;
  const { number, url, isDraft, commit, checks, words } = pullRequest;
  return { number, url, draft: isDraft, commit, checks, message: words };
}

/** One more criterion, where the last run had `--pr`. It is pending until the branch's last commit is pushed and checked. */
export function pullRequestCriterion(
  { wantsPullRequest, pullRequest }: LoopState,
  tip: string | undefined,
): CriterionStatus[] {
  if (!wantsPullRequest) return [];
  const checks = pullRequest && pullRequest.commit === tip ? pullRequest.checks : 'pending';
  const criterion = {
    command: "the pull request's checks",
    passed: checks === 'passed' || checks === 'none',
    remote: true,
  } as const;
  return [checks === 'pending' ? { ...criterion, checked: false, pending: true } : { ...criterion, checked: true }];
}
