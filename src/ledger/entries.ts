import type { Criterion, Pin, Settings } from '../anchor/settings.ts';
import type { ProcessId } from '../system/process-id.ts';

export const LEDGER_VERSION = 3;

export type Outcome = 'kept' | 'repair' | 'waiting' | 'rejected' | 'interrupted' | 'error' | 'unchanged';
export type StopReason = 'dod' | 'sentinel' | 'infra' | 'max_cycles' | 'max_runtime' | 'max_cost' | 'breaker';

/** A card as an agent gives it. `after` holds keys, or the ids of cards. */
export interface ReportedCard {
  title: string;
  body?: string | undefined;
  verify?: string | undefined;
  key?: string | undefined;
  after?: string[] | undefined;
}

export interface Report {
  status?: 'done' | 'progress' | 'blocked' | 'waiting';
  summary?: string;
  next?: string;
  tried?: string;
  learned?: string;
  cards?: ReportedCard[];
  promote?: number[];
  /** Outside a proposal, each is the correction of a criterion. */
  criteria?: (Criterion & { replaces?: string | undefined })[];
  /** What of its lists could not be taken, in words. */
  leftOut?: string[] | undefined;
  waitSecs?: number;
  /** Why a red test is itself wrong. */
  wrongTest?: string;
}

export interface Spend {
  inputTokens?: number;
  outputTokens?: number;
  costUsd?: number;
}

/** An agent CLI's session, to go on with after a wait. */
export interface Conversation {
  agent: string;
  id: string;
  /** What it has used so far: after a resume, some CLIs report totals for the whole conversation. */
  used: Spend;
}

/** Who holds the right to drive. A runner's `mark` is in the environment of all that it starts, and its pid
 * means something only in its `place`. */
export type Driver =
  { kind: 'runner'; process: ProcessId; mark: string; place?: string } | { kind: 'chat'; chat?: string };

/** The settings that a flag or `revise` may lay over LOOP.md for one run. */
export type Overrides = Partial<
  Pick<Settings, 'intervalMs' | 'cycleTimeoutMs' | 'mode' | 'maxCycles' | 'maxRuntimeMs' | 'maxCost' | 'breaker'>
>;

/** What a card grants, and what proves it. Pinned like the checks. */
export interface CardTerms {
  verify?: string;
  mayEditTests: boolean;
  research: boolean;
  isGroup?: true | undefined;
}

export interface WorkspaceRef {
  /** The person's checkout, a worktree on the loop's branch, or a worker's detached worktree. */
  kind: 'checkout' | 'worktree' | 'worker';
  /** Absent for the checkout, which may move with the anchor. */
  path?: string;
}

export interface Opening {
  cycle: number;
  worker: number;
  /** `angle` asks for new work and `propose` for criteria. Neither has a card. */
  purpose: 'card' | 'angle' | 'propose';
  card?: number;
  title: string;
  terms: CardTerms;
  workspace: WorkspaceRef;
  base: string;
  /** The files of suggestions/ that this cycle's brief carries. */
  suggestions: string[];
}

export interface Score {
  value: number;
  noise: number;
  /** For a step: what the code before it scored in the same minutes, and whether the step is surely better. */
  old?: number;
  gained?: boolean;
}

export interface Interval {
  value: number;
  low: number;
  high: number;
}

