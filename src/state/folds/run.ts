import type { Overrides } from '../entries.ts';
import { checksOf } from '../state.ts';
import type { Folds } from './shared.ts';
import { noteNewBest, wake } from './shared.ts';

export const RUN_FOLDS = {
  started(state, { driver, workspace, overrides, agent, sandboxed, workers = 1, remote, wantsPullRequest }, at) {
    state.wantsPullRequest = wantsPullRequest;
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
  tuned({ run }, { overrides, by, message }) {
    if (!run) return;
    run.message = message ?? run.message;
    if (by === 'agent') run.asked = { ...run.asked, ...overrides };
    else {
      Object.assign(run.overrides, overrides);
      for (const name of Object.keys(overrides)) delete run.asked?.[name as keyof Overrides];
    }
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
  ended(state, { reason, message, advice, diedAt, v }, at) {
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
    if (v === 1 && reason === 'dod') state.met = { commit: state.lastCommit ?? '', checks: checksOf(state.frozen) };
    state.ended = { reason, message, advice, at };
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
  waiting(state, { wait }) {
    state.wait = wait;
    if (wait.kind === 'hold') state.timesStuck++;
    if (wait.reviewersFault) state.reviewersFaults = [...(state.reviewersFaults ?? []), wait.reviewersFault];
  },
  woke(state) {
    if (state.wait?.isForChecks || state.wait?.kind === 'pull_request') delete state.wait;
    wake(state);
  },
} satisfies Partial<Folds>;
