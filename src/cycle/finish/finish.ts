import { goalCardsOf, planBrokenProofs } from '../../cards/evidence.ts';
import { readBoard } from '../../cards/moves.ts';
import type { Stop } from '../../loop/limits.ts';
import type { LoopState } from '../../state/state.ts';
import { decide } from '../decide.ts';
import { tidyAfterChecks } from '../judging/check-artifacts.ts';
import type { AtTip } from '../landing/tip.ts';
import type { Assessment, DecideAgain } from '../look.ts';
import { afterMoves, again, hasTipMoved, look, TIP_HAS_MOVED } from '../look.ts';
import { verifyGoalIsNotAboutChanges } from '../looking/first-look.ts';
import { runReviewer } from '../review/run.ts';
import { confirmOnCommit } from './clean-checkout.ts';
import { giveVerdict } from './verdict.ts';

/** Where the suite is a criterion, the run in the clean checkout is a whole one anyway. */
function needsWholeSuite({ unverified, frozen }: LoopState, { criteria }: Assessment): boolean {
  return unverified !== undefined && !criteria.some(({ command }) => command === frozen.settings.tests?.run);
}

/** Work that fails in a clean checkout is not worth a review. */
function needsReview(state: LoopState, { review, confirmation, cards }: Assessment): boolean {
  const { review: last } = state;
  const wasAskedOfAll = last?.problem || goalCardsOf(cards, state).every(({ id }) => last?.asked?.includes(id));
  const isReviewed = last?.final && last.commit === review?.commit && wasAskedOfAll;
  return review !== undefined && !isReviewed && !confirmation?.fault;
}

/**
 * The goal looks met. This makes sure of that, in four stages, and ends the run. A stage that finds more work hands
 * the decision back.
 */
export async function finish(tip: AtTip, first: Assessment): Promise<Stop | DecideAgain> {
  const { ledger } = tip.loop;
  let assessment = first;
  const stillLooksMet = (): boolean => decide(ledger.read(), assessment, Date.now()).kind === 'finish';

  // 1. The whole suite, where steps were judged by a part of it.
  if (needsWholeSuite(ledger.read(), assessment)) {
    await tip.results.allTests();
    assessment = await look(tip);
    if (!stillLooksMet()) return again(assessment);
  }

  // 2. The cards' own commands, and a clean checkout of the commit, which is what a colleague gets.
  if (!assessment.confirmation) {
    const reopened = await planBrokenProofs(readBoard(tip.loop), tip.results);
    if (reopened.length > 0) return again(afterMoves(tip, assessment, reopened));
    await verifyGoalIsNotAboutChanges(tip);
    const confirmation = await confirmOnCommit(tip);
    if (await hasTipMoved(tip)) return TIP_HAS_MOVED;
    if (!confirmation) return again(await look(tip));
    assessment = { ...assessment, confirmation };
    if (!stillLooksMet()) return again(assessment);
  }

  // 3. The reviewer, on the whole diff.
  while (needsReview(ledger.read(), assessment)) {
    await tidyAfterChecks(tip);
    await tip.worker.queueLock.without(() => runReviewer(tip, true));
    if (await hasTipMoved(tip)) return TIP_HAS_MOVED;
    assessment = await look(tip, assessment.confirmation);
    if (!stillLooksMet()) return again(assessment);
  }

  // 4. The verdict.
  return giveVerdict(tip, assessment);
}
