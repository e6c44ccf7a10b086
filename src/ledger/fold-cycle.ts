import type { Entry, Opening, Spend, Verdict } from './entries.ts';
import { type LoopState, type OpenCycle, recordOf, settingsOf } from './state.ts';

const REJECTIONS_KEPT = 4;

export function noteNewBest(state: LoopState): void {
  state.callsWithoutProgress = 0;
  state.holds = 0;
  state.angleFailed = false;
}

export function addSpend(state: LoopState, { inputTokens = 0, outputTokens = 0, costUsd = 0 }: Spend = {}): void {
  state.spend.inputTokens += inputTokens;
  state.spend.outputTokens += outputTokens;
  state.spend.costUsd += costUsd;
  if (state.run) state.run.costUsd += costUsd;
}

export function foldOpening(state: LoopState, opening: Opening, at: number): void {
  const { cycle, worker, purpose, card, title, terms, workspace, base, suggestions } = opening;
  const pending = state.pending[worker];
  state.open[cycle] = {
    ...{ cycle, worker, purpose, card, title, terms, workspace, base, suggestions },
    openedAt: at,
    pin: pending?.pin ?? state.pin,
    repairs: pending?.repairs ?? 0,
    select: pending?.select,
    notices: [],
    reported: state.reported,
  };
  delete state.reported;
  state.firstOpenedAt ??= at;
  state.lastCycle = Math.max(state.lastCycle, cycle);
  // One worker may meet an outage while another is opening its cycle.
  const { kind, until = 0 } = state.wait ?? {};
  if ((kind !== 'limit' && kind !== 'backoff') || until <= at) delete state.wait;
}

/** An agent that ends its turn with no report is taken to be done. */
export function saysDone({ report, cutOff }: Verdict): boolean {
  return !cutOff && (report?.status ?? 'done') === 'done';
}

function foldCard(state: LoopState, card: number, { cycle }: OpenCycle, verdict: Verdict, commit?: string): void {
  const record = recordOf(state, card);
  const { outcome, report, reason } = verdict;
  record.next = report?.next ?? record.next;
  record.doubts.push(...verdict.doubts.filter((doubt) => !record.doubts.includes(doubt)));
  record.detail = outcome === 'rejected' ? verdict.detail : undefined;
  if (outcome === 'kept' || outcome === 'unchanged') record.unfinished = !saysDone(verdict);
  if (outcome === 'kept') {
    record.attempts = 0;
    record.worked = true;
    if (commit) record.commits.push(commit);
  } else if (verdict.attempt) record.attempts++;
  if (outcome === 'rejected' || outcome === 'error' || (outcome === 'unchanged' && report?.tried)) {
    const tried = report?.tried ?? report?.summary ?? verdict.files.slice(0, 5).join(', ');
    record.rejected = [...record.rejected, { cycle, tried, reason }].slice(-REJECTIONS_KEPT);
  }
}

function foldKept(state: LoopState, { card }: OpenCycle, verdict: Verdict, commit?: string): void {
  state.kept++;
  state.lastCommit = commit ?? state.lastCommit;
  if (settingsOf(state).mode === 'copilot') state.paused = 'copilot';
  if (verdict.score && state.score) {
    state.score = { ...state.score, best: verdict.score.value, commit: commit ?? state.score.commit };
    noteNewBest(state);
  }
  for (const [path, audit] of Object.entries(verdict.audit ?? {})) {
    if (audit) state.origins[path] ??= { commit: verdict.base, card };
    else delete state.origins[path];
  }
}

export function foldFinished(state: LoopState, entry: Extract<Entry, { type: 'cycle' }>, at: number): void {
  const open = state.open[entry.cycle];
  if (!open?.verdict || open.landing) return;
  const { verdict } = open;
  const { outcome, report } = verdict;
  open.landing = { commit: entry.commit, saved: entry.saved };
  state.cycles++;
  state.next = report?.next ?? state.next;
  addSpend(state, verdict.spend);
  if (outcome !== 'interrupted' && outcome !== 'error') state.delivered.push(...open.suggestions);
  state.flaky.push(...(verdict.flaky ?? []).map(({ id }) => id).filter((id) => !state.flaky.includes(id)));
  if (open.purpose === 'propose') {
    state.proposal = report?.criteria;
    return;
  }
  const conflict = outcome === 'repair' && !verdict.attempt;
  if (outcome !== 'interrupted' && !conflict) state.callsWithoutProgress++;
  if (open.purpose === 'angle' && outcome !== 'interrupted') {
    state.angleFailed = outcome !== 'kept' && !report?.cards?.length && !report?.promote?.length;
  }
  if (state.run) {
    state.run.cycles++;
    state.run.lastFinishedAt = at;
    if (outcome !== 'waiting' && !conflict)
      state.run.cyclesWithoutKeptStep = outcome === 'kept' ? 0 : state.run.cyclesWithoutKeptStep + 1;
  }
  if (outcome === 'repair' || outcome === 'waiting') {
    const repairs = open.repairs + (outcome === 'repair' && verdict.attempt ? 1 : 0);
    state.pending[open.worker] = { ...open, verdict, base: verdict.base, repairs };
  } else delete state.pending[open.worker];
  if (outcome === 'kept') foldKept(state, open, verdict, entry.commit);
  if (open.card !== undefined) foldCard(state, open.card, open, verdict, entry.commit);
}
