import type { Card } from '../../board-adapter/index.ts';
import { type Assessment, criterionFingerprint } from '../cycle/assess.ts';
import { type LoopState, stepsInFlight } from '../ledger/state.ts';
import type { CriterionResult } from '../loop/dod.ts';
import type { Loop } from '../loop/loop.ts';
import { isLoopsClaim, type Worker } from '../loop/worker.ts';
import { phrase } from '../system/templates.ts';
import { oneLine } from '../system/text.ts';
import { isOpen, isParked } from './kinds.ts';
import { createFor, isClaimedByOthers, reopen } from './moves.ts';
import { tagValue } from './terms.ts';

const isCriterions = (card: Card): boolean => tagValue(card, 'source') === 'criterion';

export function sentBackCards(cards: Card[], state: LoopState): Card[] {
  return cards.filter((card) => isOpen(card) && state.cards[card.id]?.sentBack);
}

function filesOf(card: Card, { findings }: Assessment): string[] {
  const fingerprint = tagValue(card, 'fp');
  if (fingerprint) return findings.find((finding) => finding.fingerprint === fingerprint)?.files ?? [];
  return `${card.title} ${card.body.slice(0, 2000)}`.match(/[\w./-]*\w\.[a-z]{1,5}\b/g) ?? [];
}

/** The first of the next few whose files no other worker is in; else simply the first. */
function awayFromOthers(queue: Card[], taken: Card[], stock: Assessment): Card | undefined {
  if (taken.length === 0) return queue[0];
  const busy = new Set(taken.flatMap((card) => filesOf(card, stock)));
  return queue.slice(0, 50).find((card) => !filesOf(card, stock).some((file) => busy.has(file))) ?? queue[0];
}

function cardForCriterion(loop: Loop, result: CriterionResult, cards: Card[]): Card {
  const fingerprint = criterionFingerprint(result);
  const known = cards.find((card) => tagValue(card, 'fp') === fingerprint);
  const { cards: records, pin } = loop.ledger.read();
  if (known) return known.status !== 'archived' && records[known.id]?.handOff ? reopen(loop, known, 'todo') : known;
  const kind = result.isScore ? 'score' : 'criterion';
  const values = { command: oneLine(result.command, 150), better: pin.settings.score?.better };
  const words = { title: phrase(`card.${kind}.title`, values), body: phrase(`card.${kind}.body`), fingerprint };
  return createFor(loop, 'criterion', words, { status: 'todo', priority: 'medium' });
}

/** The card to work on: the one in hand, then todo, then backlog, then one for a red criterion. It is not yet claimed. */
export function chooseCard(loop: Loop, worker: Worker, stock: Assessment): Card | undefined {
  const state = loop.ledger.read();
  const inFlight = new Set(stepsInFlight(state).map(({ card }) => card));
  const unfinished = new Set(stock.cards.filter(isOpen).map(({ id }) => id));
  const isFree = (card: Card): boolean =>
    isOpen(card) &&
    !card.blocked &&
    !inFlight.has(card.id) &&
    !isClaimedByOthers(loop, card) &&
    // One that a person put in progress is theirs, claimed or not.
    (card.status !== 'in-progress' || card.claimed_by !== undefined || state.cards[card.id]?.sentBack !== undefined) &&
    !card.depends_on.some((id) => unfinished.has(id));
  const red = stock.criteria.filter(({ passed }) => !passed);
  const wanted =
    red.length > 0
      ? stock.cards.filter((card) => !isCriterions(card) || state.cards[card.id]?.sentBack)
      : sentBackCards(stock.cards, state);
  const free = wanted.filter(isFree);
  const inHand = free.find(({ status, claimed_by }) => status === 'in-progress' && claimed_by === worker.claim);
  if (inHand) return inHand;

  const taken = stock.cards.filter(({ id }) => inFlight.has(id));
  const unheld = free.filter(({ claimed_by }) => !isLoopsClaim(loop, claimed_by) || claimed_by === worker.claim);
  const todo = unheld.filter(({ status }) => status !== 'backlog');
  const queue = todo.length > 0 ? todo : unheld.filter((card) => !isParked(card, state.pin));
  if (queue.length > 0) return awayFromOthers(loop.board.inPickOrder(queue), taken, stock);
  // While others work on cards, a red criterion may only be waiting for those.
  if (!taken.every(isCriterions) || unheld.length < free.length) return undefined;
  for (const result of red.filter(({ command }) => !/\bboard\b.*\bdrained\b/.test(command))) {
    const card = cardForCriterion(loop, result, stock.cards);
    if (isFree(card) && (!isLoopsClaim(loop, card.claimed_by) || card.claimed_by === worker.claim)) return card;
  }
  return undefined;
}
