import type { Card } from '../../board-adapter/index.ts';
import type { Reviewer } from '../agents/reviewer.ts';
import type { Choices } from '../cards/choose.ts';
import { isOpen } from '../cards/kinds.ts';
import type { Loop } from '../loop/loop.ts';
import { isLoopsClaim, type Worker } from '../loop/worker.ts';
import type { Confirmation } from './finish-line/confirm.ts';

/** Where the work stands at the branch's tip, as one worker sees it. Plain data. */
export interface Assessment extends Choices {
  worker: number;
  /** Absent until the DoD has been run on the commit alone. */
  confirmation?: Confirmation | undefined;
  /** Absent where nothing is to be reviewed: there is no reviewer, or no work. */
  review?: { when: Reviewer['when']; commit: string } | undefined;
  /** A card has moved since the criteria ran, and a criterion may read the board. */
  boardChanged: boolean;
}

function claimsOn(loop: Loop, worker: Worker, cards: Card[]): Choices['claims'] {
  const claims: Choices['claims'] = {};
  for (const card of cards) {
    if (isLoopsClaim(loop, card.claimed_by)) claims[card.id] = card.claimed_by === worker.claim ? 'own' : 'worker';
    else if (loop.board.hasLiveClaim(card)) claims[card.id] = 'outside';
  }
  return claims;
}

/** Reads, and writes nothing. */
export function assess(
  loop: Loop,
  worker: Worker,
  {
    cards,
    findings,
    criteria,
    confirmation,
    review,
  }: Omit<Choices, 'claims'> & Pick<Assessment, 'confirmation' | 'review'>,
): Assessment {
  return {
    worker: worker.id,
    cards: [...loop.board.inPickOrder(cards.filter(isOpen)), ...cards.filter((card) => !isOpen(card))],
    claims: claimsOn(loop, worker, cards),
    findings,
    criteria,
    confirmation,
    review,
    boardChanged: false,
  };
}
