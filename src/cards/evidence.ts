import type { Card } from '../../board-adapter/index.ts';
import type { CheckResults } from '../checks/results.ts';
import type { TestCase } from '../checks/test-report.ts';
import { byId, describeTests } from '../gate/test-results.ts';
import type { LoopState } from '../state/state.ts';
import type { ProvingTest } from '../state/verdict.ts';
import { phrase } from '../system/templates.ts';
import { codeSpan, oneLine } from '../system/text.ts';
import { isClosed, isOpen } from './kinds.ts';
import type { BoardState, Move } from './moves.ts';
import { record } from './moves.ts';
import type { Proof } from './proofs.ts';
import { PROOFS } from './proofs.ts';
import { cardSettingsOf } from './settings.ts';

/** The cards of a plan or of a proposal, and the parts that they were split into. Each needs evidence. */
export function goalCardsOf(cards: Card[], state: LoopState): Card[] {
  const ids = new Set(state.goalCards);
  // A part is made after its whole.
  for (const { id, parent = 0 } of cards.toSorted((a, b) => a.id - b.id)) if (ids.has(parent)) ids.add(id);
  return cards.filter(({ id, status }) => ids.has(id) && status !== 'archived');
}

/** The strongest evidence that a finished card has now: a check or a test, then the reviewer's word. */
export function evidenceOf({ id }: Pick<Card, 'id'>, state: LoopState): Proof {
  const { handOff, reviewed, lapsedSinceReview } = state.cards[id] ?? {};
  const lapse = state.lapsed[id];
  if (reviewed?.met === false) return PROOFS.none(phrase('unproven.review', { evidence: reviewed.evidence }));
  if (handOff?.proven && !lapse) return handOff;
  if (lapse && lapsedSinceReview) return PROOFS.none(lapse);
  return reviewed ? PROOFS.review(reviewed) : PROOFS.none(lapse ?? handOff?.proof ?? '');
}

/** The goal's finished cards that have no evidence, and that the person has not approved without. */
export function unprovenCards(cards: Card[], state: LoopState): Card[] {
  return goalCardsOf(cards, state).filter(
    (card) => !isOpen(card) && !isClosed(card) && !evidenceOf(card, state).proven,
  );
}

function lapseOfTests(provingTests: ProvingTest[], now: Map<string, TestCase>): string | undefined {
  const tests = provingTests.map(({ id }) => now.get(id));
  const failing = tests.flatMap((test) => (test?.status === 'failed' ? test : []));
  if (failing.length > 0) return phrase('unproven.fails', { tests: describeTests(failing) });
  return tests.some((test) => test?.status === 'passed') ? undefined : phrase('unproven.gone');
}

const failingCommand = (command: string): string => phrase('unproven.command', { command: codeSpan(oneLine(command)) });

/** Evidence lapses while one of its tests fails, or all of them are gone. A card's own command is run only to end a lapse. */
export async function planLapses({ cards, state }: BoardState, results: CheckResults): Promise<Move[]> {
  const { report } = (await results.tests()) ?? {};
  const now = report?.complete ? byId(report.tests) : undefined;
  const lapseOf = async (card: Card): Promise<string | undefined> => {
    const [{ verify }, earlier] = [cardSettingsOf(card, state), state.lapsed[card.id]];
    const { provingTests = [] } = state.cards[card.id] ?? {};
    if (verify) return earlier && !(await results.run(verify)).passed ? failingCommand(verify) : undefined;
    if (provingTests.length === 0) return undefined;
    return now ? lapseOfTests(provingTests, now) : earlier;
  };
  const lapsed: LoopState['lapsed'] = {};
  for (const card of cards.filter((each) => !isOpen(each))) {
    const lapse = await lapseOf(card);
    if (lapse) lapsed[card.id] = lapse;
  }
  return JSON.stringify(lapsed) === JSON.stringify(state.lapsed) ? [] : [record({ type: 'lapsed', cards: lapsed })];
}

/** A later step may break what a card's own command checked. Each is run again at the finish, and its card reopened if it fails. */
export async function planBrokenProofs({ cards, state }: BoardState, results: CheckResults): Promise<Move[]> {
  const moves: Move[] = [];
  for (const card of goalCardsOf(cards, state)) {
    const { verify } = cardSettingsOf(card, state);
    if (!verify || !state.cards[card.id]?.handOff?.proven || (await results.run(verify)).passed) continue;
    moves.push({ kind: 'reopen', card, why: failingCommand(verify) });
  }
  return moves;
}
