import type { LastResults } from '../entries.ts';
import type { LoopState } from '../state.ts';
import { recordOf } from '../state.ts';
import type { Folds } from './shared.ts';
import { foldBroken, noteNewBest } from './shared.ts';

function foldResults(state: LoopState, { dod, passing, failing, findings, errors }: LastResults): void {
  state.lastResults = { dod, passing, failing, findings, errors };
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

export const CHECKS_FOLDS = {
  checked: foldResults,
  scored(state, { run, commit, score, standing: comparison }) {
    const {
      baseline = score.value,
      start = commit,
      tried = [],
      readingsBefore = {},
    } = state.score?.run === run ? state.score : {};
    state.score = { run, baseline, start, best: score.value, noise: score.noise, comparison, tried, readingsBefore };
  },
  'full-run'(state, { breaks }) {
    delete state.unverified;
    for (const { command, tests } of breaks) foldBroken(state, { command, tests });
    for (const broke of breaks) if (broke.card !== undefined) recordOf(state, broke.card).broke = broke;
    if (breaks.length > 0) delete state.best;
  },
  'red-before'(state, { tests }) {
    state.redBefore = tests;
  },
  byproducts(state, { paths }) {
    state.checkArtifacts = [...new Set([...state.checkArtifacts, ...paths])];
  },
  'sources-read'(state, { problem }) {
    state.sourceProblem = problem;
  },
} satisfies Partial<Folds>;
