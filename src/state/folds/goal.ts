import type { Folds } from './shared.ts';
import { wake } from './shared.ts';

export const GOAL_FOLDS = {
  created: (state, { project, root }) => Object.assign(state, { project, root }),
  pinned(state, { pin: frozen, stamp, inferred, revised, proposed = [] }) {
    state.proposed.push(...proposed);
    if (inferred !== undefined || JSON.stringify(frozen.criteria) !== JSON.stringify(state.frozen.criteria)) {
      state.inferred = inferred ?? false;
      state.remarks = [];
      delete state.proposal;
      delete state.wasRed;
      delete state.best;
    }
    Object.assign(state, { frozen, stamp });
    delete state.unadoptedEdit;
    if (revised) state.frozenCardSettings = {};
  },
  corrected: (state, { command }) => state.proposed.push(command),
  imported() {
    // Only the next reading of that plan asks for it.
  },
  'edit-held'(state, { stamp, difference }) {
    state.stamp = stamp;
    state.unadoptedEdit = difference.length > 0 ? difference : undefined;
  },
  suggested: wake,
} satisfies Partial<Folds>;
