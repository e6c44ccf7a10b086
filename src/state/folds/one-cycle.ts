import type { Entry, Opening } from '../entries.ts';
import { type LoopState, recordOf, settingsOf } from '../state.ts';
import type { OpenCycle } from '../subjects/cycles.ts';
import { noTotals } from '../subjects/cycles.ts';
import type { Report, Verdict } from '../verdict.ts';
import { saysDone } from '../verdict.ts';
import { cardsJudged, nextGroupSize } from './groups.ts';
import { addCall, addDoubts, addSpend, foldBroken, noteNewBest, withCommit } from './shared.ts';

const REJECTIONS_KEPT = 4;
const SCORES_KEPT = 10;
const STEPS_KEPT = 8;

export function foldOpening(state: LoopState, opening: Opening, at: number): void {
  const { cycle, worker, purpose, cards, title, cardSettings, group, workspace, base, suggestions, goal } = opening;
  const pending = state.pending[worker];
  state.open[cycle] = {
    ...{ cycle, worker, purpose, cards, title, cardSettings, group, workspace, base, suggestions, goal },
    openedAt: at,
    frozen: pending?.frozen ?? state.frozen,
    repairs: pending?.repairs ?? 0,
    questioned: [...(pending?.questioned ?? []), ...(pending?.verdict.questioned ?? [])],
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

function foldCard(
  state: LoopState,
  card: number,
  { cycle, cards }: OpenCycle,
  verdict: Verdict,
  commit?: string,
): void {
  const record = recordOf(state, card);
  const { outcome, report, reason } = verdict;
  record.next = report?.next ?? (outcome === 'kept' ? undefined : record.next);
  // A doubt is about the step, and is put to the person once.
  if (card === cards[0]) addDoubts(record, verdict.doubts, verdict.grounds && commit);
  if (verdict.dispute) record.wrongTestClaim = { cycle, reason: verdict.dispute };
  record.detail = outcome === 'rejected' ? verdict.detail : undefined;
  record.log = outcome === 'rejected' ? verdict.log : undefined;
  if (outcome === 'kept' || outcome === 'unchanged') {
    const claimsDone = outcome === 'unchanged' && report !== undefined && saysDone(verdict);
    record.callsWithoutChange = claimsDone ? (record.callsWithoutChange ?? 0) + 1 : 0;
    record.unfinished = !saysDone(verdict);
    record.provingTests = verdict.testsByCard ? verdict.testsByCard[card] : verdict.provingTests;
    const hasNoneOfItsOwn = verdict.provingTests?.length && !record.provingTests?.length;
    record.testsNote = hasNoneOfItsOwn ? "The agent named no test of its step as this card's own." : verdict.testsNote;
  }
  if (outcome === 'kept') {
    record.attempts = 0;
    record.worked = true;
    record.doubts = record.doubts.filter((doubt) => !record.doubtsUntilWork?.includes(doubt));
    delete record.doubtsUntilWork;
    if (verdict.addedTests && cards.length === 1)
      record.addedTests = [...(record.addedTests ?? []), ...verdict.addedTests];
    if (commit) record.commits.push(commit);
  } else if (verdict.attempt && cards.length === 1) record.attempts++;
  if (
    outcome === 'rejected' ||
    outcome === 'error' ||
    (outcome === 'unchanged' && (report?.tried || verdict.wroteOnlyIgnored))
  ) {
    const tried = report?.tried ?? report?.summary ?? verdict.files.slice(0, 5).join(', ');
    record.rejected = [...record.rejected, { cycle, tried, reason }].slice(-REJECTIONS_KEPT);
  }
}

function foldScore(
  state: LoopState,
  { cycle, title }: OpenCycle,
  { score, outcome, report, files }: Verdict,
  commit?: string,
): void {
  if (!score || !state.score || outcome === 'repair') return;
  const what = report?.tried ?? report?.summary ?? (files.slice(0, 5).join(', ') || title);
  state.score.tried = [...state.score.tried, { cycle, what, score, kept: outcome === 'kept' }].slice(-SCORES_KEPT);
  if (outcome !== 'kept') return;
  if (commit) state.score.readingsBefore[commit] = state.score.best;
  Object.assign(state.score, { best: score.value, comparison: undefined });
  if (score.gained !== false) noteNewBest(state);
}

function foldKept(state: LoopState, { cards }: OpenCycle, verdict: Verdict, commit?: string): void {
  const [card] = cards;
  state.kept++;
  state.lastCard = card;
  if (verdict.selected)
    state.unverified = { since: state.unverified?.since ?? verdict.base, steps: (state.unverified?.steps ?? 0) + 1 };
  const { reason: summary, files, fileCount, tree } = verdict;
  state.keptSteps = [...state.keptSteps, { card, commit, tree, summary, files: files.slice(0, 4), fileCount }].slice(
    -STEPS_KEPT,
  );
  delete state.undone[card ?? 0];
  state.lastCommit = commit ?? state.lastCommit;
  if (settingsOf(state).mode === 'copilot') state.paused = 'copilot';
  state.wroteTests.push(...(verdict.wroteTests ?? []));
  for (const check of verdict.broke ?? []) foldBroken(state, { ...check });
  // What was broken on purpose is the new start, from which each fix is progress.
  if (verdict.broke) delete state.best;
  const excused: LoopState['origins'] = {};
  for (const [path, audit] of Object.entries(verdict.audit ?? {})) {
    const origin = { commit: verdict.base, card, ...state.origins[path] };
    (audit ? state.origins : excused)[path] = origin;
    if (!audit) delete state.origins[path];
  }
  for (const [doubt, ground] of Object.entries(verdict.grounds ?? {}))
    state.doubtSubjects[withCommit(doubt, commit)] = { ...ground, excused };
}

/** A suggestion that asked for another proposal is spent by it. One from before the first is also for the work. */
function foldProposal(state: LoopState, { cycle, suggestions, goal }: OpenCycle, report: Report | undefined): void {
  const { criteria = [], cards = [], requirements = [], services = [], leftOut = [] } = report ?? {};
  if (criteria.length + cards.length + leftOut.length === 0) return;
  const fresh = suggestions.filter((name) => !state.remarks.includes(name));
  if (state.proposal) state.delivered.push(...fresh);
  state.remarks.push(...fresh);
  state.proposal = {
    cycle,
    criteria,
    cards,
    requirements,
    services,
    leftOut,
    goal,
    isSecondTry: state.proposal !== undefined && state.proposal.goal === goal,
  };
}

/** Leaves in the cycle the cards that its verdict counts for, and shares its cost among them. */
function foldGroup(state: LoopState, open: OpenCycle, verdict: Verdict, at: number): void {
  const { group, cards: offered } = open;
  if (group) state.groupSizes[group] = nextGroupSize(state.groupSizes[group], group, open, verdict, at);
  open.cards = cardsJudged(open, verdict);
  open.returned = offered.filter((card) => !open.cards.includes(card));
  const payers = open.cards.length > 0 ? open.cards : offered;
  for (const record of payers.map((card) => recordOf(state, card))) {
    record.spend ??= noTotals();
    addCall(record.spend, verdict.spend, 1 / payers.length);
  }
}

export function foldFinished(state: LoopState, entry: Extract<Entry, { type: 'cycle' }>, at: number): void {
  const open = state.open[entry.cycle];
  if (!open?.verdict || open.landing) return;
  const { verdict } = open;
  const { outcome, report } = verdict;
  open.landing = { commit: entry.commit, saved: entry.saved };
  state.cycles++;
  addSpend(state, verdict.spend);
  if (open.purpose === 'propose') {
    foldProposal(state, open, report);
    return;
  }
  foldGroup(state, open, verdict, at);
  const [first] = open.cards;
  if (report?.next || outcome === 'kept') state.next = report?.next ? { text: report.next, card: first } : undefined;
  if (entry.saved && outcome !== 'kept')
    state.undone[first ?? open.returned?.[0] ?? 0] = { cycle: open.cycle, saved: entry.saved };
  if (outcome !== 'interrupted' && outcome !== 'error') state.delivered.push(...open.suggestions);
  state.flaky.push(...(verdict.flaky ?? []).map(({ id }) => id).filter((id) => !state.flaky.includes(id)));
  const conflict = outcome === 'repair' && !verdict.attempt;
  if (outcome !== 'interrupted' && !conflict) state.callsWithoutProgress++;
  if (open.purpose === 'brainstorm' && outcome !== 'interrupted') {
    state.brainstormFailed = outcome !== 'kept' && !report?.cards?.length && !report?.promote?.length;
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
  foldScore(state, open, verdict, entry.commit);
  if (outcome === 'kept') foldKept(state, open, verdict, entry.commit);
  for (const card of open.cards) foldCard(state, card, open, verdict, entry.commit);
}
