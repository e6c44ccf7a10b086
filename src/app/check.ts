import type { FindingChanges } from '../cards/match.ts';
import { compareWithFindings, planFindings } from '../cards/match.ts';
import { applyMoves, readBoard } from '../cards/moves.ts';
import { noteBoardEdits } from '../cards/outside-edits.ts';
import type { SourceResults } from '../cards/sources/index.ts';
import { allFindings, readSources } from '../cards/sources/index.ts';
import { readCommandFindings } from '../checks/findings/command-source.ts';
import type { Finding } from '../checks/findings/finding.ts';
import type { CheckResults } from '../checks/results.ts';
import type { Version } from '../checks/run-checks.ts';
import { measureScore } from '../checks/score.ts';
import { type CriterionResult, recordResults, runCriteria } from '../loop/dod.ts';
import { noteSettingsEdits } from '../loop/frozen-settings.ts';
import { branchOf, type Loop } from '../loop/loop.ts';
import { otherCopy } from '../loop/other-versions.ts';
import { scoreCriterion } from '../loop/score.ts';
import { freshResults, makeWorker, privateWorker, type Worker } from '../loop/worker.ts';
import { verifyCheckable } from '../runner/start/start.ts';
import { isInside } from '../state/paths.ts';
import { Refusal } from '../system/errors.ts';
import { git, isAncestor, resolveCommit } from '../system/git.ts';
import { findRepository } from '../system/repository.ts';
import { maskSecrets } from '../system/secrets.ts';
import { workspacesFolder } from '../workspace/copy/places.ts';

function workspaceHere(loop: Loop): string | undefined {
  const path = findRepository(process.cwd())?.root;
  return path && isInside(workspacesFolder(loop.root, loop.project), path) ? path : undefined;
}

/** Called from one of the loop's workspaces, as a criterion is, it looks at that; otherwise at the checkout. */
function workerHere(loop: Loop): Worker {
  // A check that the loop itself started must leave the ledger alone.
  if (process.env.GOAL_LOOP_ANCHOR !== loop.anchor) noteSettingsEdits(loop, { strict: true });
  const path = workspaceHere(loop);
  return makeWorker(loop, path ? { ref: { kind: 'private', path } } : {});
}

/** The tip of the loop's branch, where the loop works in a workspace and the folder at hand lacks its work. */
export async function tipToCheck(loop: Loop): Promise<Version | undefined> {
  const { root, repository, ledger } = loop;
  if (!repository || ledger.read().place?.workspace === 'checkout' || workspaceHere(loop)) return undefined;
  const commit = await resolveCommit(root, `refs/heads/${branchOf(loop)}`);
  if (!commit || (await isAncestor(root, commit, 'HEAD'))) return undefined;
  return { commit, tree: await git(root, ['rev-parse', `${commit}^{tree}`]) };
}

/** Runs the frozen DoD on `tip` in a workspace, or else on the files as they are. */
export async function checkDod(loop: Loop, tip?: Version): Promise<CriterionResult[]> {
  const here = workerHere(loop);
  const worker = tip ? privateWorker(loop, { id: 1 }) : here;
  verifyCheckable(loop);
  const state = loop.ledger.read();
  const { score } = state.frozen.settings;
  if (state.frozen.criteria.length === 0 && !score) {
    throw new Refusal(
      'The Definition of Done is empty. Write criteria in LOOP.md, or let goal-loop run have some proposed.',
    );
  }
  const results = freshResults(worker, state.frozen, tip);
  const reading = score && (await measureScore(score, results));
  const scored =
    reading && 'value' in reading
      ? scoreCriterion(state, reading.value)
      : scoreCriterion(state).map((result) => ({ ...result, passed: false }));
  const criteria = [...(await runCriteria(state, results)), ...scored];
  // Once there is a branch, the checkout may be somewhere else, and the last results are the loop's to keep.
  if (!state.run && !state.branch) recordResults({ loop, worker, commit: '' }, criteria, results, 0);
  return criteria;
}

export interface Discovery {
  findings: Finding[];
  plan: FindingChanges;
  problems: string[];
  /** A source could not look, so having no findings proves nothing. */
  blind: boolean;
}

/** Asks the sources about `tip` in a workspace, or else about the files as they are. */
async function askSources(loop: Loop, tip?: Version): Promise<{ sources: SourceResults; results: CheckResults }> {
  const ask = async (worker: Worker): ReturnType<typeof askSources> => {
    const results = freshResults(worker, loop.ledger.read().frozen, tip);
    return { results, sources: await readSources({ loop, worker, results, commit: '' }, loop.board.list().cards) };
  };
  const here = workerHere(loop);
  if (!tip) return ask(here);
  // Markers are read from files, and the agent's workspace may be in use.
  const copy = otherCopy(loop, privateWorker(loop, { id: 1 }));
  return copy.use(async () => {
    try {
      await copy.checkOut(tip.commit);
      return await ask(makeWorker(loop, { ref: { kind: 'private', path: copy.root } }));
    } finally {
      await copy.remove();
    }
  });
}

/** One pass of discovery by hand. It changes the board only with `apply`. */
export async function discover(loop: Loop, { apply }: { apply: boolean }): Promise<Discovery> {
  if (apply && loop.ledger.read().run)
    throw new Refusal(`${loop.project} is running, and discovers by itself after each cycle. To look, add --dry-run.`);
  const { sources, results } = await askSources(loop, await tipToCheck(loop));
  const plan = loop.ledger.transact(() => {
    const board = readBoard(loop, apply ? noteBoardEdits(loop) : undefined);
    const changes = compareWithFindings(board, sources, { topUp: false });
    if (apply) applyMoves(loop, planFindings(changes, board));
    return changes;
  });
  const problems = [...sources.values()].flatMap(({ problem }) => problem ?? []);
  const someCommandFailed = [...results.known.values()].some(({ result }) => !result.passed);
  return { findings: allFindings(sources), plan, problems, blind: problems.length > 0 && someCommandFailed };
}

export async function commandSourceProblem(loop: Loop): Promise<string | undefined> {
  const worker = workerHere(loop);
  const { frozen } = loop.ledger.read();
  const { problem } = readCommandFindings(await freshResults(worker, frozen).all(frozen.discovery.commands));
  return problem && maskSecrets(problem);
}
