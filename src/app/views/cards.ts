import type { Card } from '../../../board-adapter/index.ts';
import { hasWrongTestClaim, isPlanned, waitsForReview } from '../../cards/kinds.ts';
import { labelOf } from '../../cards/label.ts';
import { settingsOnCard, withVerify } from '../../cards/settings.ts';
import { ownText } from '../../cards/text.ts';
import type { Loop } from '../../loop/loop.ts';
import type { LoopState } from '../../state/state.ts';
import { type Change, changeOfCommit } from './change.ts';
import { costWords } from './cost.ts';
import { type RestingCard, restingOn } from './resting.ts';
import { type ReviewItem, reviewDetail, reviewItem } from './review.ts';
import { type Work, workOf } from './work.ts';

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
  parent: number | null;
  /** Someone asked for it, as against a finding. */
  planned: boolean;
  updated: string;
  doubts: string[];
  /** It was handed off with a proof, which still holds. */
  proven: boolean;
  has_commits: boolean;
  /** Why it waits for the person's review, if it does. */
  waits: 'question' | 'doubt' | 'unproven' | 'proven' | null;
}

export interface CardDetail extends CardSummary, ReviewItem {
  body: string;
  /** The body without its finding, its proof and the loop's notes. */
  text: string;
  /** Null for a finding, which can have no command of its own. */
  verify: string | null;
  diff: string;
  changes: Change[];
  cost_words: string | null;
  resting: RestingCard[];
  /** The agent's case against a red test. */
  question: { cycle: number; reason: string } | null;
}

export function cardSummary(card: Card, state: LoopState, work: Work): CardSummary {
  const { id, title, status, priority, tags, depends_on, updated } = card;
  const { doubts, proven, commits } = reviewItem(card, state, work);
  const why = doubts.length > 0 ? 'doubt' : proven ? 'proven' : 'unproven';
  return {
    ...{ id, title, status, priority, tags, depends_on, updated, doubts, proven },
    blocked: card.blocked ? (card.block_reason ?? '') : null,
    claimed_by: card.claimed_by ?? null,
    parent: card.parent ?? null,
    planned: isPlanned(card),
    has_commits: commits.length > 0,
    waits: hasWrongTestClaim(card, state) ? 'question' : waitsForReview(card, state) ? why : null,
  };
}

/** In the order in which the loop would take them. */
export async function cardSummaries(loop: Loop): Promise<CardSummary[]> {
  const [work, state] = [await workOf(loop), loop.ledger.read()];
  return loop.board.inPickOrder(loop.board.list().cards).map((card) => cardSummary(card, state, work));
}

export async function cardDetail(loop: Loop, id: number): Promise<CardDetail> {
  const [card, work, detail] = [loop.board.get(id), await workOf(loop), await reviewDetail(loop, id)];
  const state = loop.ledger.read();
  const changes: Change[] = [];
  for (const commit of work.commits?.filter((each) => each.cards.includes(id)) ?? [])
    changes.push(await changeOfCommit(loop, commit, detail.doubts));
  return {
    ...{ ...cardSummary(card, state, work), ...detail, changes },
    text: withVerify(ownText(card), ''),
    verify: labelOf(card).fingerprint ? null : (settingsOnCard(card).verify ?? ''),
    cost_words: detail.cost && costWords(detail.cost),
    resting: await restingOn(loop, id),
    question: (hasWrongTestClaim(card, state) && state.cards[id]?.wrongTestClaim) || null,
  };
}
