import { recordOf } from '../state.ts';
import { fingerprintOfReviewers } from '../subjects/cards.ts';
import type { Folds } from './shared.ts';
import { addSpend } from './shared.ts';

export const FINISH_FOLDS = {
  reviewed(state, { commit, final, round, findings, asked, cards, problem, spend }) {
    state.review = { commit, final, round, findings, asked, cards, problem, settled: false };
    for (const id of asked ?? [])
      Object.assign(recordOf(state, id), {
        reviewed: cards?.find((answer) => answer.id === id),
        lapsedSinceReview: false,
      });
    for (const { title, file, line, card } of findings)
      state.codePlaces[fingerprintOfReviewers(commit, title)] = { commit, file, line, card };
    delete state.reviewersFaults;
    if (state.wait?.reviewersFault) delete state.wait;
    if (final && findings.length > 0) state.reviewRounds = round;
    if (spend) addSpend(state, spend);
  },
  'review-settled': ({ review }) => Object.assign(review ?? {}, { settled: true }),
  met(state, { commit, checks, uncommitted, settles }) {
    if (settles !== undefined && state.met?.uncommitted) recordOf(state, settles).doubts = [];
    state.met = { commit, checks, uncommitted };
    state.reviewRounds = 0;
  },
} satisfies Partial<Folds>;
