import { relative, resolve } from 'node:path';
import { commentOnLine } from '../../app/comment.ts';
import { adopt, approve, reject } from '../../app/review.ts';
import { movedAdvice } from '../../app/terminal/status.ts';
import { yellow } from '../../app/terminal/style.ts';
import { restingOn } from '../../app/views/review/resting.ts';
import type { ReviewItem } from '../../app/views/review/review.ts';
import { statusOf } from '../../app/views/status.ts';
import { isOpen, waitsForReview } from '../../cards/kinds.ts';
import type { Loop } from '../../loop/loop.ts';
import { branchOf } from '../../loop/loop.ts';
import { selectorOf } from '../../state/locate.ts';
import { Refusal } from '../../system/errors.ts';
import { count, oneLine } from '../../system/text.ts';
import { type Answer, call, NOTHING } from './views.ts';

export type VerdictFlags = { all?: boolean; proven?: boolean; note?: string; revert?: boolean };

/** What is left to do after a verdict, where no run is under way to do it. */
async function whatNext(loop: Loop): Promise<string[]> {
  const state = loop.ledger.read();
  if (state.run || loop.board.list().cards.some((card) => waitsForReview(card, state))) return [];
  const { met, start_moved } = await statusOf(loop);
  if (!met) return [`To go on: ${call(loop, 'run')}`];
  if (start_moved) return [movedAdvice(start_moved, selectorOf(loop))];
  return [`Nothing else waits. To wrap up: ${call(loop, 'finish')}`];
}

function approvalLine(loop: Loop, item: ReviewItem, wasNamed: boolean): string {
  const { id, title, status, doubts, waits, feedback } = item;
  const judged = count(doubts.length, 'doubt');
  if (waits === 'question' && wasNamed)
    return `You agree that card ${id}'s test is wrong. The card is in ${loop.board.get(id).status}.`;
  if (isOpen(item)) return `Accepted ${judged} on card ${id}, which is not finished and stays in ${status}.`;
  if (feedback?.state === 'waits') return `Dismissed card ${id}: ${oneLine(title)}`;
  return `Approved card ${id}${doubts.length > 0 ? `, with ${judged}` : ''}: ${oneLine(title)}`;
}

export async function approveCards(loop: Loop, ids: number[], { all, proven }: VerdictFlags): Promise<Answer> {
  if (ids.length > 0 === Boolean(all || proven))
    throw new Refusal('Give the ids of the cards to approve, or --all, or --proven.');
  const items = await approve(loop, { ids: ids.length > 0 ? ids : undefined, onlyProven: proven });
  const lines = items.map((item) => approvalLine(loop, item, ids.length > 0));
  const none = proven ? 'No proven card waits that nothing objects to.' : NOTHING;
  return [items, lines.length > 0 ? [...lines, ...(await whatNext(loop))] : [none]];
}

export async function rejectCard(loop: Loop, id: number, { note = '', revert }: VerdictFlags): Promise<Answer> {
  const resting = await restingOn(loop, id);
  const { reverted, withdrawn } = await reject(loop, id, { note, revert });
  const commits = reverted
    ? `Its commits are reverted in ${reverted.slice(0, 7)}.`
    : revert
      ? 'It has no commit of its own to revert.'
      : 'Its commits stay on the branch.';
  const said = `Card ${id} is back in todo${note && ', and its next brief carries your note'}. ${commits}`;
  const others = resting.map((card) => `Card ${card.id} rests on them: ${oneLine(card.why)}.`);
  const lost = withdrawn.map((card) => yellow(`Card ${card.id} has lost its proof: ${oneLine(card.why, 600)}`));
  return [{ id, reverted, resting, withdrawn }, [said, ...others, ...lost, ...(await whatNext(loop))]];
}

export async function adoptCycle(loop: Loop, cycle: number): Promise<Answer> {
  const commit = await adopt(loop, cycle);
  return [{ cycle, commit }, [`Cycle ${cycle} is on ${branchOf(loop)} as ${commit.slice(0, 7)}.`]];
}

export async function addComment(loop: Loop, place: string, { note = '' }: VerdictFlags): Promise<Answer> {
  const [, file, line] = /^(.+):(\d{1,9})$/s.exec(place) ?? [];
  if (!file) throw new Refusal('Name the line as FILE:LINE, such as src/app.js:12.');
  const path = relative(loop.root, resolve(file));
  const { id } = await commentOnLine(loop, { path, line: Number(line), text: note });
  const next = loop.ledger.read().run ? [] : [`To have it worked on: ${call(loop, 'run')}`];
  return [{ id }, [`Your comment is card ${id}, and its brief has that code.`, ...next]];
}
