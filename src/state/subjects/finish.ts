import type { Met } from '../entries.ts';
import type { Review } from '../review.ts';

/** The review, and the verdict on the goal. */
export interface FinishState {
  /** The last one. Its findings are not on the board until it is settled. */
  review?: Review & { settled: boolean };
  /** The reviews at the finish line that have found something, since the goal was last met. */
  reviewRounds: number;
  /** The kind of each outage that the reviewer has met since it was last asked to the end. */
  reviewersFaults?: string[];
  met?: Met;
}

export function emptyFinishState(): FinishState {
  return {
    reviewRounds: 0,
  };
}
