import type { Card } from '../../board-adapter/index.ts';
import { openDoubts } from '../cards/kinds.ts';
import type { LoopState } from '../ledger/state.ts';
import type { Loop } from '../loop/loop.ts';
import { type ReviewItem, reviewDetail } from '../views/review.ts';

/** What the board shows of a card. It has no body, so that a thousand of them stay small. */
export interface CardSummary {
  id: number;
  title: string;
  status: string;
  priority: string;
  tags: string[];
  /** The reason, which may be empty. */
  blocked: string | null;
  claimed_by: string | null;
  depends_on: number[];
  updated: string;
  doubts: string[];
  /** It was handed off with a proof. */
  proven: boolean;
}

export type CardDetail = CardSummary & ReviewItem & { body: string; diff: string };

export function cardSummary(card: Card, state: LoopState): CardSummary {
  const { id, title, status, priority, tags, depends_on, updated } = card;
  return {
    ...{ id, title, status, priority, tags, depends_on, updated },
    blocked: card.blocked ? (card.block_reason ?? '') : null,
    claimed_by: card.claimed_by ?? null,
    doubts: openDoubts(card, state),
    proven: state.cards[id]?.handOff?.proven ?? false,
  };
}

/** In the order in which the loop would take them. */
export function cardSummaries(loop: Loop): CardSummary[] {
  const state = loop.ledger.read();
  return loop.board.inPickOrder(loop.board.list().cards).map((card) => cardSummary(card, state));
}

export async function cardDetail(loop: Loop, id: number): Promise<CardDetail> {
  return { ...cardSummary(loop.board.get(id), loop.ledger.read()), ...(await reviewDetail(loop, id)) };
}
