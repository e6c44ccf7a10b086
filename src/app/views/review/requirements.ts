import type { Card } from '../../../../board-adapter/index.ts';
import { goalCardsOf } from '../../../cards/evidence.ts';
import { isOpen, isPersons, isPlanned } from '../../../cards/kinds.ts';
import { labelOf } from '../../../cards/label.ts';
import { cardNamed } from '../../../cards/reported.ts';
import type { ReviewFacts, ReviewItem } from './review.ts';
import { reviewItem } from './review.ts';
import { needsDecision } from './urgency.ts';

/** One thing that was asked, and the card that answers for it. */
export interface RequirementView {
  text: string;
  /** Null where it was left out of the plan, or its card is gone. */
  card: ReviewItem | null;
  left_out: string | null;
  /** It has no evidence, or something objects to its card. One that is still to be worked on needs nobody. */
  needs_you: boolean;
}

function viewOf(text: string, card: Card | undefined, facts: ReviewFacts, leftOut?: string): RequirementView {
  const item = card && !leftOut ? reviewItem(card, facts) : null;
  const isStuck = card !== undefined && isOpen(card) && card.blocked;
  return { text, card: item, left_out: leftOut ?? null, needs_you: !item || isStuck || needsDecision(item) };
}

/** The requirements of the accepted proposal, then each card that someone asked for and that covers none. Those that need the person come first. */
export function requirementsOf(facts: ReviewFacts): RequirementView[] {
  const { cards, state } = facts;
  // A requirement names its card as the proposal did: by key, id or title.
  const proposed =
    state.requirements.length > 0 ? goalCardsOf(cards, state).map((card) => ({ ...card, key: labelOf(card).key })) : [];
  const named = state.requirements.map(({ text, card = '', leftOut }) => {
    const found = cardNamed(card, proposed, cards);
    return viewOf(text, found && 'id' in found ? found : undefined, facts, leftOut);
  });
  const covering = new Set(named.map(({ card }) => card?.id));
  const others = cards.filter((card) => isPersons(card) && isPlanned(card) && !covering.has(card.id));
  const all = [...named, ...others.map((card) => viewOf(card.title, card, facts))];
  return all.sort((a, b) => Number(b.needs_you) - Number(a.needs_you));
}
