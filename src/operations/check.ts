import { isInside } from '../anchor/paths.ts';
import { applyPlan, type Plan, planCards } from '../cards/match.ts';
import { noteBoardEdits } from '../cards/outside-edits.ts';
import { allFindings, readSources } from '../cards/sources.ts';
import { measureScore } from '../checks/score.ts';
import { readCommandFindings } from '../discovery/command-source.ts';
import type { Finding } from '../discovery/finding.ts';
import { type CriterionResult, recordStanding, runCriteria } from '../loop/dod.ts';
import type { Loop } from '../loop/loop.ts';
import { notePinEdits } from '../loop/pin.ts';
import { scoreCriterion } from '../loop/score.ts';
import { freshResults, makeWorker, type Worker } from '../loop/worker.ts';
import { verifyCheckable } from '../run/start.ts';
import { Refusal } from '../system/errors.ts';
import { findRepository } from '../system/repository.ts';
import { maskSecrets } from '../system/secrets.ts';
import { workspacesFolder } from '../workspace/copy/places.ts';

/** Called from one of the loop's workspaces, as a criterion is, it looks at that; otherwise at the checkout. */
function workerHere(loop: Loop): Worker {
  // A check that the loop itself started must leave the ledger alone.
  if (process.env.GOAL_LOOP_ANCHOR !== loop.anchor) notePinEdits(loop, { strict: true });
  const path = findRepository(process.cwd())?.root;
  const inWorkspace = path !== undefined && isInside(workspacesFolder(loop.root, loop.project), path);
  return makeWorker(loop, inWorkspace ? { ref: { kind: 'private', path } } : {});
}

/** Runs the pinned DoD on the files as they are. */
export async function checkDod(loop: Loop): Promise<CriterionResult[]> {
  const worker = workerHere(loop);
  verifyCheckable(loop);
  const state = loop.ledger.read();
  const { score } = state.pin.settings;
  if (state.pin.criteria.length === 0 && !score) {
    throw new Refusal(
      'The Definition of Done is empty. Write criteria in LOOP.md, or let goal-loop run have some proposed.',
    );
  }
  const results = freshResults(worker, state.pin);
  const reading = score && (await measureScore(score, results));
  const scored =
    reading && 'value' in reading
      ? scoreCriterion(state, reading.value)
      : scoreCriterion(state).map((result) => ({ ...result, passed: false }));
  const criteria = [...(await runCriteria(state, results)), ...scored];
  // Once there is a branch, the checkout may be somewhere else, and the standing is the loop's to keep.
  if (!state.run && !state.branch) recordStanding({ loop, worker, commit: '' }, criteria, results, 0);
  return criteria;
}

export interface Discovery {
  findings: Finding[];
  plan: Plan;
  problems: string[];
  /** A source could not look, so having no findings proves nothing. */
  blind: boolean;
}

/** One pass of discovery by hand. It changes the board only with `apply`. */
export async function discover(loop: Loop, { apply }: { apply: boolean }): Promise<Discovery> {
  const worker = workerHere(loop);
  const state = loop.ledger.read();
  if (apply && state.run)
    throw new Refusal(`${loop.project} is running, and discovers by itself after each cycle. To look, add --dry-run.`);
  const results = freshResults(worker, state.pin);
  const sources = await readSources(loop, worker, results, '', loop.board.list().cards);
  const plan = loop.ledger.transact(() => {
    const cards = apply ? noteBoardEdits(loop) : loop.board.list().cards;
    const planned = planCards(cards, sources, loop.ledger.read(), { topUp: false });
    if (apply) applyPlan(loop, planned, cards);
    return planned;
  });
  const problems = Object.values(sources).flatMap(({ problem }) => problem ?? []);
  const someCommandFailed = [...results.known.values()].some(({ result }) => !result.passed);
  return { findings: allFindings(sources), plan, problems, blind: problems.length > 0 && someCommandFailed };
}

export async function commandSourceProblem(loop: Loop): Promise<string | undefined> {
  const worker = workerHere(loop);
  const { pin } = loop.ledger.read();
  const { problem } = readCommandFindings(await freshResults(worker, pin).all(pin.discovery.commands));
  return problem && maskSecrets(problem);
}
