import { type Criterion, DEFAULT_DISCOVERY, DEFAULT_SETTINGS, type Pin, type Settings } from '../anchor/settings.ts';
import { shortHash } from '../system/hash.ts';
import type {
  Amendment,
  CardTerms,
  Driver,
  Met,
  Opening,
  Overrides,
  PauseCause,
  Remote,
  Review,
  ScoreStanding,
  Standing,
  StopReason,
  Wait,
  WorkspaceRef,
} from './entries.ts';
import type {
  BrokenCheck,
  DoubtGround,
  Landing,
  MissedBreak,
  ProvingTest,
  Report,
  ReportedCard,
  Score,
  Verdict,
} from './verdict.ts';

/** What counts against the bounds. */
interface Used {
  cycles: number;
  costUsd: number;
  /** The part of `costUsd` that stands for turns of unknown cost: all that they were allowed to spend. */
  reservedUsd?: number | undefined;
  /** Cycles in a row with nothing kept. */
  cyclesWithoutKeptStep: number;
  /** How long the runs took that crashed before this one. */
  earlierMs?: number;
}

interface Run extends Used {
  driver: Driver;
  workspace: WorkspaceRef['kind'];
  overrides: Overrides;
  /** What a chat's agent asked for. Its bounds can only tighten the person's. */
  asked?: Overrides;
  /** The words that a chat's agent asked to find in every brief. */
  message?: string;
  agent?: string;
  startedAt: number;
  lastFinishedAt?: number;
  stop?: 'now' | 'after-cycle';
}

export interface OpenCycle extends Opening {
  openedAt: number;
  pin: Pin;
  /** How often this step has gone back for repair. */
  repairs: number;
  /** The hashes of the lines that those repairs asked about. */
  questioned: string[];
  select?: { paths: string[]; objective?: string };
  /** What the agent has said so far, apart from the call that finishes the cycle. */
  reported?: Report;
  /** The tree that `verify` last passed. */
  verified?: string;
  notices: string[];
  /** Set one after the other while the cycle is being finished. */
  verdict?: Verdict;
  landing?: Landing;
}

/** A step that stays in the working tree for the worker's next cycle. */
export type PendingStep = OpenCycle & { verdict: Verdict };

/** A cycle whose verdict is in the ledger and in git, and not yet on the board. */
export type Recorded = OpenCycle & { verdict: Verdict; landing: Landing };

export interface CardRecord {
  /** Cycles in a row with nothing kept. */
  attempts: number;
  commits: string[];
  /** Has a kept step since it was last sent back. */
  worked?: boolean;
  /** Its agent's last word was that more steps are needed. */
  unfinished?: boolean;
  doubts: string[];
  /** The last few steps that were not kept. */
  rejected: { cycle: number; tried: string; reason: string }[];
  detail?: string;
  log?: string;
  next?: string;
  /** How often in a row its agent has called it done, with nothing changed. */
  callsWithoutChange?: number;
  doubtsUntilWork?: string[];
  broke?: MissedBreak | undefined;
  addedTests?: string[];
  provingTests?: ProvingTest[];
  /** Set from its hand-off until it is reopened or sent back. `commit` was the tip then. */
  handOff?: { proof: string; proven: boolean; commit?: string };
  /** `reverted` are its commits, where they were taken off the branch. */
  sentBack?: { note: string; reverted?: string[] };
  /** Its agent's case against a red test. An agent is heard once on a card. */
  dispute?: { cycle: number; reason: string };
  /** It was closed during a cycle, perhaps by the agent, so being closed does not settle its doubts. */
  closedInCycle?: boolean;
}

interface ScoreRecord {
  run: string;
  /** The first reading, and the commit that it was of. */
  baseline: number;
  start: string;
  /** The last reading of the branch. */
  best: number;
  noise: number;
  standing?: ScoreStanding | undefined;
  /** The last few steps that were measured. */
  tried: { cycle: number; what: string; score: Score; kept: boolean }[];
}

interface AgentsProposal {
  cycle: number;
  criteria: Criterion[];
  cards: ReportedCard[];
  leftOut: string[];
}

export interface KeptStep extends Pick<Verdict, 'files' | 'fileCount'> {
  card?: number | undefined;
  commit?: string | undefined;
  summary: string;
}

