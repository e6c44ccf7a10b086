import type { Card } from '../../board-adapter/index.ts';
import { awaitsNewStep, hasWrongTestClaim, openDoubts } from '../cards/kinds.ts';
import { applyMoves } from '../cards/moves.ts';
import { noteBoardEdits } from '../cards/outside-edits.ts';
import { subjectFor } from '../cycle/landing/commit-message.ts';
import { applyManualChange } from '../cycle/landing/manual-change.ts';
import { savesPrefix, saveTree } from '../git/saves/saves.ts';
import type { Loop } from '../loop/loop.ts';
import { completeUnfinished } from '../runner/start/lease.ts';
import { cardsInFlight, type LoopState, stepsInFlight } from '../state/state.ts';
import { Refusal } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import { type Caller, verifyIsPerson } from './person.ts';
import { eventsOf } from './views/events.ts';
import { type ReviewItem, reviewItem, waitingForReview } from './views/review.ts';
import { isOnBranch, type Work, workOf } from './views/work.ts';

async function beforeVerdict(loop: Loop, act: string, caller: Caller): Promise<void> {
  verifyIsPerson(loop, act, caller);
  await completeUnfinished(loop);
  noteBoardEdits(loop);
}

function verifyIsReviewable(card: Card, state: LoopState): void {
  if (card.status !== 'review' && card.status !== 'done' && openDoubts(card, state).length === 0)
    throw new Refusal(`Card ${card.id} is in ${card.status}, not in review.`, { name: 'list-review' });
}

function approvable(loop: Loop, id: number, work: Work): ReviewItem {
  const [state, card] = [loop.ledger.read(), loop.board.get(id)];
  verifyIsReviewable(card, state);
  if (awaitsNewStep(card, state))
    throw new Refusal(
      `Card ${id} was sent back, and has had no new step since. To approve it as it is, move it to review first.`,
    );
  return reviewItem(card, state, work);
}

/** Moves the cards to done and settles their doubts. One that is not finished stays where it is. */
export async function approve(loop: Loop, which: number[] | 'all', caller: Caller = 'command'): Promise<ReviewItem[]> {
  await beforeVerdict(loop, 'Approving a card', caller);
  const work = await workOf(loop);
  const items =
    which === 'all' ? await waitingForReview(loop) : [...new Set(which)].map((id) => approvable(loop, id, work));
  applyMoves(
    loop,
    items.map((card) => ({ kind: 'approve', card })),
  );
  return items;
}

/** Sends a card back to todo. Returns the commit that reverts its work, where that was asked for. */
export async function reject(
  loop: Loop,
  id: number,
  { note, revert }: { note: string; revert?: boolean | undefined },
  caller: Caller = 'command',
): Promise<string | undefined> {
  if (Buffer.byteLength(note) > 20_000) throw new Refusal('The note is over the limit of 20 KB. Shorten it.');
  const killed = loop.ledger.read().manualChange?.change;
  await beforeVerdict(loop, 'Rejecting a card', caller);
  const { cards, lastCommit } = loop.ledger.read();
  if (killed?.kind === 'reject' && killed.card === id && cards[id]?.sentBack)
    return killed.revert.length > 0 ? lastCommit : undefined;
  const card = loop.board.get(id);
  if (!hasWrongTestClaim(card, loop.ledger.read())) verifyIsReviewable(card, loop.ledger.read());
  const { commits, title } = reviewItem(card, loop.ledger.read(), await workOf(loop));
  if (cardsInFlight(loop.ledger.read()).has(id))
    throw new Refusal(`An agent is at work on card ${id}.`, { name: 'suggest' });
  return applyManualChange(loop, { kind: 'reject', card: id, title, note, revert: revert ? commits : [] });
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
  })) as string;
}
