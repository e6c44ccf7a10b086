import type { FrozenSettings, Service, Settings } from '../config/settings.ts';
import type { Shown } from '../system/messages.ts';
import type { ProcessId } from '../system/process-id.ts';
import type { CodePlace, Review } from './review.ts';
import type { PullRequestRecord } from './subjects/pull-request.ts';
import type {
  DoubtBasis,
  Landing,
  MissedBreak,
  Outcome,
  Report,
  Requirement,
  Score,
  Spend,
  Verdict,
} from './verdict.ts';

export const LEDGER_VERSION = 6;

export type StopReason = 'dod' | 'sentinel' | 'infra' | 'max_cycles' | 'max_runtime' | 'max_cost' | 'breaker';

/** Who holds the right to drive. A runner's `mark` is in the environment of all that it starts, and its pid
 * means something only in its `place`. */
export type Driver =
  { kind: 'runner'; process: ProcessId; mark: string; place?: string } | { kind: 'chat'; chat?: string };

/** The settings that a flag or `revise` may lay over LOOP.md for one run. */
export type Overrides = Partial<
  Pick<Settings, 'intervalMs' | 'cycleTimeoutMs' | 'mode' | 'maxCycles' | 'maxRuntimeMs' | 'maxCost' | 'breaker'>
>;

/** A card's proof and permissions. They are frozen like the checks. */
export interface CardSettings {
  verify?: string;
  mayEditTests: boolean;
  research: boolean;
  isGroup?: true | undefined;
  /** `mayEditTests` comes from a proposal that was accepted unread. */
  isUnseen?: true | undefined;
}

export interface WorkspaceRef {
  /** The person's checkout, or a private copy of the project. */
  kind: 'checkout' | 'private';
  /** Absent for the checkout, which may move with the anchor. */
  path?: string;
}

export type GroupKind = 'diagnostics' | 'tests' | 'tasks';

export interface Opening {
  cycle: number;
  worker: number;
  /** `brainstorm` asks for new work and `propose` for criteria. Neither has a card. */
  purpose: 'card' | 'brainstorm' | 'propose';
  /** The title and the settings are those of the first. */
  cards: number[];
  title: string;
  cardSettings: CardSettings;
  /** Set where its first card is of a kind that can go in a group, even if it goes alone. */
  group?: GroupKind | undefined;
  workspace: WorkspaceRef;
  base: string;
  /** The files of suggestions/ that this cycle's brief carries. */
  suggestions: string[];
  /** For a proposal: stands for the goal's text. */
  goal?: string | undefined;
}

export interface Interval {
  value: number;
  low: number;
  high: number;
}

/** How a commit scores against the starting one, under the checks that `checks` stands for. */
export interface ScoreComparison {
  commit: string;
  checks: string;
  met: boolean;
  /** What the starting commit scored, and the gain over that. */
  old: number;
  gain: Interval;
  pairs: number;
  /** False where the start could not be run again, and its first reading stood for it. */
  afresh: boolean;
  /** The command's output, where it works in the working tree alone. */
  failsOnCommit?: string | undefined;
}

/** A plan's task as it was last read. `body` and `text` are hashes: of the task's body, and of the card as written. */
export interface ImportedTask {
  card: number;
  id?: string | undefined;
  title: string;
  body: string;
  text: string;
  after: number[];
  /** The heading that it stands under. */
  phase?: string | undefined;
}

export interface Wait {
  kind: 'hold' | 'branch' | 'limit' | 'backoff' | 'pull_request';
  message: string;
  /** For the pull request: only a person can end this wait. */
  needsPerson?: boolean | undefined;
  until?: number;
  /** While the loop is stuck: stands for all that a person may change. */
  fingerprint?: string;
  /** No check can pass meanwhile, so open cycles wait too. */
  isForChecks?: true;
  /** Where it is the reviewer that is waited for: the kind of its outage. */
  reviewersFault?: string;
}

export interface LastResults {
  dod: {
    command: string;
    passed: boolean;
    isScore?: boolean | undefined;
    broke?: boolean | undefined;
    ranNoTest?: boolean | undefined;
  }[];
  passing?: number;
  failing?: number;
  findings: number;
  /** How many errors the red checks name. */
  errors?: number | undefined;
}

/** The DoD was green on this commit, under the checks that `checks` stands for. */
export interface Met {
  commit: string;
  checks: string;
  /** It was green in the working tree alone, and a doubt says so. */
  uncommitted?: boolean;
}

/** What a person asked to have done to the branch and the board. It is recorded first, so that a kill cannot halve it. */
export type ManualChange =
  /** With `mayEditTests`, the person agrees that a test is wrong. */
  | { kind: 'reject'; card: number; title: string; note: string; revert: string[]; mayEditTests?: true }
  /** `isUnfinished` where its agent said that the card needs more. */
  | { kind: 'adopt'; cycle: number; card?: number; step: string; subject: string; isUnfinished?: boolean }
  | { kind: 'sync'; from: string; commit: string };

/** The kinds of command that a new project brings in time. */
export type AwaitedCommand = 'tests' | 'lint' | 'typecheck' | 'build';

/** How a run reaches workers on other machines. `prefix` is where its refs lie in the exchange repository. */
export interface Remote {
  temporal: string;
  exchange: string;
  prefix: string;
}

export type PauseCause = 'person' | 'copilot' | 'chat';

