import { compareScores, meetsGoal } from '../checks/comparison.ts';
import type { CheckResults } from '../checks/results.ts';
import { gain, measurer, measureScore, rounded, type ScoreProblem, targetScore } from '../checks/score.ts';
import type { ScoreSettings } from '../config/settings.ts';
import { checksOf, type LoopState } from '../state/state.ts';
import type { Score } from '../state/verdict.ts';
import { InfraError, Refusal } from '../system/errors.ts';
import { resolveCommit } from '../system/git.ts';
import { maskSecrets } from '../system/secrets.ts';
import { oneLine } from '../system/text.ts';
import { CheckoutWorkspace } from '../workspace/checkout-workspace.ts';
import type { TreeStatus } from '../workspace/workspace.ts';
import type { CriterionResult } from './dod.ts';
import type { Loop } from './loop.ts';
import { otherCopy, resultsIn } from './other-versions.ts';
import type { Worker } from './worker.ts';

const BUILDS = /\b(build|compile|make|tsc)\b/;

function aimOf(score: ScoreSettings): string {
  const { goal, better } = score;
  if (!goal) return `as ${better === 'lower' ? 'low' : 'high'} as it goes`;
  return goal.percent ? `${goal.value}% ${better}` : `${better === 'lower' ? '<=' : '>='} ${rounded(goal.value)}`;
}

/**
 * The score's goal as a criterion: met by the last comparison, or else by a `value` that was measured by hand. With
 * no goal it leaves the end to a DoD that was red, and otherwise never passes.
 */
export function scoreCriterion(state: LoopState, value?: number): CriterionResult[] {
  const { score } = state.frozen.settings;
  if (!score) return [];
  const target = state.score || !score.goal?.percent ? targetScore(score, state.score?.baseline ?? 0) : undefined;
  const isMet =
    value === undefined ? state.score?.comparison?.met : target !== undefined && gain(score, target, value) >= 0;
  const shown = value ?? state.score?.best;
  return [
    {
      command: `score of ${score.run} ${aimOf(score)}`,
      passed: (score.goal ? isMet : state.wasRed) ?? false,
      output: shown === undefined ? '' : `${rounded(shown)}`,
      durationMs: 0,
      isScore: true,
    },
  ];
}

/** A worker between two steps, and how its files stand. */
interface Scoring {
  loop: Loop;
  worker: Worker;
  status: TreeStatus;
}

/** The commit in a workspace, built as `verify` builds it. Undefined where it cannot be made ready. */
export async function scoringOn(
  { loop, worker }: Pick<Scoring, 'loop' | 'worker'>,
  commit: string,
  which: 'spare' | 'checks' = 'spare',
): Promise<CheckResults | undefined> {
  if (!worker.workspace.inGit || !(await resolveCommit(loop.root, commit))) return undefined;
  try {
    const results = await resultsIn({ loop, worker }, otherCopy(loop, worker, which), commit, {
      label: `on ${commit.slice(0, 7)}`,
    });
    await results.all([':', ...results.frozen.settings.verify.filter((command) => BUILDS.test(command))]);
    return results.notReady ? undefined : results;
  } catch (error) {
    if (error instanceof InfraError) return undefined;
    throw error;
  }
}

function refuse({ run }: ScoreSettings, { problem, output }: ScoreProblem): never {
  throw new Refusal(
    `The score command \`${run}\` ${problem} (${oneLine(output)}). Make it exit 0 and print a number last.`,
  );
}

interface Measured {
  result: Awaited<ReturnType<typeof compareScores>>;
  failsOnCommit?: string;
}

/** Where the commit fails, or falls short without the files that agents left out of it, the working tree is tried too. */
async function measureTip(
  { worker: { workspace } }: Scoring,
  score: ScoreSettings,
  {
    old,
    now,
    inTree,
    earlier,
  }: Record<'old' | 'now', CheckResults | undefined> & { inTree: CheckResults; earlier: Score },
): Promise<Measured> {
  const run = (side: CheckResults): Promise<Measured['result']> =>
    compareScores(score, { old: old && measurer(score, old), now: measurer(score, side), earlier }, meetsGoal(score));
  const result = await run(now ?? inTree);
  if (!now) return { result };
  if ('problem' in result)
    return { result: await run(inTree), failsOnCommit: maskSecrets(`${result.problem}\n${result.output}`) };
  const hasLeftOut = workspace instanceof CheckoutWorkspace && workspace.own.leftOut.list().length > 0;
  // Only a commit that is surely short of the goal can blame those files.
  const isShort =
    score.goal && gain(score, targetScore(score, result.old.value) ?? 0, result.now.value) < -result.now.noise;
  const here = hasLeftOut && isShort && (await run(inTree));
  return here && 'answer' in here && here.answer
    ? { result: here, failsOnCommit: `${rounded(result.now.value)}` }
    : { result };
}

/** Measures the baseline once, and each new tip against the starting commit, both in workspaces. */
export async function recordScore(scoring: Scoring, inTree: CheckResults): Promise<void> {
  const { loop, status } = scoring;
  const { frozen } = loop.ledger.read();
  const { score } = frozen.settings;
  if (!score) return;
  const [commit, checks] = [status.head, checksOf(frozen)];
  if (loop.ledger.read().score?.run !== score.run) {
    const reading = await measureScore(score, inTree);
    if ('problem' in reading) refuse(score, reading);
    loop.ledger.append({ type: 'scored', run: score.run, commit, score: reading });
  }
  const { score: known, kept } = loop.ledger.read();
  if (!known || (known.comparison?.commit === commit && known.comparison.checks === checks)) return;
  const isUntouched = commit === known.start && (scoring.worker.workspace.inGit || kept === 0);
  if (isUntouched && !(scoreCriterion(loop.ledger.read(), known.best)[0]?.passed && score.goal)) return;

  const earlier = { value: known.baseline, noise: known.noise };
  const old = await scoringOn(scoring, known.start);
  // A private workspace's checks see the commit alone as it is.
  const tip = scoring.worker.ref.kind === 'private' ? undefined : await scoringOn(scoring, commit, 'checks');
  const { result, failsOnCommit } = await measureTip(scoring, score, { old, now: tip, inTree, earlier });
  if ('problem' in result) refuse(score, result);
  const { answer: met, now, gain: gained, pairs, afresh } = result;
  const comparison = { commit, checks, met, old: result.old.value, gain: gained, pairs, afresh, failsOnCommit };
  loop.ledger.append({ type: 'scored', run: score.run, commit, score: now, standing: comparison });
}
