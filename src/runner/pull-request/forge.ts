import { InfraError } from '../../system/errors.ts';

/* All that goal-loop needs of a service that hosts pull requests. github/ is the one that there is. */

export interface PullRequest {
  id: string;
  number: number;
  url: string;
  state: 'open' | 'merged' | 'closed';
  isDraft: boolean;
  description: string;
  /** The branch that it is to be merged into. */
  base: string;
  /** Its last commit. */
  head: string;
  /** With its base. Undefined until the forge has worked that out. */
  conflicts: boolean | undefined;
}

/** The last run of one check on one commit. */
export interface RemoteCheck {
  /** Stands for this run. */
  id: string;
  name: string;
  /** The pipeline that it is a part of, if any. With the name, it tells the same check on another commit. */
  group: string;
  state: 'passed' | 'failed' | 'running' | 'cancelled' | 'skipped';
  url: string | undefined;
  /** Its own few words on the result. */
  summary: string;
}

/** What the repository's settings and files say of the checks to come. */
export interface ExpectedChecks {
  /** The names of those that a merge needs. */
  required: string[];
  /** Some check is sure to run on a pull request. */
  areSure: boolean;
  /** The groups that act on whether it is a draft. */
  mindingDrafts: string[];
}

export interface ThreadComment {
  id: string;
  author: string;
  text: string;
  /** Its author may write to the repository, and has published it. */
  isTrusted: boolean;
  /** It is by the account that goal-loop uses. */
  isOwn: boolean;
}

/** An unresolved discussion of some lines. */
export interface Thread {
  id: string;
  path: string;
  /** In the file as `commit` has it. Absent for the whole file, and for a line that was taken out. */
  line: number | undefined;
  commit: string | undefined;
  /** The part of the diff that it began on. */
  code: string;
  comments: ThreadComment[];
}

/** Any method may throw `ForgeOutage`. One that writes may have taken effect even so. */
export interface Forge {
  /** The repository, in words. */
  name: string;
  /** Refuses, with the fix, unless the person is signed in and may push. */
  verifyAccess(): Promise<void>;
  /** The open one for a branch of this repository, or else the one with the known number. */
  find(branch: string, known: number | undefined): Promise<PullRequest | undefined>;
  openDraft(fields: { branch: string; base: string; title: string; description: string }): Promise<PullRequest>;
  describe(request: PullRequest, description: string): Promise<void>;
  setDraft(request: PullRequest, isDraft: boolean): Promise<void>;
  checksOn(commit: string): Promise<RemoteCheck[]>;
  expectedChecks(commit: string, base: string): Promise<ExpectedChecks>;
  /** The part of a failed check's log that leads to its failure. Undefined where there is none to be had. */
  logOf(check: RemoteCheck): Promise<string | undefined>;
  threadsOf(request: PullRequest): Promise<Thread[]>;
  reply(thread: Thread, text: string): Promise<void>;
}

/** A fault that passes: a lost network, an error of the server's, or a rate limit, which lasts `until`. */
export class ForgeOutage extends InfraError {
  constructor(
    problem: string,
    readonly until?: number | undefined,
  ) {
    super(problem);
  }
}
