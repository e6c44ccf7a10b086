import type { Card } from '../../board-adapter/index.ts';
import type { Reviewer } from '../agents/reviewer.ts';
import type { Choices } from '../cards/choose.ts';
import { planGoneDoubts } from '../cards/doubts.ts';
import { planLapses } from '../cards/evidence.ts';
import { isOpen } from '../cards/kinds.ts';
import type { Move } from '../cards/moves.ts';
import { applyMoves, readBoard } from '../cards/moves.ts';
import { planCriteria, syncCards } from '../cards/sync.ts';
import { readsBoard } from '../checks/results.ts';
import type { CriterionResult } from '../loop/dod.ts';
import { recordResults, runCriteria } from '../loop/dod.ts';
import { notReadyError } from '../loop/prepare.ts';
import { recordScore, scoreCriterion } from '../loop/score.ts';
import { isLoopsClaim } from '../loop/worker.ts';
import type { Confirmation } from './finish/clean-checkout.ts';
import { controlTip } from './judging/control.ts';
import type { AtTip } from './landing/tip.ts';
import { tipOf } from './landing/tip.ts';
import { tellFirstLook } from './looking/first-look.ts';
import { verifySuiteSeesWorkspace } from './looking/sight.ts';
import { planReviewFindings } from './review/findings.ts';
import { followUpSelections, verifySuiteEnds } from './selection/follow-up.ts';

/** Where the work stands at the branch's tip, as one worker sees it. Plain data. */
export interface Assessment extends Choices {
  worker: number;
  /** Absent until the DoD has been run in a clean checkout. */
  confirmation?: Confirmation | undefined;
  /** Absent where nothing is to be reviewed: there is no reviewer, or no work. */
  review?: { when: Reviewer['when']; commit: string; isUnderWay: boolean } | undefined;
  /** A card has moved since the criteria ran, and a criterion may read the board. */
  boardChanged: boolean;
}

/** The cards in the order in which they are picked, and who has each. */
function cardChoices({ loop, worker }: AtTip, cards: Card[]): Pick<Choices, 'cards' | 'claims'> {
  const claims: Choices['claims'] = {};
  for (const card of cards) {
    if (isLoopsClaim(loop, card.claimed_by)) claims[card.id] = card.claimed_by === worker.claim ? 'own' : 'worker';
    else if (loop.board.hasLiveClaim(card)) claims[card.id] = 'outside';
  }
  return { claims, cards: [...loop.board.inPickOrder(cards.filter(isOpen)), ...cards.filter((card) => !isOpen(card))] };
}

/** Runs the checks, and throws or waits where their results would say nothing about the code. */
async function runSoundChecks(tip: AtTip): Promise<void> {
  const { results } = tip;
  await verifySuiteEnds(tip);
  await controlTip(tip);
  await results.tryServices();
  if (results.notReady) throw notReadyError(results.notReady);
  await tellFirstLook(tip);
  await verifySuiteSeesWorkspace(tip);
}

/** The criteria's results, with the score's goal as one of them. */
async function checkCriteria({ loop, worker, status, results }: AtTip): Promise<CriterionResult[]> {
  await recordScore({ loop, worker, status }, results);
  const state = loop.ledger.read();
  const commands = await runCriteria(state, results);
  const wasRed = state.wasRed || commands.some(({ passed, broke }) => !passed && !broke);
  return [...commands, ...scoreCriterion({ ...state, wasRed })];
}

function reviewDue({ loop, worker, status }: AtTip): Assessment['review'] {
  const { kept, goalCards, frozen } = loop.ledger.read();
  const reviewer = worker.workspace.inGit && kept + goalCards.length > 0 && worker.reviewerFor?.(frozen.settings);
  return reviewer
    ? { when: reviewer.when, commit: status.head, isUnderWay: worker.cache.stepReview !== undefined }
    : undefined;
}

/** Runs the checks on the tip, brings the board up to date with them, and says where the work stands. */
export async function look(tip: AtTip, confirmation?: Confirmation): Promise<Assessment> {
  const { loop, worker, results, status } = tip;
  const commit = status.head;
  await runSoundChecks(tip);
  await followUpSelections(tip);
  applyMoves(loop, planReviewFindings(readBoard(loop)));
  results.forgetBoardReaders();
  await results.tests();
  // Asked for together, they make one trip to another machine.
  const { settings, criteria: dod } = loop.ledger.read().frozen;
  await results.all([...settings.verify, ...dod.map(({ command }) => command).filter((each) => !readsBoard(each))]);
  const synced = await syncCards({ loop, worker, results, commit });
  applyMoves(loop, await planGoneDoubts(loop, worker, commit));
  applyMoves(loop, await planLapses(readBoard(loop, synced.cards), results));
  const criteria = await checkCriteria(tip);
  const cards = applyMoves(loop, planCriteria(readBoard(loop, synced.cards), criteria), synced.cards);
  recordResults({ loop, worker, commit }, criteria, results, synced.findings.length);
  return {
    ...cardChoices(tip, cards),
    worker: worker.id,
    findings: synced.findings,
    criteria,
    confirmation,
    review: reviewDue(tip),
    boardChanged: false,
  };
}

/** Carries the moves out, and gives the assessment with the cards as they are then. No check runs. */
export function afterMoves(tip: AtTip, before: Assessment, moves: Move[], cards: Card[] = before.cards): Assessment {
  return { ...before, ...cardChoices(tip, applyMoves(tip.loop, moves, cards)), boardChanged: true };
}

/** Why the decision has to be made again: with this assessment, or with none where the branch has moved. */
export interface DecideAgain {
  kind: 'again';
  assessment?: Assessment;
}

export const again = (assessment: Assessment): DecideAgain => ({ kind: 'again', assessment });
export const TIP_HAS_MOVED: DecideAgain = { kind: 'again' };

export function hasManualChangeSince({ loop, manualChanges }: AtTip): boolean {
  return loop.ledger.read().manualChanges !== manualChanges;
}

/** The person may commit, or send a card back, while a check or the reviewer runs. */
export async function hasTipMoved(tip: AtTip): Promise<boolean> {
  const { loop, worker, status } = tip;
  return hasManualChangeSince(tip) || (worker.workspace.inGit && (await tipOf(loop)) !== status.head);
}
