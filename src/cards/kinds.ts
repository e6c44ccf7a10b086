import type { Card } from '../../board-adapter/index.ts';
import type { Finding } from '../checks/findings/finding.ts';
import { type FrozenSettings, goalIsAboutTests } from '../config/settings.ts';
import { SCORE_CARD } from '../loop/dod.ts';
import type { LoopState } from '../state/state.ts';
import { cardsInFlight } from '../state/state.ts';
import { shortHash } from '../system/hash.ts';
import { maskSecrets } from '../system/secrets.ts';
import type { CardKind } from './label.ts';
import { findByFingerprint, kindOf, labelOf } from './label.ts';
import { SOURCES } from './sources/index.ts';

export const DRAINED = 'goal-loop board drained';
export const DRAINED_LABEL = 'every card of the plan is finished';

interface KindOfCard {
  /** It is work that someone asked for, as against a finding or a step to look over. */
  isPlanned?: true;
  /** A check tells when it is finished: its finding is gone. The others need new tests, or a command of their own. */
  endsWithFinding?: true;
  /** Someone finds fault with the work. A green DoD does not excuse it, and where the agent declines it, the person decides. */
  isFeedback?: true;
  /** Whether it waits in backlog for a person or a report, so that it never comes before the goal. */
  waitsInBacklog?: ((frozen: FrozenSettings) => boolean) | undefined;
}

const KINDS: Record<Exclude<CardKind, Finding['source']>, KindOfCard> = {
  planned: { isPlanned: true },
  idea: { isPlanned: true },
  step: {},
  criterion: { endsWithFinding: true },
  flaky: { waitsInBacklog: () => true },
  reviewer: { isFeedback: true },
  comment: { isFeedback: true },
  ci: { isFeedback: true },
  other: { endsWithFinding: true },
};

function traitsOf(card: Card): KindOfCard {
  const kind = kindOf(card);
  if (kind in KINDS) return KINDS[kind as keyof typeof KINDS];
  return { endsWithFinding: true, waitsInBacklog: SOURCES[kind as Finding['source']].waitsInBacklog };
}

export function isPlanned(card: Card): boolean {
  return traitsOf(card).isPlanned === true && card.status !== 'archived';
}

export function isClosed(card: Pick<Card, 'status'>): boolean {
  return card.status === 'done' || card.status === 'archived';
}

/** Not yet handed off. */
export function isOpen(card: Pick<Card, 'status'>): boolean {
  return card.status === 'backlog' || card.status === 'todo' || card.status === 'in-progress';
}

export function isPersons(card: Card): boolean {
  return kindOf(card) === 'planned';
}

/** It waits in backlog: as its kind does, or since its tests were red before the run. */
export function isParked(card: Card, frozen: FrozenSettings): boolean {
  if (card.status !== 'backlog') return false;
  if (labelOf(card).wasRedBefore) return !goalIsAboutTests(frozen);
  return traitsOf(card).waitsInBacklog?.(frozen) ?? false;
}

export function redBeforeCards(cards: Card[], frozen: FrozenSettings): Card[] {
  return cards.filter((card) => labelOf(card).wasRedBefore && isParked(card, frozen));
}

/** What `board drained` counts. A criterion's card is left out, since that speaks for itself, and so is feedback that the agent declined. */
export function isWork(card: Card, frozen: FrozenSettings): boolean {
  return isOpen(card) && !isParked(card, frozen) && kindOf(card) !== 'criterion' && !(isFeedback(card) && card.blocked);
}

/** Nothing but new tests, or a command of its own, can show that it is finished. */
export function hasNoFinding(card: Card): boolean {
  return !traitsOf(card).endsWithFinding;
}

/** The agent's criteria that it has corrected since, where the person has not adopted that yet. */
export function correctedCriteria({ proposed, unadoptedEdit = [] }: LoopState): string[] {
  return proposed.filter((command) => unadoptedEdit.includes(`- criterion: ${maskSecrets(command)}`));
}

/** The doubts on a card that still wait for a person. */
export function openDoubts(card: Card, state: LoopState): string[] {
  const record = state.cards[card.id];
  return record && (!isClosed(card) || record.closedInCycle) ? record.doubts : [];
}

export function countDoubts(cards: Card[], state: LoopState): number {
  return cards.reduce((sum, card) => sum + openDoubts(card, state).length, 0);
}

export function isBoardDrained(command: string): boolean {
  return /\bboard\b.*\bdrained\b/.test(command);
}

/** The fingerprint of the card for a DoD that passes in the working tree and fails on the commit. */
export const COMMITTED: string = shortHash('criterion', 'on the commit');

export function cardForCommit(cards: Card[]): Card | undefined {
  return findByFingerprint(cards, COMMITTED);
}

export function isFeedback(card: Card): boolean {
  return traitsOf(card).isFeedback === true;
}

/** It was sent back, was made by `sync`, or is feedback. A green DoD does not excuse it. */
function isRequired(card: Card, state: LoopState): boolean {
  if (!isOpen(card)) return false;
  if (state.merging?.card === card.id || (isFeedback(card) && !card.blocked)) return true;
  const { sentBack, handOff, worked } = state.cards[card.id] ?? {};
  // Its proof is the run on a clean checkout, which only comes once no card is required.
  const awaitsCleanCheckout = worked && labelOf(card).fingerprint === COMMITTED;
  return (sentBack ?? handOff) !== undefined && !awaitsCleanCheckout;
}

export function requiredCards(cards: Card[], state: LoopState): Card[] {
  return cards.filter((card) => isRequired(card, state));
}

/** A card that was sent back needs a new step that its agent calls done, whatever its proof says. */
export function mayBeHandedOff(card: Card, state: LoopState): boolean {
  const { broke, sentBack, worked, unfinished } = state.cards[card.id] ?? {};
  const isBeingWorkedOn = cardsInFlight(state).has(card.id);
  const needsNewStep = sentBack !== undefined && (!worked || unfinished);
  return isOpen(card) && !isBeingWorkedOn && !broke && !needsNewStep;
}

/** The score's own card is, and so is an agent's idea where the score is all that is left. So is a brainstorm, with no card. */
export function isAboutScore(state: LoopState, card: Card | undefined): boolean {
  if (!card) return true;
  if (state.cards[card.id]?.sentBack) return false;
  const isAllThatIsLeft = state.lastResults?.dod.every(({ passed, isScore }) => passed || isScore) ?? false;
  return labelOf(card).fingerprint === SCORE_CARD || (kindOf(card) === 'idea' && isAllThatIsLeft);
}

/** It is open again after a review, and no new step has been kept for it. */
export function awaitsNewStep(card: Card, state: LoopState): boolean {
  const record = state.cards[card.id];
  return isOpen(card) && (record?.handOff !== undefined || (record?.sentBack !== undefined && !record.worked));
}

/** The cards in review, and any other with a doubt, unless it was sent back. */
export function waitsForReview(card: Card, state: LoopState): boolean {
  return card.status === 'review' || (openDoubts(card, state).length > 0 && !awaitsNewStep(card, state));
}

/** Its agent calls a red test wrong, and the person has not answered. Unblocking the card is no answer. */
export function hasWrongTestClaim(card: Card, state: LoopState): boolean {
  const { wrongTestClaim: claim } = state.cards[card.id] ?? {};
  return isOpen(card) && claim !== undefined && !claim.isAnswered;
}
