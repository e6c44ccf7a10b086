import { isOpen } from '../../cards/kinds.ts';
import { cardsProvedBy } from '../../cycle/landing/manual-change.ts';
import type { Loop } from '../../loop/loop.ts';
import { listSome } from '../../system/text.ts';
import { workOf } from './work.ts';

export interface RestingCard {
  id: number;
  title: string;
  why: string;
}

/** The other cards that rest on this one's commits, for a person who may revert those. */
export async function restingOn(loop: Loop, id: number): Promise<RestingCard[]> {
  const { commits = [] } = await workOf(loop);
  const own = commits.filter(({ cards }) => cards.includes(id));
  if (!own[0]) return [];
  const files = new Set(own.flatMap((commit) => commit.files));
  const later = commits.slice(commits.indexOf(own[0]));
  const proved = (
    await cardsProvedBy(
      loop,
      id,
      own.map((commit) => commit.id),
    )
  ).map((card) => card.id);
  return loop.board.list().cards.flatMap((card) => {
    const theirs = card.id === id ? [] : later.filter((commit) => commit.cards.includes(card.id));
    const shared = [...new Set(theirs.flatMap((commit) => commit.files.filter((file) => files.has(file))))];
    const why =
      (theirs.some((commit) => own.includes(commit)) &&
        'it shares a commit with this card, so a revert takes its work too') ||
      (proved.includes(card.id) && 'the same commit proves it, so a revert opens it again') ||
      (shared.length > 0 && `it changed ${listSome(shared)} afterwards`) ||
      (card.depends_on.includes(id) && (theirs.length > 0 || !isOpen(card)) && 'it builds on this card');
    return why ? { id: card.id, title: card.title, why } : [];
  });
}