/** How a commit scores against the starting one, under the checks that `checks` stands for. */
export interface ScoreStanding {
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

/** A file, or in it a line that should not be there or a test that should. Both are given by their hash. */
export interface DoubtSubject {
  path: string;
  line?: string;
  test?: string;
}

/** What a doubt is about, so that it can go when that does. */
export interface DoubtGround {
  /** The commit before it arose. */
  base: string;
  about: DoubtSubject[];
  /** Its words without the agent's reason, where it gives that. */
  fact?: string | undefined;
}

/** A check that a change of settings turned red. One that was red before only has to be as good as it was. */
export interface BrokenCheck {
  command: string;
  tests?: string[];
  errors?: number;
}

/** What a kept step broke that its selection of tests did not show. With no `tests`, the suite as a whole fails. */
export interface MissedBreak extends BrokenCheck {
  commit: string;
  card?: number | undefined;
  failure: string;
  /** How its card had been handed off. */
  handOff?: { proof: string; proven: boolean } | undefined;
}

export interface ProvingTest {
  id: string;
  name: string;
  file?: string | undefined;
}

/** A plan's task as it was last read. `body` and `text` are hashes: of the task's body, and of the card as written. */
export interface ImportedTask {
  card: number;
  id?: string | undefined;
  title: string;
  body: string;
  text: string;
  after: number[];
}

export interface Verdict {
  outcome: Outcome;
  /** One line. For a refusal: the rule, the file or test, and what to do instead. */
  reason: string;
  /** The output behind the reason, for the next brief. */
  detail?: string;
  /** The file that has all of that output, from the anchor. */
  log?: string | undefined;
  /** False where the cycle is not held against its card. */
  attempt: boolean;
  doubts: string[];
  notes: string[];
  report?: Report;
  /** The agent's last words. */
  said?: string;
  spend?: Spend;
  /** The tree that was judged, the commit under it, and where HEAD was. */
  tree: string;
  base: string;
  head: string;
  /** Some of the changed paths, and how many there are. */
  files: string[];
  fileCount: number;
  score?: Score;
  flaky?: { id: string; name: string }[];
  /** Test and settings files that this step edited: true to audit them at the end, false where a person will. */
  audit?: Record<string, boolean>;
  /** By the doubt's words. */
  grounds?: Record<string, DoubtGround>;
  broke?: BrokenCheck[];
  /** Stand for the passing tests that this step wrote. */
  wroteTests?: string[];
  /** The ids of the tests that this step added to the suite. */
  addedTests?: string[] | undefined;
  /** Of those that its card has added, the ones that fail on the code before the card and pass now. */
  provingTests?: ProvingTest[] | undefined;
  /** It was judged by the tests that it can reach, and not by all. */
  selected?: true | undefined;
  /** For a repair: the hashes of the lines that look like shortcuts. */
  questioned?: string[];
  /** The agent's case against a red test, which the person is to decide. */
  dispute?: string;
  /** The turn was ended at its time limit, so a missing report does not mean that the card is done. */
  cutOff?: boolean;
  /** For `waiting`: when to go on, and with which conversation. */
  until?: number;
  conversation?: Conversation;
}

export interface Landing {
  commit?: string;
  /** The ref under which the step was saved. */
  saved?: string;
}

export interface Wait {
  kind: 'hold' | 'branch' | 'limit' | 'backoff';
  message: string;
  until?: number;
  /** For a hold: stands for all that a person may change. */
  fingerprint?: string;
}

export interface Standing {
  dod: { command: string; passed: boolean; isScore?: boolean | undefined; broke?: boolean | undefined }[];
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
export type Amendment =
  | { kind: 'reject'; card: number; title: string; note: string; revert: string[] }
  | { kind: 'adopt'; cycle: number; card?: number; step: string; subject: string }
  | { kind: 'sync'; from: string; commit: string };

export interface ReviewFinding {
  title: string;
  body?: string | undefined;
  file?: string | undefined;
}

/** One call of the reviewer, on the branch up to `commit`. */
export interface Review {
  commit: string;
  /** It saw the whole diff, with the DoD green. */
  final: boolean;
  /** How many reviews in a row have led to this one, from 1. */
  round: number;
  findings: ReviewFinding[];
  /** Why it gave no answer. */
  problem?: string | undefined;
  spend?: Spend | undefined;
}

export type PauseCause = 'person' | 'copilot' | 'chat';

export type Entry =
  | { type: 'created'; project: string; root: string }
  /** `proposed` are the commands that the agent proposed. */
  | { type: 'pinned'; pin: Pin; stamp: string; inferred?: boolean; revised?: boolean; proposed?: string[] }
  /** The whole suite has run on the tip, after steps that were judged by a selection. */
  | { type: 'full-run'; breaks: MissedBreak[] }
  | { type: 'mended'; card: number }
  | { type: 'corrected'; command: string }
  | { type: 'imported'; plan: string; tasks: ImportedTask[] }
  /** The fingerprints of the tests that fail before any work, and that the DoD does not ask about. */
  | { type: 'red-before'; tests: string[] }
  | { type: 'edit-held'; stamp: string; difference: string[] }
  | { type: 'card-held'; card: number; terms: CardTerms }
  | { type: 'tuned'; overrides: Overrides; by?: 'agent'; message?: string }
  | { type: 'branched'; branch: string; from: string; base: string }
  | { type: 'started'; driver: Driver; workspace: WorkspaceRef['kind']; overrides: Overrides; agent?: string }
  | { type: 'chat-bound'; chat: string }
  | { type: 'stop-asked'; afterCycle: boolean }
  | { type: 'given-up' }
  | { type: 'finishing'; stamp: string }
  /** `diedAt` is when a runner that crashed was last seen. */
  | { type: 'ended'; reason: StopReason | null; message: string; diedAt?: number }
  | { type: 'paused'; cause: PauseCause }
  | { type: 'continued' }
  | { type: 'suggested'; file: string }
  | { type: 'waiting'; wait: Wait }
  | { type: 'woke' }
  | { type: 'noticed'; message: string }
  | { type: 'byproducts'; paths: string[] }
  | ({ type: 'checked'; cycle: number } & Standing)
  | { type: 'scored'; run: string; commit: string; score: Score; standing?: ScoreStanding }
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
      ground?: DoubtGround;
      untilWork?: boolean;
    }
  | { type: 'doubt-gone'; doubt: string }
  | { type: 'audited' }
  | ({ type: 'reviewed' } & Review)
  /** The review's findings are on the board. */
  | { type: 'review-settled' }
  | { type: 'handed-off'; card: number; title: string; proof: string; proven: boolean; persons: boolean }
  | { type: 'reopened'; card: number; why?: string }
  | { type: 'blocked'; card: number; title: string; reason: string }
  | { type: 'approved'; card: number }
  | { type: 'sent-back'; card: number; note: string; reverted?: string }
  | { type: 'adopted'; cycle: number; card?: number; commit: string }
  | { type: 'amending'; amendment: Amendment; base: string; mark: string }
  | { type: 'amended'; commit?: string }
  | { type: 'merge-asked'; card: number; commit: string }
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
