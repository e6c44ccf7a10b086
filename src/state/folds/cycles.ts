import { foldFinished, foldOpening } from './one-cycle.ts';
import type { Folds } from './shared.ts';
import { addSpend } from './shared.ts';

export const CYCLES_FOLDS = {
  opened: foldOpening,
  selected: (state, { cycle, paths, objective }) =>
    Object.assign(state.open[cycle] ?? {}, { select: { paths, objective } }),
  reported(state, { cycle, report }) {
    const holder = state.open[cycle] ?? state;
    holder.reported = { ...holder.reported, ...report };
    if (report.next) state.next = { text: report.next };
  },
  verified: (state, { cycle, tree }) => Object.assign(state.open[cycle] ?? {}, { verified: tree }),
  withdrawn(state, { cycle, spend }) {
    if (spend) addSpend(state, spend);
    if (state.open[cycle] && state.lastCycle === cycle) state.lastCycle--;
    delete state.open[cycle];
  },
  verdict: (state, { cycle, verdict }) => Object.assign(state.open[cycle] ?? {}, { verdict }),
  cycle: foldFinished,
  settled: (state, { cycle }) => delete state.open[cycle],
  dropped: (state, { worker }) => delete state.pending[worker],
} satisfies Partial<Folds>;
