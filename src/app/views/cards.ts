import type { Card } from '../../../board-adapter/index.ts';
import { hasWrongTestClaim, isPlanned } from '../../cards/kinds.ts';
import { labelOf } from '../../cards/label.ts';
import { settingsOnCard, withVerify } from '../../cards/settings.ts';
import { ownText } from '../../cards/text.ts';
import type { Loop } from '../../loop/loop.ts';
import { costWords } from './cost.ts';
import { type Change, changeOfCommit, subjectOf } from './diff/change.ts';
import type { Feedback } from './review/feedback.ts';
import { type RestingCard, restingOn } from './review/resting.ts';
import type { ReviewFacts } from './review/review.ts';
import { type ReviewItem, reviewDetail, reviewFacts, reviewItem } from './review/review.ts';
import type { Waits } from './review/urgency.ts';

/** What the board shows of a card. It has no body, so that a thousand of them stay small. */
export interface CardSummary {
  id: number;
  title: string;
  key: string | null;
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
  waits: Waits;
  /** Where it is a finding or a comment: whose. */
  feedback_by: Feedback['by'] | null;
  /** How many of those stand against its work. */
  objection_count: number;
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
  /** For a finding or a comment: the branch's change to the file that it is about. */
  subject: Change | null;
}

export function cardSummary(card: Card, facts: ReviewFacts): CardSummary {
  const { id, title, status, priority, tags, depends_on, updated } = card;
  const { key, doubts, proven, commits, waits, feedback, objections } = reviewItem(card, facts);
  return {
    ...{ id, title, key, status, priority, tags, depends_on, updated, doubts, proven, waits },
    blocked: card.blocked ? (card.block_reason ?? '') : null,
    claimed_by: card.claimed_by ?? null,
    parent: card.parent ?? null,
    planned: isPlanned(card),
    has_commits: commits.length > 0,
    feedback_by: feedback?.by ?? null,
    objection_count: objections.length,
  };
}

/** In the order in which the loop would take them. */
export async function cardSummaries(loop: Loop): Promise<CardSummary[]> {
  const facts = await reviewFacts(loop);
  return loop.board.inPickOrder(facts.cards).map((card) => cardSummary(card, facts));
}

export async function cardDetail(loop: Loop, id: number): Promise<CardDetail> {
  const [card, facts] = [loop.board.get(id), await reviewFacts(loop)];
  const detail = await reviewDetail(loop, id, facts);
  const { state, work } = facts;
  const changes: Change[] = [];
  for (const commit of work.ofCard.get(id) ?? []) changes.push(await changeOfCommit(loop, commit, detail));
  return {
    ...{ ...cardSummary(card, facts), ...detail, changes },
    subject: detail.feedback && (await subjectOf(loop, detail.feedback)),
    text: withVerify(ownText(card), ''),
    verify: labelOf(card).fingerprint ? null : (settingsOnCard(card).verify ?? ''),
    cost_words: detail.cost && costWords(detail.cost),
    resting: await restingOn(loop, id),
    question: (hasWrongTestClaim(card, state) && state.cards[id]?.wrongTestClaim) || null,
  };
}
