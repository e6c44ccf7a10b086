import { produce } from 'immer';
import {
  type Entry,
  incompleteWords,
  LEDGER_VERSION,
  type Overrides,
  type Stamped,
  type Standing,
  unreadableWords,
} from './entries.ts';
import { addDoubts, addSpend, foldBroken, foldFinished, foldOpening, noteNewBest, withCommit } from './fold-cycle.ts';
import { checksOf, type LoopState, openCycles, recordOf } from './state.ts';

type Folds = {
  [Type in Entry['type']]: (state: LoopState, entry: Extract<Stamped, { type: Type }>, at: number) => void;
};

function foldStanding(state: LoopState, { dod, passing, failing, findings, errors }: Standing): void {
  state.standing = { dod, passing, failing, findings, errors };
  if (dod.some(({ passed }) => !passed)) state.met = undefined;
  // A guessed test command that finds no test says as little about the goal as a green one.
  if (dod.some(({ passed, ranNoTest }) => !passed && !ranNoTest)) state.inferred = false;
  if (dod.some(({ passed, isScore, broke }) => !passed && !isScore && !broke)) state.wasRed = true;
  const now = {
    criteria: dod.filter(({ passed }) => passed).length,
    passing: passing ?? 0,
    findings,
    errors: errors ?? 0,
  };
  const best = state.best ?? now;
  const hasFewer = now.findings < best.findings || now.errors < best.errors;
  if (now.criteria > best.criteria || now.passing > best.passing || hasFewer) noteNewBest(state);
  state.best = {
    criteria: Math.max(now.criteria, best.criteria),
    passing: Math.max(now.passing, best.passing),
    findings: Math.min(now.findings, best.findings),
    errors: Math.min(now.errors, best.errors),
  };
}

function wake(state: LoopState): void {
  if (state.wait?.kind === 'hold' || state.wait?.kind === 'branch') delete state.wait;
  noteNewBest(state);
}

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

