import type { Card } from '../../board-adapter/index.ts';
import type { Finding } from '../checks/findings/finding.ts';
import type { CardAnswer } from '../state/review.ts';
import type { LoopState } from '../state/state.ts';
import type { ProvingTest } from '../state/verdict.ts';
import { phrase } from '../system/templates.ts';
import { codeSpan, listSome, oneLine } from '../system/text.ts';
import { isOpen } from './kinds.ts';
import { SOURCES } from './sources/index.ts';

/** Why a card goes to review. `proof` is the words, and `proven` whether they rest on more than the agent's own. */
export interface Proof {
  proof: string;
  proven: boolean;
}

const proven = (proof: string): Proof => ({ proof, proven: true });

function testsWords(tests: ProvingTest[], note?: string): string {
  const names = tests.map(({ name }) => `"${oneLine(name, 100)}"`);
  return phrase('proof.tests', { names: listSome(names, 5), isOne: tests.length === 1, note });
}

/** Each kind of evidence that a card is finished. */
export const PROOFS = {
  findingGone: (source: Finding['source']): Proof => proven(SOURCES[source].proof),
  /** Its own command, or its criterion, passes. */
  command: (command: string, tests: ProvingTest[] = []): Proof =>
    proven([`${codeSpan(command)} passes`, ...(tests.length > 0 ? [testsWords(tests)] : [])].join('; ')),
  /** They fail on the code before the card, pass now, and notice when its code is emptied. */
  newTests: (tests: ProvingTest[], note?: string): Proof => proven(testsWords(tests, note)),
  review: ({ evidence }: CardAnswer): Proof => proven(phrase('proof.review', { evidence })),
  pullRequest: (): Proof => proven("the pull request's checks pass"),
  freshCheckout: (): Proof => proven('a fresh checkout passes'),
  /** It is proven where all its parts are. */
  parts(parts: Card[], state: LoopState): Proof {
    const names = parts.map(({ id }) => `card ${id}`);
    return {
      proof: phrase('proof.parts', { parts: listSome(names, 10) }),
      proven: parts.every(({ id }) => state.cards[id]?.handOff?.proven),
    };
  },
  none: (why: string): Proof => ({ proof: why, proven: false }),
};

export function partsOf(card: Card, cards: Card[]): Card[] {
  return cards.filter(({ parent, status }) => parent === card.id && status !== 'archived');
}

/** Where a card has parts, and all of them are finished. */
export function proofByParts(card: Card, cards: Card[], state: LoopState): Proof | undefined {
  const parts = partsOf(card, cards);
  const areFinished = parts.length > 0 && !parts.some(isOpen);
  return areFinished && !state.cards[card.id]?.sentBack ? PROOFS.parts(parts, state) : undefined;
}
