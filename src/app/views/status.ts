import type { Card } from '../../../board-adapter/index.ts';
import { evidenceOf, unprovenCards } from '../../cards/evidence.ts';
import { countDoubts, DRAINED, isFeedback, isOpen, isWork, requiredCards, waitsForReview } from '../../cards/kinds.ts';
import { kindOf } from '../../cards/label.ts';
import { documentsStamp, readDocuments } from '../../config/documents.ts';
import type { FrozenSettings } from '../../config/settings.ts';
import { whyUnreviewed } from '../../cycle/review/findings.ts';
import { checkedCommitFile } from '../../loop/checked.ts';
import { settingsDifference } from '../../loop/frozen-settings.ts';
import type { Loop } from '../../loop/loop.ts';
import { runnerOf } from '../../loop/runner.ts';
import type { Interval, LastResults } from '../../state/entries.ts';
import { selectorOf } from '../../state/locate.ts';
import { brokenChecks, checksOf, type LoopState, openCycles, stepsInFlight } from '../../state/state.ts';
import { activityFile } from '../../state/store.ts';
import { Refusal } from '../../system/errors.ts';
import { readCache, readIfPresent } from '../../system/files.ts';
import type { Shown } from '../../system/messages.ts';
import { shown } from '../../system/messages.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { runningChecks } from './activity.ts';
import type { StartMoved } from './branch.ts';
import { branchFacts } from './branch.ts';
import { gainWords, percentGain } from './gain.ts';
import type { Phase } from './phase.ts';
import { phaseOfRun } from './phase.ts';
import type { CriterionStatus, PullRequestView } from './pull-request.ts';
import { pullRequestCriterion, pullRequestView } from './pull-request.ts';

export interface Status extends Shown, Omit<Phase, 'message'> {
  project: string;
  /** The DoD passed on the present tip, under the present checks, and no card is sent back or lacks evidence. */
  met: boolean;
  /** The same, without the pull request's checks. */
  met_here: boolean;
  pull_request: PullRequestView | null;
  /** Why the finished work has had no review, where one was due. The goal is then not met. */
  unreviewed: string | null;
  driver: 'runner' | 'chat' | null;
  pid: number | null;
  /** The runner died without ending its run. */
  crashed: boolean;
  cycles: number;
  kept: number;
  cost_usd: number;
  /** They are not in `cost_usd`. */
  turns_of_unknown_cost: number;
  /** All that was spent, failed turns included, divided by the kept steps. */
  cost_per_kept_step_usd: number | null;
  /** Those of the reviewer too. */
  calls: number;
  input_tokens: number;
  cached_input_tokens: number;
  output_tokens: number;
  doubts: number;
  /** How many of the goal's finished cards have no evidence, and which. */
  unproven: number;
  unproven_cards: { id: number; title: string; why: string }[];
  /** How many cards `review` lists. */
  to_review: number;
  dod: CriterionStatus[];
  failing_tests: number | null;
  /** `gain` is in per cent, with its interval; `gain_text` says how it was measured. */
  score: { baseline: number; best: number; gain: Interval | null; gain_text: string | null } | null;
  cards: Record<string, number>;
  blocked: { id: number; title: string; reason: string }[];
  start_moved: StartMoved | null;
  working: {
    worker: number;
    cycle: number;
    card: number | null;
    title: string;
    since: string;
    action: string | null;
  }[];
  /** The checks that have been running for a second or more, each with how far it is. */
  checking: string[];
  /** Edits to the checks that wait for `revise`. */
  held: string[];
  /** Files that cannot be read, and discovery commands that fail. */
  problems: string[];
  branch: string | null;
  /** Where the loop works, or last did. */
  workspace: 'checkout' | 'worktree' | null;
  anchor: string;
}

/** An edit that the next cycle will adopt is shown as adopted. Only then are the documents parsed. */
export async function shownSettings(
  loop: Loop,
  state: LoopState,
): Promise<{ frozen: FrozenSettings; held: string[]; problems: string[] }> {
  const pinned = { frozen: state.frozen, held: state.unadoptedEdit ?? [], problems: [] };
  if (documentsStamp(loop.anchor) === state.stamp) return pinned;
  try {
    const { frozen } = readDocuments(loop.anchor);
    const suspect = stepsInFlight(state).length > 0 || state.unadoptedEdit !== undefined;
    return suspect
      ? { ...pinned, held: settingsDifference(state.frozen, frozen).map(maskSecrets) }
      : { ...pinned, frozen };
  } catch (error) {
    if (error instanceof Refusal) return { ...pinned, problems: [error.message] };
    throw error;
  }
}

/** What has happened since the DoD last passed, if that verdict no longer stands. */
function whyOutdated(
  state: LoopState,
  frozen: FrozenSettings,
  cards: Card[],
  tip: string | undefined,
): string | undefined {
  const [required] = requiredCards(cards, state);
  if (required && isFeedback(required) && !state.cards[required.id]?.sentBack)
    return `${kindOf(required) === 'reviewer' ? "the reviewer's card" : 'card'} ${required.id} is open`;
  if (required)
    return required.id === state.merging?.card
      ? `card ${required.id} has a merge to resolve`
      : `card ${required.id} was sent back`;
  if (!state.met) return 'a check has failed';
  const work = frozen.criteria.some(({ command }) => command === DRAINED) && cards.find((card) => isWork(card, frozen));
  if (work) return `card ${work.id} was opened`;
  if (state.met.checks !== checksOf(frozen)) return 'the checks have changed';
  return state.met.commit === (tip ?? '') ? undefined : 'the branch has changed';
}

