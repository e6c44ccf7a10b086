import { shortHash } from '../../system/hash.ts';
import type { CardSettings } from '../entries.ts';
import type { CardAnswer, CodePlace } from '../review.ts';
import type { DoubtBasis, MissedBreak, ProvingTest } from '../verdict.ts';
import type { Totals } from './cycles.ts';

export interface CardRecord {
  /** Cycles in a row with nothing kept. */
  attempts: number;
  commits: string[];
  /** Its share of the calls that it was in. */
  spend?: Totals;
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
  /** Why it was last blocked. */
  blockedFor?: string;
  /** How often in a row its agent has called it done, with nothing changed. */
  callsWithoutChange?: number;
  doubtsUntilWork?: string[];
  broke?: MissedBreak | undefined;
  addedTests?: string[];
  provingTests?: ProvingTest[];
  testsNote?: string | undefined;
  /** A command of its own that is no proof, since it passed before any work. */
  weakProof?: string;
  /** What the last review of the whole diff said of it. */
  reviewed?: CardAnswer | undefined;
  /** Its evidence has lapsed since that review, so the reviewer's word cannot stand in for it. */
  lapsedSinceReview?: boolean;
  /** Set from its hand-off until it is reopened or sent back. `commit` was the tip then. */
  handOff?: { proof: string; proven: boolean; commit?: string };
  /** `reverted` are its commits, where they were taken off the branch. */
  sentBack?: { note: string; reverted?: string[] };
  /** Its agent's case against a red test. Once the person has answered, the agent is not heard again on this card. */
  wrongTestClaim?: { cycle: number; reason: string; isAnswered?: true };
  /** It was closed during a cycle, perhaps by the agent, so being closed does not settle its doubts. */
  closedInCycle?: boolean;
}

/** What the board does not hold of its cards. */
export interface CardsState {
  cards: Record<number, CardRecord>;
  lapsed: Record<number, string>;
  /** For a card from a plan: that plan, and the heading that its task stands under. */
  phases: Record<number, string>;
  frozenCardSettings: Record<number, CardSettings>;
  /** By a card's fingerprint. */
  codePlaces: Record<string, CodePlace>;
  /** By the doubt's words. `excused` are the edits that need no audit for as long as it stands. */
  doubtSubjects: Record<string, DoubtBasis & { excused?: CardsState['origins'] }>;
  /** For each test or settings file to audit: the commit before the loop first edited it, and for which card. */
  origins: Record<string, { commit: string; card?: number }>;
}

export function emptyCardsState(): CardsState {
  return {
    cards: {},
    lapsed: {},
    phases: {},
    frozenCardSettings: {},
    codePlaces: {},
    doubtSubjects: {},
    origins: {},
  };
}

export function fingerprintOfReviewers(commit: string, title: string): string {
  return shortHash('reviewer', commit, title);
}
