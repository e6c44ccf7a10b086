import type { Criterion, Service } from '../config/settings.ts';

export type Outcome = 'kept' | 'repair' | 'waiting' | 'rejected' | 'interrupted' | 'error' | 'unchanged';

/** A card as an agent gives it. `after` holds keys, or the ids of cards. */
export interface ReportedCard {
  title: string;
  body?: string | undefined;
  verify?: string | undefined;
  key?: string | undefined;
  after?: string[] | undefined;
  /** Counts only in a proposal, which the person accepts. */
  mayEditTests?: boolean | undefined;
}

/** One thing that the goal asks, with the key of the card that covers it, or else why it is left out. */
export interface Requirement {
  text: string;
  card?: string | undefined;
  leftOut?: string | undefined;
  /** The numbers of the plan's open checkboxes that it stands for. */
  boxes?: number[] | undefined;
}

export interface Report {
  status?: 'done' | 'progress' | 'blocked' | 'waiting';
  summary?: string;
  next?: string;
  tried?: string;
  learned?: string;
  cards?: ReportedCard[];
  promote?: number[];
  /** The offered cards that the step completes, and for each the names of its tests. */
  finished?: number[];
  tests?: Record<number, string[]>;
  /** These two are for a proposal. */
  requirements?: Requirement[];
  services?: Service[];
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
  /** Those of the input tokens that were read from the provider's cache. */
  cachedInputTokens?: number;
  outputTokens?: number;
  costUsd?: number;
  /** The agent told no cost, and `costUsd` comes from the rate of its earlier turns. */
  isEstimate?: boolean;
  /** The agent told no cost, and there was no rate. `atMostUsd` is what the turn was allowed to spend. */
  unknownCost?: { atMostUsd: number | undefined };
}

/** An agent CLI's session, to go on with after a wait or for a repair. */
export interface Conversation {
  agent: string;
  id: string;
  /** What it has used so far: after a resume, some CLIs report totals for the whole conversation. */
  used: Spend;
}

export interface Score {
  value: number;
  noise: number;
  /** For a step: what the code before it scored in the same minutes, and whether the step is surely better. */
  old?: number;
  gained?: boolean;
}

/** A file, or in it a line that should not be there or a test that should. Both are given by their hash. */
export interface DoubtSubject {
  path: string;
  line?: string;
  test?: string;
  /** The file is a snapshot, whose change the reviewer may confirm. */
  snapshot?: boolean;
}

/** What a doubt is about, so that it can go when that does. */
export interface DoubtBasis {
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
  grounds?: Record<string, DoubtBasis>;
  broke?: BrokenCheck[];
  /** Stand for the passing tests that this step wrote. */
  wroteTests?: string[];
  /** The ids of the tests that this step added to the suite. */
  addedTests?: string[] | undefined;
  /** Of those that its card has added or changed, the ones that are evidence for it. */
  provingTests?: ProvingTest[] | undefined;
  /** For a step with several cards, in the place of those two: the evidence of each. */
  testsByCard?: Record<number, ProvingTest[]> | undefined;
  /** Of a group's cards, those that the step worked on. The others go back. */
  worked?: number[] | undefined;
  /** For a card that can go in a group: how many lines the step adds and removes. */
  lines?: number | undefined;
  /** Why there are none, or what they miss. */
  testsNote?: string | undefined;
  /** Its agent wrote only files that git ignores, which the next one must hear of. */
  wroteOnlyIgnored?: true | undefined;
  /** It was judged by the tests that it can reach, and not by all. */
  selected?: true | undefined;
  /** For a repair: the hashes of the lines that look like shortcuts. */
  questioned?: string[];
  /** The agent's case against a red test, which the person is to decide. */
  dispute?: string;
  /** The turn was ended at its time limit, so a missing report does not mean that the card is done. */
  cutOff?: boolean;
  /** For `waiting`: when to go on. For that and for a repair: with which conversation. */
  until?: number;
  conversation?: Conversation;
}

export interface Landing {
  commit?: string;
  /** The ref under which the step was saved. */
  saved?: string;
}

/** The step stays in the worker's files for its next cycle. */
export function leavesStepPending({ outcome }: Verdict): boolean {
  return outcome === 'repair' || outcome === 'waiting';
}

/** An agent that ends its turn with no report is taken to be done. */
export function saysDone({ report, cutOff }: Pick<Verdict, 'report' | 'cutOff'>): boolean {
  return !cutOff && ((report?.status ?? 'done') === 'done' || Boolean(report?.finished?.length));
}

/** A refusal begins with its rule's name, which JSON keeps. These two names would tell a reader nothing. */
export function plainReason(reason: string): string {
  return reason.replace(/^(ratchet|replay): /, '');
}
