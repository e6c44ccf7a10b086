import { type Criterion, DEFAULT_DISCOVERY, DEFAULT_SETTINGS, type Pin, type Settings } from '../anchor/settings.ts';
import { isAlive, type ProcessId } from '../system/process-id.ts';
import type {
  CardTerms,
  Driver,
  Landing,
  Opening,
  Overrides,
  PauseCause,
  Report,
  Standing,
  StopReason,
  Verdict,
  Wait,
  WorkspaceRef,
} from './entries.ts';

interface Run {
  driver: Driver;
  workspace: WorkspaceRef['kind'];
  overrides: Overrides;
  /** What a chat's agent asked for. Its bounds can only tighten the person's. */
  asked?: Overrides;
  /** The words that a chat's agent asked to find in every brief. */
  message?: string;
  agent?: string;
  startedAt: number;
  cycles: number;
  costUsd: number;
  /** Cycles in a row with nothing kept. */
  cyclesWithoutKeptStep: number;
  lastFinishedAt?: number;
  stop?: 'now' | 'after-cycle';
}

export interface OpenCycle extends Opening {
  openedAt: number;
  pin: Pin;
  /** How often this step has gone back for repair. */
  repairs: number;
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
  doubts: string[];
  /** The last few steps that were not kept. */
  rejected: { cycle: number; tried: string; reason: string }[];
  detail?: string;
  next?: string;
  /** Set from its hand-off until it is reopened or sent back. */
  handOff?: { proof: string; proven: boolean };
  sentBack?: { note: string };
  /** It was closed during a cycle, perhaps by the agent, so being closed does not settle its doubts. */
  closedInCycle?: boolean;
}

export interface LoopState {
  project: string;
  root: string;
  pin: Pin;
  /** Stands for the bytes of the documents when they were last looked at. */
  stamp: string;
  /** The DoD is scaffold's guess, and has not yet been seen red. */
  inferred: boolean;
  proposal?: Criterion[];
  unadoptedEdit?: string[];
  pinnedTerms: Record<number, CardTerms>;
  branch?: { branch: string; from: string; base: string };
  run?: Run;
  ended?: { reason: StopReason | null; message: string; at: number };
  paused?: PauseCause;
  wait?: Wait;
  lastCycle: number;
  cycles: number;
  kept: number;
  spend: { inputTokens: number; outputTokens: number; costUsd: number };
  open: Record<number, OpenCycle>;
  pending: Record<number, PendingStep>;
  cards: Record<number, CardRecord>;
  /** What the agent reported while no cycle was open, for the next one. */
  reported?: Report;
  next?: string;
  standing?: Standing;
  best?: { criteria: number; passing: number; findings: number };
  /** Agent calls, and holds, since the last new best. */
  callsWithoutProgress: number;
  holds: number;
  angleFailed: boolean;
  score?: { run: string; baseline: number; best: number; noise: number; commit: string };
  flaky: string[];
  /** Files, and folders ending in a slash, that the checks write. */
  byproducts: string[];
  /** For each test or settings file to audit: the commit before the loop first edited it, and for which card. */
  origins: Record<string, { commit: string; card?: number }>;
  delivered: string[];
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
    pinnedTerms: {},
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
    byproducts: [],
    origins: {},
    delivered: [],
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

/** The runner that holds the lease, alive or not. */
export function runnerOf({ run }: LoopState): (ProcessId & { mark: string; alive: boolean }) | undefined {
  return run?.driver.kind === 'runner'
    ? { ...run.driver.process, mark: run.driver.mark, alive: isAlive(run.driver.process) }
    : undefined;
}