function dodOf(known: LastResults['dod'], frozen: FrozenSettings, state: LoopState): Status['dod'] {
  const score =
    frozen.settings.score && (known.find(({ isScore }) => isScore)?.command ?? `score of ${frozen.settings.score.run}`);
  const commands = [...frozen.criteria, ...brokenChecks(state, frozen)].map(({ command }) => command);
  return [...commands, ...(score ? [score] : [])].map(maskSecrets).map((command) => {
    const result = known.find((criterion) => criterion.command === command);
    return {
      command,
      passed: result?.passed ?? false,
      checked: result !== undefined,
      ...(result?.ranNoTest && { ran_no_test: true }),
    };
  });
}

function scoreOf({ score }: LoopState, tip: string | undefined): Status['score'] {
  if (!score) return null;
  const comparison = score.comparison?.commit === (tip ?? '') ? score.comparison : undefined;
  const gain = {
    gain: (comparison && percentGain(comparison)) ?? null,
    gain_text: comparison ? gainWords(comparison) : null,
  };
  return { baseline: score.baseline, best: score.best, ...gain };
}

function countByStatus(statuses: string[], cards: Card[]): Record<string, number> {
  const counts = new Map(statuses.map((status) => [status, 0]));
  for (const { status } of cards) counts.set(status, (counts.get(status) ?? 0) + 1);
  return Object.fromEntries(counts);
}

/** Reads only: it runs no check and takes no lock. */
export async function statusOf(loop: Loop): Promise<Status> {
  const state = loop.ledger.read();
  const { cards, broken } = loop.board.list();
  const { frozen, held, problems } = await shownSettings(loop, state);
  const runner = runnerOf(loop);
  const crashed = runner?.alive === false;
  const { tip, moved } = await branchFacts(loop);
  const doubts = countDoubts(cards, state);
  const outdated = whyOutdated(state, frozen, cards, tip);
  const unreviewed = whyUnreviewed(state) ?? null;
  const unproven = unprovenCards(cards, state);
  const remote = pullRequestCriterion(state, tip);
  const isMetHere = !outdated && !unreviewed && unproven.length === 0 && !(state.met?.uncommitted && doubts > 0);
  const met = isMetHere && remote.every(({ passed }) => passed);
  // Results are of one commit, unless a run is keeping them up to date.
  const checkedOn = state.met?.commit ?? readIfPresent(checkedCommitFile(loop));
  const isOld = !state.run && checkedOn !== undefined && state.branch !== undefined && checkedOn !== tip;
  const hasWork = cards.some((card) => isWork(card, frozen));
  const lastResults = ((!isOld && state.lastResults?.dod) || []).map((each) =>
    hasWork && each.command === DRAINED ? { ...each, passed: false } : each,
  );
  const dod = [...dodOf(lastResults, frozen, state), ...remote];
  const now = phaseOfRun(loop);
  if (now.reason === 'dod' && outdated && !unreviewed)
    now.message = {
      problem: `The last run met the goal, but ${outdated} since.`,
      action: { name: 'go-on', select: selectorOf(loop) },
    };
  if (now.reason === 'dod' && met && state.goalCards.length > 0 && !state.wantsPullRequest)
    now.message = 'The Definition of Done passes.';
  return {
    project: loop.project,
    ...now,
    ...shown(now.message),
    met,
    met_here: isMetHere,
    pull_request: pullRequestView(state),
    unreviewed,
    driver: crashed ? null : (state.run?.driver.kind ?? null),
    pid: runner?.alive ? runner.pid : null,
    crashed,
    cycles: state.cycles,
    kept: state.kept,
    cost_usd: Number(state.spend.costUsd.toFixed(6)),
    turns_of_unknown_cost: state.spend.turnsOfUnknownCost ?? 0,
    cost_per_kept_step_usd:
      state.kept && state.spend.costUsd ? Number((state.spend.costUsd / state.kept).toFixed(6)) : null,
    calls: state.spend.calls,
    input_tokens: state.spend.inputTokens,
    cached_input_tokens: state.spend.cachedInputTokens,
    output_tokens: state.spend.outputTokens,
    doubts,
    unproven: unproven.length,
    unproven_cards: unproven.map((card) => ({ id: card.id, title: card.title, why: evidenceOf(card, state).proof })),
    to_review: cards.filter((card) => waitsForReview(card, state)).length,
    dod,
    failing_tests: state.lastResults?.failing ?? null,
    score: scoreOf(state, tip),
    cards: countByStatus(loop.board.statuses(), cards),
    blocked: cards
      .filter((card) => card.blocked && isOpen(card))
      .map(({ id, title, block_reason = '' }) => ({ id, title, reason: block_reason })),
    start_moved: moved && { ...moved, card: cards.find((card) => card.id === state.merging?.card && isOpen(card))?.id },
    working: (crashed ? [] : openCycles(state)).map(({ worker, cycle, cards: [card], title, openedAt }) => {
      const activity = readCache<{ at: number; action: string }>(activityFile(loop.store, worker));
      const action = activity && activity.at >= openedAt ? activity.action : null;
      return { worker, cycle, card: card ?? null, title, since: new Date(openedAt).toISOString(), action };
    }),
    checking: state.run && !crashed ? runningChecks(loop) : [],
    held: [...held, ...Object.keys(state.frozenCardSettings).map((id) => `~ card ${id}: its proof or tags`)],
    problems: [
      ...problems,
      ...state.problems,
      ...(state.sourceProblem ? [`Discovery cannot look: ${state.sourceProblem}`] : []),
      ...broken.map(({ file, problem }) => `${file}: ${problem}`),
    ],
    branch: state.branch?.branch ?? null,
    workspace: state.place ? (state.place.workspace === 'checkout' ? 'checkout' : 'worktree') : null,
    anchor: loop.anchor,
  };
}