const FOLDS: Folds = {
  created: (state, { project, root }) => Object.assign(state, { project, root }),
  pinned(state, { pin, stamp, inferred, revised, proposed = [] }) {
    state.proposed.push(...proposed);
    if (inferred !== undefined || JSON.stringify(pin.criteria) !== JSON.stringify(state.pin.criteria)) {
      state.inferred = inferred ?? false;
      state.remarks = [];
      delete state.proposal;
      delete state.wasRed;
      delete state.best;
    }
    Object.assign(state, { pin, stamp });
    delete state.unadoptedEdit;
    if (revised) state.pinnedTerms = {};
  },
  'full-run'(state, { breaks }) {
    delete state.unverified;
    for (const { command, tests } of breaks) foldBroken(state, { command, tests });
    for (const broke of breaks) if (broke.card !== undefined) recordOf(state, broke.card).broke = broke;
    if (breaks.length > 0) delete state.best;
  },
  mended: (state, { card }) => delete recordOf(state, card).broke,
  corrected: (state, { command }) => state.proposed.push(command),
  imported() {
    // Only the next reading of that plan asks for it.
  },
  'red-before'(state, { tests }) {
    state.redBefore = tests;
  },
  'edit-held'(state, { stamp, difference }) {
    state.stamp = stamp;
    state.unadoptedEdit = difference.length > 0 ? difference : undefined;
  },
  'card-held'(state, { card, terms }) {
    state.pinnedTerms[card] ??= terms;
  },
  tuned({ run }, { overrides, by, message }) {
    if (!run) return;
    run.message = message ?? run.message;
    if (by === 'agent') run.asked = { ...run.asked, ...overrides };
    else {
      Object.assign(run.overrides, overrides);
      for (const name of Object.keys(overrides)) delete run.asked?.[name as keyof Overrides];
    }
  },
  branched(state, { branch, from, base }) {
    state.branch = { branch, from, base };
    state.lastCommit = base;
  },
  started(state, { driver, workspace, overrides, agent, sandboxed, workers = 1, remote }, at) {
    state.place = { workspace, workers, remote };
    state.sandboxed = sandboxed;
    const used = driver.kind === 'runner' ? state.used : undefined;
    state.run = {
      driver,
      workspace,
      overrides,
      agent,
      startedAt: at,
      cycles: 0,
      costUsd: 0,
      cyclesWithoutKeptStep: 0,
      ...used,
    };
    delete state.used;
    delete state.finishing;
    // A new run asks a reviewer again that gave no answer.
    if (state.review?.problem && state.review.final) delete state.review;
    delete state.reviewersFaults;
    if (state.paused !== 'copilot') delete state.paused;
    delete state.ended;
    delete state.wait;
    delete state.best;
    noteNewBest(state);
  },
  'chat-bound'(state, { chat }) {
    if (state.run?.driver.kind === 'chat') state.run.driver = { kind: 'chat', chat };
  },
  'stop-asked'(state, { afterCycle }) {
    if (state.run && state.run.stop !== 'now') state.run.stop = afterCycle ? 'after-cycle' : 'now';
  },
  finishing(state, { stamp }) {
    state.finishing = stamp;
  },
  'given-up': (state) => delete state.used,
  ended(state, { reason, message, diedAt, v }, at) {
    if (state.run && diedAt && !state.run.stop) {
      const { cycles, costUsd, reservedUsd, cyclesWithoutKeptStep, earlierMs = 0, startedAt } = state.run;
      state.used = {
        cycles,
        costUsd,
        reservedUsd,
        cyclesWithoutKeptStep,
        earlierMs: earlierMs + Math.max(0, diedAt - startedAt),
      };
    }
    // Version 1 had no entry for it.
    if (v === 1 && reason === 'dod') state.met = { commit: state.lastCommit ?? '', checks: checksOf(state.pin) };
    state.ended = { reason, message, at };
    if (state.paused !== 'copilot' || reason === 'dod') delete state.paused;
    delete state.run;
    delete state.wait;
  },
  paused(state, { cause }) {
    state.paused ??= cause;
  },
  continued(state) {
    // With nothing paused, going on means not sitting out the interval or the agent's wait.
    if (!state.paused) {
      delete state.run?.lastFinishedAt;
      for (const { verdict } of Object.values(state.pending)) delete verdict.until;
    }
    delete state.paused;
    delete state.wait;
    wake(state);
  },
  suggested: wake,
  waiting(state, { wait }) {
    state.wait = wait;
    if (wait.kind === 'hold') state.holds++;
    if (wait.reviewersFault) state.reviewersFaults = [...(state.reviewersFaults ?? []), wait.reviewersFault];
  },
  woke(state) {
    if (state.wait?.isForChecks) delete state.wait;
    wake(state);
  },
  noticed(state, { message, gone }) {
    if (gone) forgetCommits(state, gone);
    for (const open of openCycles(state)) if (!open.notices.includes(message)) open.notices.push(message);
  },
  byproducts(state, { paths }) {
    state.byproducts = [...new Set([...state.byproducts, ...paths])];
  },
  checked: foldStanding,
  scored(state, { run, commit, score, standing }) {
    const { baseline = score.value, start = commit, tried = [] } = state.score?.run === run ? state.score : {};
    state.score = { run, baseline, start, best: score.value, noise: score.noise, standing, tried };
  },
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
    addSpend(state, spend);
    if (state.open[cycle] && state.lastCycle === cycle) state.lastCycle--;
    delete state.open[cycle];
  },
  verdict: (state, { cycle, verdict }) => Object.assign(state.open[cycle] ?? {}, { verdict }),
  cycle: foldFinished,
  settled: (state, { cycle }) => delete state.open[cycle],
  dropped: (state, { worker }) => delete state.pending[worker],
  doubted(state, { card, doubts, closed, commit, ground, untilWork }) {
    const record = recordOf(state, card);
    addDoubts(record, doubts, commit);
    if (ground) for (const doubt of doubts) state.grounds[withCommit(doubt, commit)] = ground;
    if (untilWork) record.doubtsUntilWork = doubts;
    if (closed) record.closedInCycle = true;
  },
  'doubt-gone'(state, { doubt }) {
    for (const record of Object.values(state.cards)) record.doubts = record.doubts.filter((each) => each !== doubt);
    Object.assign(state.origins, state.grounds[doubt]?.excused);
    delete state.grounds[doubt];
  },
  reviewed(state, { commit, final, round, findings, problem, spend }) {
    state.review = { commit, final, round, findings, problem, settled: false };
    delete state.reviewersFaults;
    if (state.wait?.reviewersFault) delete state.wait;
    if (final && findings.length > 0) state.reviewRounds = round;
    addSpend(state, spend);
  },
  'review-settled': ({ review }) => Object.assign(review ?? {}, { settled: true }),
  audited(state) {
    state.origins = {};
  },
  'handed-off'(state, { card, proof, proven, persons }) {
    const fresh = { attempts: 0, rejected: [], detail: undefined, next: undefined, sentBack: undefined };
    Object.assign(recordOf(state, card), fresh, { handOff: { proof, proven, commit: state.lastCommit } });
    delete state.undone[card];
    // It may have been about this card.
    if (state.next?.card !== card) delete state.next;
    if (state.merging?.card === card) delete state.merging;
    if (persons) noteNewBest(state);
  },
  unproven: (state, { card, why }) => Object.assign(recordOf(state, card).handOff ?? {}, { proof: why, proven: false }),
  reopened: (state, { card }) => delete recordOf(state, card).handOff,
  blocked(state, { card }) {
    recordOf(state, card).attempts = 0;
  },
  approved: (state, { card, staysOpen }) =>
    Object.assign(
      recordOf(state, card),
      { doubts: [], closedInCycle: false },
      staysOpen ? {} : { sentBack: undefined },
    ),
  'sent-back'(state, { card, note, reverted }) {
    const record = Object.assign(recordOf(state, card), { sentBack: { note }, worked: false, attempts: 0 });
    Object.assign(record, { handOff: undefined, provingTests: undefined, callsWithoutChange: 0 });
    if (reverted) {
      Object.assign(record, { commits: [], doubts: [], addedTests: [], sentBack: { note, reverted: record.commits } });
      state.keptSteps = state.keptSteps.filter((step) => step.card !== card);
      state.lastCommit = reverted;
      delete state.standing;
    }
    wake(state);
  },
  adopted(state, { cycle, card, commit }) {
    // Adopted by a person, the commit is new on the branch, and the last check has not seen it.
    if (!state.open[cycle]) delete state.standing;
    state.lastCommit = commit;
    if (card === undefined) return;
    const record = Object.assign(recordOf(state, card), { worked: true, unfinished: false, attempts: 0 });
    if (!record.commits.includes(commit)) record.commits.push(commit);
  },
  amending(state, { amendment, base, mark }) {
    state.amending = { amendment, base, mark };
  },
  amended(state, { commit }) {
    if (commit) Object.assign(state, { standing: undefined, lastCommit: commit });
    delete state.amending;
  },
  'merge-asked'(state, { card, commit }) {
    state.merging = { card, commit };
    wake(state);
  },
  'sources-read'(state, { problem }) {
    state.sourceProblem = problem;
  },
  met(state, { commit, checks, uncommitted, settles }) {
    if (settles !== undefined && state.met?.uncommitted) recordOf(state, settles).doubts = [];
    state.met = { commit, checks, uncommitted };
    state.reviewRounds = 0;
  },
  unreadable: (state, { line }) => state.problems.push(unreadableWords(line)),
};

export function isKnownType(type: string): boolean {
  return Object.hasOwn(FOLDS, type);
}

/** The state after these entries. What they leave alone is shared with the state before, so `===` tells what changed. */
export function fold(before: LoopState, entries: Stamped[]): LoopState {
  return produce(before, (state) => {
    for (const entry of entries) {
      const apply = FOLDS[entry.type] as (state: LoopState, entry: Entry, at: number) => void;
      try {
        if (entry.v > LEDGER_VERSION) state.newer = true;
        else apply(state, entry, Date.parse(entry.at));
      } catch {
        state.problems.push(incompleteWords(entry));
      }
    }
  });
}
