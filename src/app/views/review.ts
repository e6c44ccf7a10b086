import type { Card } from '../../../board-adapter/index.ts';
import { evidenceOf } from '../../cards/evidence.ts';
import { isOpen, openDoubts, waitsForReview } from '../../cards/kinds.ts';
import { PROOFS } from '../../cards/proofs.ts';
import type { Loop } from '../../loop/loop.ts';
import type { LoopState } from '../../state/state.ts';
import type { Cost } from './cost.ts';
import { costOf } from './cost.ts';
import { diffText } from './diff.ts';
import { isOnBranch, type Work, workOf } from './work.ts';

export interface ReviewItem {
  id: number;
  title: string;
  status: string;
  proof: string;
  proven: boolean;
  /** The new tests that prove it. */
  tests: { name: string; file: string | null }[];
  /** What those tests miss, or what was not tried. */
  tests_note: string | null;
  /** The reviewer's word on it. `screenshot` is a path in the loop's folder. */
  reviewer: { met: boolean; evidence: string; screenshot: string | null } | null;
  doubts: string[];
  commits: string[];
  /** The other cards that have one of those commits too. A revert takes their work with it. */
  shared_with: number[];
  cost: Cost | null;
}

/** Why the proof that a card was handed off with no longer holds, if it does not. */
function whyVoid(card: Card, state: LoopState, work: Work): string | undefined {
  const { handOff, commits: made = [], provingTests = [] } = state.cards[card.id] ?? {};
  if (!handOff) return undefined;
  if (isOpen(card)) return 'it was sent back';
  const restsOn = made.length > 0 ? made : [handOff.commit];
  if (work.reverted.some(({ id }) => restsOn.includes(id))) return 'its work was reverted';
  if (made.some((commit) => work.gone.has(commit))) return 'its commits are no longer on the branch';
  if (state.cards[card.id]?.reviewed?.met) return undefined;
  const isLost = provingTests.length > 0 && provingTests.every(({ id }) => work.lostTests.has(id));
  return isLost ? 'the tests that proved it were removed since' : undefined;
}

export function reviewItem(card: Card, state: LoopState, work: Work): ReviewItem {
  const { handOff, commits: made = [], provingTests = [], testsNote, reviewed } = state.cards[card.id] ?? {};
  const { id, title, status } = card;
  const own = work.commits?.filter((commit) => commit.cards.includes(id));
  const commits = own?.map((commit) => commit.id) ?? made;
  const spend = state.cards[id]?.spend;
  const lapse = whyVoid(card, state, work);
  const { proof, proven } = lapse ? PROOFS.none(lapse) : evidenceOf(card, state);
  const tests =
    !proven || !handOff?.proven || state.lapsed[id] ? [] : provingTests.filter((test) => !work.lostTests.has(test.id));
  return {
    ...{ id, title, status, commits },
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
  };
}

/** Doubts come first. */
export async function waitingForReview(loop: Loop): Promise<ReviewItem[]> {
  const [work, state] = [await workOf(loop), loop.ledger.read()];
  const waiting = loop.board.list().cards.filter((card) => waitsForReview(card, state));
  return waiting
    .map((card) => reviewItem(card, state, work))
    .sort((a, b) => Math.sign(b.doubts.length) - Math.sign(a.doubts.length));
}

/** The steps that the gate refused and that are not on the branch, newest last. */
export function refusedSteps(loop: Loop, work: Work): { cycle: number; reason: string }[] {
  return loop.ledger
    .history()
    .flatMap((entry) =>
      entry.type === 'cycle' && entry.outcome === 'rejected' && entry.saved && !isOnBranch(work, entry.cycle)
        ? { cycle: entry.cycle, reason: entry.reason }
        : [],
    );
}

export async function reviewDetail(loop: Loop, id: number): Promise<ReviewItem & { body: string; diff: string }> {
  const card = loop.board.get(id);
  const item = reviewItem(card, loop.ledger.read(), await workOf(loop));
  const show = ['show', '--no-show-signature', '--ignore-missing', '--format=%ncommit %h %s'];
  return { ...item, body: card.body, diff: item.commits.length > 0 ? await diffText(loop, show, item.commits) : '' };
}
