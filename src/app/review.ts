import type { Card } from '../../board-adapter/index.ts';
import { awaitsNewStep, hasWrongTestClaim, isOpen, openDoubts } from '../cards/kinds.ts';
import { applyMoves } from '../cards/moves.ts';
import { noteBoardEdits } from '../cards/outside-edits.ts';
import { subjectFor } from '../cycle/landing/commit-message.ts';
import { applyManualChange } from '../cycle/landing/manual-change.ts';
import { savesPrefix, saveTree } from '../git/saves/saves.ts';
import type { Loop } from '../loop/loop.ts';
import { notice } from '../loop/loop.ts';
import { completeUnfinished } from '../runner/start/lease.ts';
import { cardsInFlight, type LoopState, stepsInFlight } from '../state/state.ts';
import { saysDone } from '../state/verdict.ts';
import { KnownError, Refusal } from '../system/errors.ts';
import { phrase } from '../system/templates.ts';
import { oneLine } from '../system/text.ts';
import { checkBranch } from './check-branch.ts';
import { type Caller, verifyIsPerson } from './person.ts';
import { eventsOf } from './views/events.ts';
import type { RestingCard } from './views/review/resting.ts';
import type { ReviewFacts } from './views/review/review.ts';
import { type ReviewItem, reviewFacts, reviewItem, waitingForReview } from './views/review/review.ts';
import { openWrongTestClaims } from './views/review/wrong-tests.ts';
import { isOnBranch, workOf } from './views/work.ts';

async function beforeVerdict(loop: Loop, act: string, caller: Caller): Promise<void> {
  verifyIsPerson(loop, act, caller);
  await completeUnfinished(loop);
  noteBoardEdits(loop);
}

function verifyIsReviewable(card: Card, state: LoopState): void {
  if (card.status !== 'review' && card.status !== 'done' && openDoubts(card, state).length === 0)
    throw new Refusal(`Card ${card.id} is in ${card.status}, not in review.`, { name: 'list-review' });
}

function approvable(loop: Loop, id: number, facts: ReviewFacts): ReviewItem {
  const [{ state }, card] = [facts, loop.board.get(id)];
  if (hasWrongTestClaim(card, state)) return reviewItem(card, facts);
  verifyIsReviewable(card, state);
  if (awaitsNewStep(card, state))
    throw new Refusal(
      `Card ${id} was sent back, and has had no new step since. To approve it as it is, move it to review first.`,
    );
  return reviewItem(card, facts);
}

function verifyNotInHand(loop: Loop, id: number): void {
  if (cardsInFlight(loop.ledger.read()).has(id))
    throw new Refusal(`An agent is at work on card ${id}.`, { name: 'suggest' });
}

/** The agent's edit of the test is taken. Where it made none, it may now make one. */
async function agreeThatTestIsWrong(loop: Loop, { id, title }: ReviewItem, caller: Caller): Promise<void> {
  verifyNotInHand(loop, id);
  const claim = (await openWrongTestClaims(loop)).find(({ card }) => card === id);
  if (claim?.diff) await adopt(loop, claim.cycle, caller);
  else
    await applyManualChange(loop, {
      kind: 'reject',
      card: id,
      title,
      note: phrase('card.test-is-wrong'),
      revert: [],
      mayEditTests: true,
    });
}

export interface Approval {
  /** Absent: all that wait, but for questions. */
  ids?: number[] | undefined;
  /** Of those, only the ones that nothing objects to. */
  onlyProven?: boolean | undefined;
}

/**
 * Moves the cards to done and settles their doubts. One that is not finished stays where it is. To approve a card that
 * asks about a test is to agree with its agent. Returns the cards as they were.
 */
export async function approve(
  loop: Loop,
  { ids, onlyProven }: Approval,
  caller: Caller = 'command',
): Promise<ReviewItem[]> {
  await beforeVerdict(loop, 'Approving a card', caller);
  const facts = await reviewFacts(loop);
  const named = ids ? [...new Set(ids)].map((id) => approvable(loop, id, facts)) : waitingForReview(facts);
  const items = named.filter(({ waits }) => !onlyProven || waits === 'proven');
  const questions = ids ? items.filter(({ waits }) => waits === 'question') : [];
  for (const item of questions) await agreeThatTestIsWrong(loop, item, caller);
  const others = items.filter((item) => !questions.includes(item)).map(({ id }) => id);
  if (others.length > 0) applyMoves(loop, [{ kind: 'approve', ids: others }]);
  return items;
}

