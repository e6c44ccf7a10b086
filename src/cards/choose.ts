import type { Card } from '../../board-adapter/index.ts';
import type { Finding } from '../checks/findings/finding.ts';
import { type CriterionResult, criterionFingerprint } from '../loop/dod.ts';
import { cardsInFlight, type LoopState } from '../state/state.ts';
import { goalCardsOf } from './evidence.ts';
import { correctedCriteria, hasWrongTestClaim, isBoardDrained, isOpen, isParked, requiredCards } from './kinds.ts';
import { findByFingerprint, kindOf, labelOf } from './label.ts';
import { FINDING_IS_BACK } from './match.ts';
import type { Move } from './moves.ts';
import { cardForCriterion } from './new-cards.ts';

/** All that choosing a card depends on, besides the ledger's state. */
export interface Choices {
  /** The open ones are in the board's pick order. */
  cards: Card[];
  findings: Finding[];
  criteria: CriterionResult[];
  /** Who has a claim on a card: this worker, another of the loop's, or someone else. */
  claims: Record<number, 'own' | 'worker' | 'outside'>;
}

export type Choice = { kind: 'card'; card: Card } | { kind: 'move'; move: Move };

const isCriterions = (card: Card): boolean => kindOf(card) === 'criterion';

function filesOf(card: Card, findings: Finding[]): string[] {
  const fingerprint = labelOf(card).fingerprint;
  if (fingerprint) return findings.find((finding) => finding.fingerprint === fingerprint)?.files ?? [];
  return `${card.title} ${card.body.slice(0, 2000)}`.match(/[\w./-]*\w\.[a-z]{1,5}\b/g) ?? [];
}

/** The first of the next few whose files no other worker is in; else simply the first. */
function awayFromOthers(queue: Card[], taken: Card[], findings: Finding[]): Card | undefined {
  if (taken.length === 0) return queue[0];
  const busy = new Set(taken.flatMap((card) => filesOf(card, findings)));
  return queue.slice(0, 50).find((card) => !filesOf(card, findings).some((file) => busy.has(file))) ?? queue[0];
}

/** Whether a red criterion may only be waiting for a card that is blocked. A card for it would hand that work out again. */
function waitsForPerson(command: string, cards: Card[], state: LoopState): boolean {
  const isBlocked = (card: Card): boolean => isOpen(card) && Boolean(card.blocked);
  const { tests, verify } = state.frozen.settings;
  const isCause = (card: Card): boolean =>
    command === tests?.run
      ? kindOf(card) === 'tests' || hasWrongTestClaim(card, state)
      : kindOf(card) === 'diagnostics' && verify.includes(command);
  return goalCardsOf(cards, state).some(isBlocked) || cards.filter(isBlocked).some(isCause);
}

/** The card to work on: the one in hand, then todo, then backlog, then one for a red criterion. */
export function chooseCard(state: LoopState, { cards, findings, criteria, claims }: Choices): Choice | undefined {
  const inFlight = cardsInFlight(state);
  const unfinished = new Set(cards.filter(isOpen).map(({ id }) => id));
  const isFree = (card: Card): boolean =>
    isOpen(card) &&
    !card.blocked &&
    !inFlight.has(card.id) &&
    claims[card.id] !== 'outside' &&
    // One that a person put in progress is theirs, claimed or not.
    (card.status !== 'in-progress' || card.claimed_by !== undefined || state.cards[card.id]?.sentBack !== undefined) &&
    !card.depends_on.some((id) => unfinished.has(id));
  const red = criteria.filter(({ passed }) => !passed);
  const wanted =
    red.length > 0
      ? cards.filter((card) => !isCriterions(card) || (state.cards[card.id]?.sentBack ?? state.cards[card.id]?.broke))
      : requiredCards(cards, state);
  const free = wanted.filter(isFree);
  const inHand = free.find(({ id, status }) => status === 'in-progress' && claims[id] === 'own');
  const taken = cards.filter(({ id }) => inFlight.has(id));
  const unclaimed = free.filter(({ id }) => claims[id] !== 'worker');
  const todo = unclaimed.filter(({ status }) => status !== 'backlog');
  const queue = todo.length > 0 ? todo : unclaimed.filter((card) => !isParked(card, state.frozen));
  const next = inHand ?? awayFromOthers(queue, taken, findings);
  if (next) return { kind: 'card', card: next };
  // While others work on cards, a red criterion may only be waiting for those.
  if (!taken.every(isCriterions) || unclaimed.length < free.length) return undefined;
  const waits = (command: string): boolean =>
    isBoardDrained(command) || correctedCriteria(state).includes(command) || waitsForPerson(command, cards, state);
  for (const criterion of red.filter(({ command }) => !waits(command))) {
    const card = findByFingerprint(cards, criterionFingerprint(criterion));
    if (!card) return { kind: 'move', move: cardForCriterion(criterion, state.frozen) };
    if (card.status !== 'archived' && state.cards[card.id]?.handOff)
      return { kind: 'move', move: { kind: 'reopen', card, why: FINDING_IS_BACK } };
    if (isFree(card) && claims[card.id] !== 'worker') return { kind: 'card', card };
  }
  return undefined;
}
