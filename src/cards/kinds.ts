import type { Card } from '../../board-adapter/index.ts';
import { goalIsAboutMarkers, goalIsAboutTests, type Pin } from '../anchor/settings.ts';
import type { LoopState } from '../ledger/state.ts';
import { SCORE_CARD } from '../loop/dod.ts';
import { shortHash } from '../system/hash.ts';
import { maskSecrets } from '../system/secrets.ts';
import { oneLine } from '../system/text.ts';
import { hasTag, tagValue } from './terms.ts';

export const AGENT_TAG = 'by:agent';
export const RED_BEFORE_TAG = 'red-before';
export const DRAINED = 'goal-loop board drained';
export const DRAINED_LABEL = 'every card of the plan is finished';

/** The tag for a task's id in its plan, or for the key that a report gave a card. */
export function keyTag(key: string): string {
  return `key:${oneLine(key, 100).replace(/[\s,]+/g, '-')}`;
}

/** Work that someone asked for, as against a finding or a step to look over. */
export function isPlanned(card: Card): boolean {
  return !tagValue(card, 'fp') && !tagValue(card, 'cycle') && card.status !== 'archived';
}

export function isClosed(card: Pick<Card, 'status'>): boolean {
  return card.status === 'done' || card.status === 'archived';
}

/** Not yet handed off. */
export function isOpen(card: Pick<Card, 'status'>): boolean {
  return card.status === 'backlog' || card.status === 'todo' || card.status === 'in-progress';
}

export function isPersons(card: Card): boolean {
  return !tagValue(card, 'fp') && !hasTag(card, AGENT_TAG);
}

/** Markers, flaky tests and tests that were red before the run wait in backlog for a person or a report, so that they never come before the goal. */
export function isParked(card: Card, pin: Pin): boolean {
  if (card.status !== 'backlog') return false;
  const source = tagValue(card, 'source');
  if (hasTag(card, RED_BEFORE_TAG)) return !goalIsAboutTests(pin);
  return source === 'flaky' || (source === 'todo' && !goalIsAboutMarkers(pin));
}

export function redBeforeCards(cards: Card[], pin: Pin): Card[] {
  return cards.filter((card) => hasTag(card, RED_BEFORE_TAG) && isParked(card, pin));
}

/** What `board drained` counts. A criterion's card is left out, since that speaks for itself, and so is a disputed finding. */
export function isWork(card: Card, pin: Pin): boolean {
  return (
    isOpen(card) &&
    !isParked(card, pin) &&
    tagValue(card, 'source') !== 'criterion' &&
    !(isReviewers(card) && card.blocked)
  );
}

/** Nothing but new tests, or a command of its own, can show that it is finished. */
export function hasNoFinding(card: Card): boolean {
  return !tagValue(card, 'fp') || tagValue(card, 'source') === 'flaky' || isReviewers(card);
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
  return cards.find((card) => tagValue(card, 'fp') === COMMITTED);
}

export function isReviewers(card: Card): boolean {
  return tagValue(card, 'source') === 'reviewer';
}

/** The cards that were sent back, or made by `sync` or the reviewer. A green DoD does not excuse them. */
export function owedCards(cards: Card[], state: LoopState): Card[] {
  return cards.filter((card) => {
    const { sentBack, handOff, worked } = state.cards[card.id] ?? {};
    // Its proof is the confirming run, which only comes once nothing is owed.
    const awaitsProof = worked && tagValue(card, 'fp') === COMMITTED;
    const isAskedFor = state.merging?.card === card.id || (isReviewers(card) && !card.blocked);
    return isOpen(card) && (((sentBack ?? handOff) && !awaitsProof) || isAskedFor);
  });
}

/** The score's own card is, and so is an agent's idea where the score is all that is left. So is a new angle, with no card. */
export function isAboutScore(state: LoopState, card: Card | undefined): boolean {
  if (!card) return true;
  if (state.cards[card.id]?.sentBack) return false;
  const isAllThatIsLeft = state.standing?.dod.every(({ passed, isScore }) => passed || isScore) ?? false;
  return tagValue(card, 'fp') === SCORE_CARD || (hasTag(card, AGENT_TAG) && isAllThatIsLeft);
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

/** It is blocked since its agent calls a red test wrong. */
export function isDisputed(card: Card, state: LoopState): boolean {
  return isOpen(card) && Boolean(card.blocked) && state.cards[card.id]?.dispute !== undefined;
}