export interface LoopState {
  project: string;
  root: string;
  pin: Pin;
  /** Stands for the bytes of the documents when they were last looked at. */
  stamp: string;
  /** The DoD is scaffold's guess, and has not yet been seen red. */
  inferred: boolean;
  proposal?: AgentsProposal;
  /** The suggestions that the proposals so far have answered. */
  remarks: string[];
  /** The criteria that are the agent's own. */
  proposed: string[];
  redBefore: string[];
  /** The steps that were kept on a selection of tests, and the commit before them. */
  unverified?: { since: string; steps: number };
  /** The last few, the newest last. */
  keptSteps: KeptStep[];
  /** By card, with 0 for none: the last step that was undone since one was kept. */
  undone: Record<number, { cycle: number; saved: string }>;
  unadoptedEdit?: string[];
  pinnedTerms: Record<number, CardTerms>;
  branch?: { branch: string; from: string; base: string };
  run?: Run;
  /** Where the last run worked. */
  place?: { workspace: WorkspaceRef['kind']; workers: number; remote?: Remote | undefined };
  /** The last run was started with `--sandbox`. */
  sandboxed?: boolean | undefined;
  ended?: { reason: StopReason | null; message: string; at: number };
  /** What a runner that crashed had used, for the run that resumes it. */
  used?: Used;
  met?: Met;
  /** The last one. Its findings are not on the board until it is settled. */
  review?: Review & { settled: boolean };
  /** The reviews at the finish line that have found something, since the goal was last met. */
  reviewRounds: number;
  /** The kind of each outage that the reviewer has met since it was last asked to the end. */
  reviewersFaults?: string[];
  /** The card of the last kept step. */
  lastCard?: number | undefined;
  /** The name under which a `finish` that was cut short is archiving the loop. */
  finishing?: string;
  /** The last commit that the loop put on its branch. */
  lastCommit?: string;
  amending?: { amendment: Amendment; base: string; mark: string };
  /** The card whose step is to merge this commit of the starting branch. */
  merging?: { card: number; commit: string };
  /** Why a discovery command could not list its findings. */
  sourceProblem?: string;
  paused?: PauseCause;
  wait?: Wait;
  firstOpenedAt?: number;
  lastCycle: number;
  cycles: number;
  kept: number;
  spend: { inputTokens: number; outputTokens: number; costUsd: number; turnsOfUnknownCost?: number };
  open: Record<number, OpenCycle>;
  pending: Record<number, PendingStep>;
  cards: Record<number, CardRecord>;
  /** What the agent reported while no cycle was open, for the next one. */
  reported?: Report;
  /** What the last kept step, or a later report, planned next. */
  next?: { text: string; card?: number | undefined } | undefined;
  standing?: Standing;
  best?: { criteria: number; passing: number; findings: number; errors: number };
  /** Agent calls, and holds, since the last new best. */
  callsWithoutProgress: number;
  holds: number;
  angleFailed: boolean;
  score?: ScoreRecord;
  /** A criterion of the person's has been seen red. */
  wasRed?: boolean;
  flaky: string[];
  wroteTests: string[];
  broken: BrokenCheck[];
  /** By the doubt's words. `excused` are the edits that need no audit for as long as it stands. */
  grounds: Record<string, DoubtGround & { excused?: LoopState['origins'] }>;
  /** Files, and folders ending in a slash, that the checks write. */
  byproducts: string[];
  /** For each test or settings file to audit: the commit before the loop first edited it, and for which card. */
  origins: Record<string, { commit: string; card?: number }>;
  delivered: string[];
  /** Lines of the ledger that could not be used. */
  problems: string[];
  /** An entry from a later release was seen. */
  newer: boolean;
}

export function emptyState(): LoopState {
  return {
    project: '',
    root: '',
    pin: { criteria: [], settings: DEFAULT_SETTINGS, discovery: DEFAULT_DISCOVERY },
    stamp: '',
    inferred: false,
    remarks: [],
    proposed: [],
    redBefore: [],
    keptSteps: [],
    undone: {},
    pinnedTerms: {},
    reviewRounds: 0,
    lastCycle: 0,
    cycles: 0,
    kept: 0,
    spend: { inputTokens: 0, outputTokens: 0, costUsd: 0 },
    open: {},
    pending: {},
    cards: {},
    callsWithoutProgress: 0,
    holds: 0,
    angleFailed: false,
    flaky: [],
    wroteTests: [],
    broken: [],
    grounds: {},
    byproducts: [],
    origins: {},
    delivered: [],
    problems: [],
    newer: false,
  };
}

const BOUNDS = ['maxCycles', 'maxRuntimeMs', 'maxCost', 'breaker'] as const;

/** The pinned settings under the run's flags. A bound of 0 is no bound. */
export function settingsOf({ pin, run }: LoopState): Settings {
  const persons = { ...pin.settings, ...run?.overrides };
  if (!run?.asked) return persons;
  const settings = { ...persons, intervalMs: run.asked.intervalMs ?? persons.intervalMs };
  for (const bound of BOUNDS) {
    const set = [persons[bound], run.asked[bound]].flatMap((value) => value || []);
    settings[bound] = set.length > 0 ? Math.min(...set) : undefined;
  }
  return settings;
}

export function openCycles(state: LoopState): OpenCycle[] {
  return Object.values(state.open);
}

/** Every step that is in a working tree and has no final verdict. */
export function stepsInFlight(state: LoopState): OpenCycle[] {
  return [...openCycles(state), ...Object.values(state.pending)];
}

export function recordOf(state: LoopState, card: number): CardRecord {
  state.cards[card] ??= { attempts: 0, commits: [], doubts: [], rejected: [] };
  return state.cards[card];
}

/** Stands for what the DoD asks, so that an old verdict is not taken for one under other checks. */
export function checksOf({ criteria, settings: { dir, score } }: Pin): string {
  return shortHash(
    ...criteria.map(({ command }) => command),
    dir,
    JSON.stringify([score?.run, score?.better, score?.goal]),
  );
}

/** The checks that a change of settings turned red, and that are not criteria anyway. They count as criteria now. */
export function brokenChecks({ broken }: LoopState, { criteria, settings }: Pin): BrokenCheck[] {
  const checks = [settings.tests?.run, ...settings.verify];
  return broken.filter(({ command }) => checks.includes(command) && !criteria.some((own) => own.command === command));
}