/** The names of types and keys are stored, so some are older than the code's: `pinned` freezes settings, `amending` begins a manual change. */
export type Entry =
  | { type: 'created'; project: string; root: string }
  /** `proposed` are the commands that the agent proposed. */
  | { type: 'pinned'; pin: FrozenSettings; stamp: string; inferred?: boolean; revised?: boolean; proposed?: string[] }
  /** The whole suite has run on the tip, after steps that were judged by a selection. */
  | { type: 'full-run'; breaks: MissedBreak[] }
  | { type: 'mended'; card: number }
  | { type: 'corrected'; command: string }
  /** A file, or else the goal, is for the planning cycle to read. `boxes` are its open checkboxes. */
  | { type: 'plan-wanted'; plan?: string | undefined; hash: string; boxes: string[] }
  /** These cards are of a plan or of a proposal, so each needs evidence. The permissions of `unseen` ones were accepted unread. */
  | { type: 'planned'; cards: number[]; unseen?: number[]; requirements?: Requirement[]; services?: Service[] }
  | { type: 'taken-up'; what: (AwaitedCommand | 'services')[] }
  /** All the cards whose tests do not pass now, each with the words for that. */
  | { type: 'lapsed'; cards: Record<number, string> }
  /** The card's own command passed before any work. */
  | { type: 'weak-proof'; card: number; command: string }
  | { type: 'imported'; plan: string; tasks: ImportedTask[] }
  /** The fingerprints of the tests that fail before any work, and that the DoD does not ask about. */
  | { type: 'red-before'; tests: string[] }
  | { type: 'edit-held'; stamp: string; difference: string[] }
  | { type: 'card-held'; card: number; terms: CardSettings }
  | { type: 'tuned'; overrides: Overrides; by?: 'agent'; message?: string }
  | { type: 'branched'; branch: string; from: string; base: string; baseRef?: string | undefined }
  | {
      type: 'started';
      driver: Driver;
      workspace: WorkspaceRef['kind'];
      overrides: Overrides;
      agent?: string;
      sandboxed?: boolean | undefined;
      workers?: number | undefined;
      remote?: Remote | undefined;
      wantsPullRequest?: boolean | undefined;
    }
  | { type: 'chat-bound'; chat: string }
  | { type: 'stop-asked'; afterCycle: boolean }
  | { type: 'given-up' }
  | { type: 'finishing'; stamp: string }
  /** `diedAt` is when a runner that crashed was last seen. */
  | ({ type: 'ended'; reason: StopReason | null; diedAt?: number } & Shown)
  | { type: 'paused'; cause: PauseCause }
  | { type: 'continued' }
  | { type: 'suggested'; file: string }
  | { type: 'waiting'; wait: Wait }
  | { type: 'woke' }
  /** `gone` are commits of cards whose work has left the branch. */
  | { type: 'noticed'; message: string; gone?: string[] }
  | { type: 'byproducts'; paths: string[] }
  | ({ type: 'checked'; cycle: number } & LastResults)
  | { type: 'scored'; run: string; commit: string; score: Score; standing?: ScoreComparison }
  | ({ type: 'opened' } & Opening)
  | { type: 'selected'; cycle: number; paths: string[]; objective?: string }
  | { type: 'reported'; cycle: number; report: Report; phase?: string }
  | { type: 'verified'; cycle: number; tree: string }
  | { type: 'withdrawn'; cycle: number; spend?: Spend }
  | { type: 'verdict'; cycle: number; verdict: Verdict }
  | ({ type: 'cycle'; cycle: number; outcome: Outcome; reason: string } & Landing)
  | { type: 'settled'; cycle: number }
  | { type: 'dropped'; worker: number; saved?: string }
  /** With `untilWork`, the doubts go once the card has a kept step. */
  | {
      type: 'doubted';
      card: number;
      doubts: string[];
      closed?: boolean;
      commit?: string;
      ground?: DoubtBasis;
      untilWork?: boolean;
    }
  | { type: 'doubt-gone'; doubt: string; wasConfirmed?: true }
  /** `fingerprint` is that of the comment's card. */
  | { type: 'commented'; fingerprint: string; place: CodePlace }
  | { type: 'audited' }
  | ({ type: 'reviewed' } & Review)
  /** The review's findings are on the board. */
  | { type: 'review-settled' }
  | { type: 'handed-off'; card: number; title: string; proof: string; proven: boolean; persons: boolean }
  /** The proof that a card was handed off with has gone. */
  | { type: 'unproven'; card: number; why: string }
  | { type: 'reopened'; card: number; why?: string }
  | { type: 'blocked'; card: number; title: string; reason: string }
  /** With `staysOpen`, only the doubts of an unfinished card were accepted. */
  | { type: 'approved'; card: number; staysOpen?: boolean | undefined }
  | { type: 'sent-back'; card: number; note: string; reverted?: string }
  | { type: 'adopted'; cycle: number; card?: number; commit: string }
  | { type: 'amending'; amendment: ManualChange; base: string; mark: string }
  | { type: 'amended'; commit?: string }
  | { type: 'merge-asked'; card: number; commit: string }
  /** With `isOver`, the run waits for it no more: it was merged, or there is nothing to open one for. */
  | { type: 'pull-request'; pullRequest?: PullRequestRecord | undefined; isOver?: true }
  | { type: 'sources-read'; problem?: string }
  /** `settles` is the card whose doubt was that the commit fails. */
  | ({ type: 'met'; settles?: number } & Met)
  /** Never written: it stands for a line that is corrupt, or of no known type. */
  | { type: 'unreadable'; line: number };

export type Stamped = Entry & { v: number; at: string; masked?: boolean };

export function unreadableWords(line: number): string {
  return `Line ${line} of ledger.jsonl cannot be read, so what it recorded is missing. Compare goal-loop log with git log before you merge.`;
}

export function incompleteWords({ type, at }: Stamped): string {
  return `The \`${type}\` line of ${at} in ledger.jsonl is incomplete, and does not count.`;
}
