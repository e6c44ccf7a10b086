import type { Folds } from './shared.ts';
import { wake } from './shared.ts';

export const GOAL_FOLDS = {
  created: (state, { project, root }) => Object.assign(state, { project, root }),
  pinned(state, { pin: frozen, stamp, inferred, revised, proposed, v }) {
    state.proposed.push(...(proposed ?? []));
    if (proposed) delete state.unplanned;
    if (inferred !== undefined || JSON.stringify(frozen.criteria) !== JSON.stringify(state.frozen.criteria)) {
      state.inferred = inferred ?? false;
      // The person's own criteria take the place of the agent's, and its cards still wait. Version 4 dropped them too.
      if (inferred === undefined && state.proposal?.cards.length && v > 4) state.proposal.criteria = [];
      else Object.assign(state, { proposal: undefined, remarks: [] });
      delete state.wasRed;
      delete state.best;
    }
    Object.assign(state, { frozen, stamp });
    delete state.unadoptedEdit;
    if (revised) state.frozenCardSettings = {};
  },
  'plan-wanted'(state, { plan, boxes }) {
    state.unplanned = { plan, boxes };
    delete state.proposal;
  },
  planned(state, { cards, unseen = [], requirements, services }) {
    const { tests, verify } = state.frozen.settings;
    state.goalCards = [...new Set([...state.goalCards, ...cards])];
    state.unseenPermissions.push(...unseen);
    state.requirements = requirements ?? state.requirements;
    state.awaitedServices = services ?? state.awaitedServices;
    if (!tests) state.awaitedCommands ??= verify.length > 0 ? ['tests'] : ['tests', 'lint', 'typecheck', 'build'];
  },
  'taken-up'(state, { what }) {
    state.awaitedCommands = state.awaitedCommands?.filter((kind) => !what.includes(kind));
    if (what.includes('services')) state.awaitedServices = [];
  },
  corrected: (state, { command }) => state.proposed.push(command),
  imported(state, { plan, tasks }) {
    for (const { card, phase = '' } of tasks) state.phases[card] = `${plan}\n${phase}`;
  },
  'edit-held'(state, { stamp, difference }) {
    state.stamp = stamp;
    state.unadoptedEdit = difference.length > 0 ? difference : undefined;
  },
  suggested: wake,
} satisfies Partial<Folds>;
