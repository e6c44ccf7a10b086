import type { Spend } from './verdict.ts';

/* What the reviewer, and people, say of the work. */

export interface ReviewFinding {
  title: string;
  body?: string | undefined;
  file?: string | undefined;
  line?: number | undefined;
  card?: number | undefined;
}

/** What a finding of the reviewer's, or a comment, is about. `line` counts in the file as `commit` has it. */
export interface CodePlace extends Pick<ReviewFinding, 'file' | 'line' | 'card'> {
  commit: string;
}

/** The reviewer's word on one card. `screenshot` is a path in the anchor. */
export interface CardAnswer {
  id: number;
  met: boolean;
  evidence: string;
  screenshot?: string | undefined;
}

/** One call of the reviewer, on the branch up to `commit`. */
export interface Review {
  commit: string;
  /** It saw the whole diff, with the DoD green. */
  final: boolean;
  /** How many reviews in a row have led to this one, from 1. */
  round: number;
  findings: ReviewFinding[];
  /** The cards that it was asked about, and its answers. */
  asked?: number[] | undefined;
  cards?: CardAnswer[] | undefined;
  /** Why it gave no answer. */
  problem?: string | undefined;
  /** Only in entries of earlier releases. Each call's cost now has an entry of its own. */
  spend?: Spend | undefined;
}
