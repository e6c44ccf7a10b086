import type { LoopState } from '../state.ts';
import { openCycles, recordOf } from '../state.ts';
import type { Folds } from './shared.ts';
import { wake } from './shared.ts';

function forgetCommits(state: LoopState, gone: string[]): void {
  for (const record of Object.values(state.cards)) {
    const commits = record.commits.filter((commit) => !gone.includes(commit));
    if (commits.length === record.commits.length) continue;
    Object.assign(record, { commits, worked: false, provingTests: undefined, callsWithoutChange: 0 });
    if (commits.length === 0) Object.assign(record, { doubts: [], addedTests: [] });
  }
  state.keptSteps = state.keptSteps.filter(({ commit = '' }) => !gone.includes(commit));
  // Otherwise a card that is handed off before the next step would rest on it.
  if (gone.includes(state.lastCommit ?? '')) delete state.lastCommit;
}

export const BRANCH_FOLDS = {
  branched(state, { branch, from, base, baseRef }) {
    state.branch = { branch, from, base, baseRef };
    state.lastCommit = base;
  },
  adopted(state, { cycle, card, commit }) {
    // Adopted by a person, the commit is new on the branch, and the last check has not seen it.
    if (!state.open[cycle]) delete state.lastResults;
    state.lastCommit = commit;
    if (card === undefined) return;
    const record = Object.assign(recordOf(state, card), { worked: true, unfinished: false, attempts: 0 });
    if (record.wrongTestClaim?.cycle === cycle) delete record.wrongTestClaim;
    if (!record.commits.includes(commit)) record.commits.push(commit);
  },
  amending(state, { amendment: change, base, mark }) {
    state.manualChange = { change, base, mark };
  },
  amended(state, { commit }) {
    if (commit) Object.assign(state, { lastResults: undefined, lastCommit: commit });
    state.manualChanges++;
    delete state.manualChange;
  },
  'merge-asked'(state, { card, commit }) {
    state.merging = { card, commit };
    wake(state);
  },
  'pull-request'(state, { pullRequest, isOver }) {
    state.pullRequest = pullRequest;
    if (isOver) state.wantsPullRequest = false;
  },
  noticed(state, { message, gone }) {
    if (gone) forgetCommits(state, gone);
    for (const open of openCycles(state)) if (!open.notices.includes(message)) open.notices.push(message);
  },
} satisfies Partial<Folds>;
