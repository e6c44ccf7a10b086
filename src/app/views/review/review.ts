import type { Card } from '../../../../board-adapter/index.ts';
import { evidenceOf } from '../../../cards/evidence.ts';
import { hasWrongTestClaim, isOpen, openDoubts, waitsForReview } from '../../../cards/kinds.ts';
import { labelOf } from '../../../cards/label.ts';
import { PROOFS } from '../../../cards/proofs.ts';
import type { Loop } from '../../../loop/loop.ts';
import type { Stamped } from '../../../state/entries.ts';
import type { LoopState } from '../../../state/state.ts';
import type { Cost } from '../cost.ts';
import { costOf } from '../cost.ts';
import { diffText } from '../diff/diff.ts';
import { type Work, workOf } from '../work.ts';
import type { Feedback } from './feedback.ts';
import { feedbackOf, stands } from './feedback.ts';
import type { Waits } from './urgency.ts';

export interface ReviewItem {
  id: number;
  title: string;
  /** Its id in its plan, such as US-003. */
  key: string | null;
  status: string;
  /** Why it waits for the person, if it does. Only to a `proven` card does nothing object. */
  waits: Waits;
  proof: string;
  proven: boolean;
  /** The new tests that prove it. */
  tests: { name: string; file: string | null }[];
  /** What those tests miss, or what was not tried. */
  tests_note: string | null;
  /** The reviewer's word on it. `screenshot` is a path in the loop's folder. */
  reviewer: { met: boolean; evidence: string; screenshot: string | null } | null;
  doubts: string[];
  /** The findings and comments that stand against its work. */
  objections: Feedback[];
  /** Where the card is such a finding or comment itself. */
  feedback: Feedback | null;
  commits: string[];
  /** The other cards that have one of those commits too. A revert takes their work with it. */
  shared_with: number[];
  cost: Cost | null;
}

/** All that a review is derived from, as it is now. */
export interface ReviewFacts {
  cards: Card[];
  state: LoopState;
  work: Work;
  feedback: Feedback[];
}

export async function reviewFacts(loop: Loop): Promise<ReviewFacts> {
  const work = await workOf(loop);
  const { cards } = loop.board.list();
  return { cards, work, feedback: await feedbackOf(loop, cards, work), state: loop.ledger.read() };
}

/** Why the proof that a card was handed off with no longer holds, if it does not. */
function whyVoid(card: Card, state: LoopState, work: Work): string | undefined {
  const { handOff, commits: made = [], provingTests = [] } = state.cards[card.id] ?? {};
  if (!handOff) return undefined;
  if (isOpen(card)) return 'it was sent back';
  const restsOn = made.length > 0 ? made : [handOff.commit];
  if (restsOn.some((commit = '') => work.reverted.has(commit))) return 'its work was reverted';
  if (made.some((commit) => work.gone.has(commit))) return 'its commits are no longer on the branch';
  if (state.cards[card.id]?.reviewed?.met) return undefined;
  const isLost = provingTests.length > 0 && provingTests.every(({ id }) => work.lostTests.has(id));
  return isLost ? 'the tests that proved it were removed since' : undefined;
}

function whyItWaits(
  card: Card,
  state: LoopState,
  { doubts, objections, proven }: Omit<ReviewItem, 'waits'>,
): ReviewItem['waits'] {
  if (hasWrongTestClaim(card, state)) return 'question';
  if (!waitsForReview(card, state)) return null;
  if (doubts.length > 0) return 'doubt';
  if (objections.length > 0) return 'objection';
  return proven ? 'proven' : 'unproven';
}

export function reviewItem(card: Card, { state, work, feedback }: ReviewFacts): ReviewItem {
  const { handOff, commits: made = [], provingTests = [], testsNote, reviewed } = state.cards[card.id] ?? {};
  const { id, title, status } = card;
  const own = work.commits && (work.ofCard.get(id) ?? []);
  const commits = own?.map((commit) => commit.id) ?? made;
  const spend = state.cards[id]?.spend;
  const lapse = whyVoid(card, state, work);
  const { proof, proven } = lapse ? PROOFS.none(lapse) : evidenceOf(card, state);
  const tests =
    !proven || !handOff?.proven || state.lapsed[id] ? [] : provingTests.filter((test) => !work.lostTests.has(test.id));
  const item = {
    ...{ id, title, key: labelOf(card).key ?? null, status, commits },
    shared_with: [...new Set(own?.flatMap(({ cards }) => cards))].filter((other) => other !== id),
    cost: spend ? costOf(spend) : null,
    proof,
    proven,
    tests_note: (tests.length > 0 && testsNote) || null,
    reviewer: reviewed
      ? { met: reviewed.met, evidence: reviewed.evidence, screenshot: reviewed.screenshot ?? null }
      : null,
    tests: tests.map(({ name, file }) => ({ name, file: file ?? null })),
    doubts: openDoubts(card, state),
    objections: feedback.filter((each) => stands(each) && each.about.includes(id)),
    feedback: feedback.find((each) => each.card === id) ?? null,
  };
  return { ...item, waits: whyItWaits(card, state, item) };
}

/** Those with a doubt come first, and then those with a finding or a comment against them. */
export function waitingForReview(facts: ReviewFacts): ReviewItem[] {
  const waiting = facts.cards.filter((card) => waitsForReview(card, facts.state));
  const rank = ({ doubts, objections }: ReviewItem): number =>
    2 * Math.sign(doubts.length) + Math.sign(objections.length);
  return waiting.map((card) => reviewItem(card, facts)).sort((a, b) => rank(b) - rank(a));
}

/** The steps that the gate refused and that are not on the branch, newest last. */
export function refusedSteps(history: Stamped[], { commits = [] }: Work): { cycle: number; reason: string }[] {
  const landed = new Set(commits.map(({ cycle }) => cycle));
  return history.flatMap((entry) =>
    entry.type === 'cycle' && entry.outcome === 'rejected' && entry.saved && !landed.has(entry.cycle)
      ? { cycle: entry.cycle, reason: entry.reason }
      : [],
  );
}

export async function reviewDetail(
  loop: Loop,
  id: number,
  facts: ReviewFacts,
): Promise<ReviewItem & { body: string; diff: string }> {
  const card = loop.board.get(id);
  const item = reviewItem(card, facts);
  const show = ['show', '--no-show-signature', '--ignore-missing', '--format=%ncommit %h %s'];
  return { ...item, body: card.body, diff: item.commits.length > 0 ? await diffText(loop, show, item.commits) : '' };
}
