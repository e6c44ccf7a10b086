import type { LoopState } from '../state.ts';
import { recordOf } from '../state.ts';
import type { Folds } from './shared.ts';
import { addDoubts, noteNewBest, wake, withCommit } from './shared.ts';

/** Until the branch is measured again, its score is the last reading from before these commits. */
function forgetGain({ score }: LoopState, [first = '']: string[]): void {
  if (score) score.best = score.readingsBefore[first] ?? score.best;
}

export const CARDS_FOLDS = {
  'card-held'(state, { card, terms: cardSettings }) {
    state.frozenCardSettings[card] ??= cardSettings;
  },
  lapsed(state, { cards }) {
    for (const id of Object.keys(cards).map(Number))
      if (!state.lapsed[id]) recordOf(state, id).lapsedSinceReview = true;
    state.lapsed = cards;
  },
  'weak-proof'(state, { card, command }) {
    recordOf(state, card).weakProof = command;
  },
  mended: (state, { card }) => delete recordOf(state, card).broke,
  doubted(state, { card, doubts, closed, commit, ground, untilWork }) {
    const record = recordOf(state, card);
    addDoubts(record, doubts, commit);
    if (ground) for (const doubt of doubts) state.doubtSubjects[withCommit(doubt, commit)] = ground;
    if (untilWork) record.doubtsUntilWork = doubts.map((doubt) => withCommit(doubt, commit));
    if (closed) record.closedInCycle = true;
  },
  'doubt-gone'(state, { doubt, wasConfirmed }) {
    for (const record of Object.values(state.cards)) record.doubts = record.doubts.filter((each) => each !== doubt);
    if (!wasConfirmed) Object.assign(state.origins, state.doubtSubjects[doubt]?.excused);
    delete state.doubtSubjects[doubt];
  },
  commented(state, { fingerprint, place }) {
    state.codePlaces[fingerprint] = place;
    wake(state);
  },
  audited(state) {
    state.origins = {};
  },
  'handed-off'(state, { card, proof, proven, persons }) {
    const fresh = { attempts: 0, rejected: [], detail: undefined, next: undefined, sentBack: undefined };
    Object.assign(recordOf(state, card), fresh, { handOff: { proof, proven, commit: state.lastCommit } });
    delete recordOf(state, card).wrongTestClaim;
    delete state.undone[card];
    // It may have been about this card.
    if (state.next?.card !== card) delete state.next;
    if (state.merging?.card === card) delete state.merging;
    if (persons) noteNewBest(state);
  },
  unproven: (state, { card, why }) => Object.assign(recordOf(state, card).handOff ?? {}, { proof: why, proven: false }),
  reopened: (state, { card }) => Object.assign(recordOf(state, card), { handOff: undefined, reviewed: undefined }),
  blocked(state, { card, reason }) {
    Object.assign(recordOf(state, card), { attempts: 0, blockedFor: reason });
  },
  approved: (state, { card, staysOpen }) =>
    Object.assign(
      recordOf(state, card),
      { doubts: [], closedInCycle: false },
      staysOpen ? {} : { sentBack: undefined },
    ),
  'sent-back'(state, { card, note, reverted }) {
    const record = Object.assign(recordOf(state, card), { sentBack: { note }, worked: false, attempts: 0 });
    Object.assign(record, { handOff: undefined, reviewed: undefined, provingTests: undefined, callsWithoutChange: 0 });
    if (record.wrongTestClaim) record.wrongTestClaim.isAnswered = true;
    if (reverted) {
      forgetGain(state, record.commits);
      Object.assign(record, { commits: [], doubts: [], addedTests: [], sentBack: { note, reverted: record.commits } });
      state.keptSteps = state.keptSteps.filter((step) => step.card !== card);
      state.lastCommit = reverted;
      delete state.lastResults;
    }
    wake(state);
  },
} satisfies Partial<Folds>;