export interface Rejection {
  /** The commit that takes the card's work back, where that was asked for. */
  reverted: string | null;
  /** The other cards that have lost their proof by it. */
  withdrawn: RestingCard[];
}

/** A revert may break other cards' proofs, and changes a score. The checks tell, unless a run is under way to do that. */
async function checkAfterRevert(loop: Loop, before: LoopState): Promise<RestingCard[]> {
  const lostSince = (): [Card, string][] => {
    const { lapsed } = loop.ledger.read();
    return loop.board.list().cards.flatMap((card) => {
      const why = !before.lapsed[card.id] && !isOpen(card) && lapsed[card.id];
      return why ? [[card, why]] : [];
    });
  };
  try {
    if (lostSince().length > 0 || before.score) await checkBranch(loop);
  } catch (error) {
    if (!(error instanceof KnownError)) throw error;
    notice(loop, `The checks could not be run after the revert. ${error.message}`);
  }
  return lostSince().map(([{ id, title }, why]) => ({ id, title, why }));
}

/** Sends a card back to todo. */
export async function reject(
  loop: Loop,
  id: number,
  { note, revert }: { note: string; revert?: boolean | undefined },
  caller: Caller = 'command',
): Promise<Rejection> {
  if (Buffer.byteLength(note) > 20_000) throw new Refusal('The note is over the limit of 20 KB. Shorten it.');
  const killed = loop.ledger.read().manualChange?.change;
  await beforeVerdict(loop, 'Rejecting a card', caller);
  const { cards, lastCommit } = loop.ledger.read();
  if (killed?.kind === 'reject' && killed.card === id && cards[id]?.sentBack)
    return { reverted: (killed.revert.length > 0 && lastCommit) || null, withdrawn: [] };
  const card = loop.board.get(id);
  if (!hasWrongTestClaim(card, loop.ledger.read())) verifyIsReviewable(card, loop.ledger.read());
  const facts = await reviewFacts(loop);
  const { commits, title } = reviewItem(card, facts);
  verifyNotInHand(loop, id);
  const reverted = await applyManualChange(loop, {
    kind: 'reject',
    card: id,
    title,
    note,
    revert: revert ? commits : [],
  });
  return { reverted: reverted ?? null, withdrawn: reverted ? await checkAfterRevert(loop, facts.state) : [] };
}

/** Puts a step that was undone on the branch after all. Returns its commit. */
export async function adopt(loop: Loop, cycle: number, caller: Caller = 'command'): Promise<string> {
  const killed = loop.ledger.read().manualChange?.change;
  await beforeVerdict(loop, 'Adopting a step', caller);
  const history = loop.ledger.history();
  const adopted = history.findLast((entry) => entry.type === 'adopted' && entry.cycle === cycle);
  if (killed?.kind === 'adopt' && killed.cycle === cycle && adopted?.type === 'adopted') return adopted.commit;
  const event = eventsOf(history).findLast((found) => found.type === 'cycle' && found.cycle === cycle);
  const judged = history.findLast((entry) => entry.type === 'verdict' && entry.cycle === cycle);
  if (event?.type !== 'cycle' || judged?.type !== 'verdict')
    throw new Refusal(`There is no finished cycle ${cycle}.`, { name: 'list-cycles' });
  if (isOnBranch(await workOf(loop), cycle)) throw new Refusal(`Cycle ${cycle} is on the branch already.`);
  const { tree, base, fileCount, files, report } = judged.verdict;
  if (fileCount === 0 || !loop.repository)
    throw new Refusal(`Cycle ${cycle} has no saved step.`, { name: 'list-cycles' });
  if (stepsInFlight(loop.ledger.read()).some((step) => step.cycle === cycle))
    throw new Refusal(`The step of cycle ${cycle} is still being worked on. Let it finish.`, { name: 'stop' });
  // The judged tree, since the saved ref may also hold what was written while the checks ran.
  const step = await saveTree(loop.root, `${savesPrefix(loop.project)}${cycle}`, tree, [base]);
  const subject = oneLine(report?.summary ?? subjectFor(event.title, files), 72);
  return (await applyManualChange(loop, {
    kind: 'adopt',
    cycle,
    card: event.card ?? undefined,
    step,
    subject,
    isUnfinished: !saysDone(judged.verdict),
  })) as string;
}
