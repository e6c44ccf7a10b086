import type { Card } from '../../board-adapter/index.ts';
import { type CheckResults, readsBoard } from '../checks/results.ts';
import type { Finding } from '../discovery/finding.ts';
import { type CriterionResult, criterionFingerprint, SCORE_CARD } from '../loop/dod.ts';
import type { Loop } from '../loop/loop.ts';
import { isLoopsClaim, type Worker } from '../loop/worker.ts';
import { shortHash } from '../system/hash.ts';
import { phrase } from '../system/templates.ts';
import { codeSpan, oneLine } from '../system/text.ts';
import { COMMITTED, isOpen } from './kinds.ts';
import { applyPlan, mayBeHandedOff, planCards, withCards } from './match.ts';
import { createFor, handOff } from './moves.ts';
import { noteBoardEdits } from './outside-edits.ts';
import { tryProof } from './proofs.ts';
import { noteRedBefore } from './red-before.ts';
import { allFindings, readSources, whyBlind } from './sources.ts';
import { tagValue } from './terms.ts';

/** A card that the loop handed off, and that is open again with no finding to blame, was moved by a person. */
function recordSentBack(loop: Loop, cards: Card[]): void {
  const state = loop.ledger.read();
  for (const card of cards) {
    if (state.cards[card.id]?.handOff && isOpen(card))
      loop.ledger.append({ type: 'sent-back', card: card.id, note: '' });
  }
}

/** Hands off every card whose finding is gone or whose proof holds, and makes cards for new findings. */
export async function syncCards(
  loop: Loop,
  worker: Worker,
  results: CheckResults,
  commit: string,
): Promise<{ cards: Card[]; findings: Finding[] }> {
  const listed = noteBoardEdits(loop);
  recordSentBack(loop, listed);
  await results.tests();
  const { settings, criteria } = loop.ledger.read().pin;
  // The criteria are needed next, and on another machine they share the trip.
  await results.all([
    ...settings.verify,
    ...criteria.map(({ command }) => command).filter((each) => !readsBoard(each)),
  ]);
  await noteRedBefore(loop, results, listed);
  const sources = await readSources(loop, worker, results, commit, listed);
  const problem = whyBlind(sources, results);
  if (problem !== loop.ledger.read().sourceProblem) loop.ledger.append({ type: 'sources-read', problem });
  let cards = applyPlan(loop, planCards(listed, sources, loop.ledger.read(), { topUp: true }), listed);
  for (const card of cards.filter(({ claimed_by }) => isLoopsClaim(loop, claimed_by))) {
    cards = withCards(cards, [(await tryProof(loop, card, results)) ?? card]);
  }
  return { cards, findings: allFindings(sources) };
}

/** Hands off the card of each criterion that passes. Returns the cards as they are afterwards. */
export function handOffMetCriteria(loop: Loop, cards: Card[], criteria: CriterionResult[]): Card[] {
  const met = new Map(criteria.filter(({ passed }) => passed).map((result) => [criterionFingerprint(result), result]));
  const changed = cards.flatMap((card) => {
    const result = met.get(tagValue(card, 'fp') ?? '');
    return result && mayBeHandedOff(card, loop.ledger.read())
      ? handOff(loop, card, `${codeSpan(result.command)} passes`, true)
      : [];
  });
  return withCards(cards, changed);
}

/** The card of a criterion that has left the DoD would stay open for ever. One with work of its own goes to review at the end. */
export function archiveOldCriteria(loop: Loop, cards: Card[], criteria: CriterionResult[]): Card[] {
  const state = loop.ledger.read();
  const current = new Set([COMMITTED, SCORE_CARD, ...criteria.map(criterionFingerprint)]);
  const isOld = (card: Card): boolean =>
    tagValue(card, 'source') === 'criterion' &&
    !current.has(tagValue(card, 'fp') ?? '') &&
    mayBeHandedOff(card, state) &&
    !state.cards[card.id]?.commits.length &&
    !state.cards[card.id]?.doubts.length;
  const archive = ({ id }: Card): Card =>
    loop.board.update(id, () => ({
      status: 'archived',
      claim: null,
      block: null,
      note: phrase('card.criterion.gone'),
    }));
  return withCards(cards, cards.filter(isOld).map(archive));
}

export function createForCriterion(loop: Loop, result: CriterionResult): Card {
  const kind = result.isScore ? 'score' : 'criterion';
  const values = { command: oneLine(result.command, 150), better: loop.ledger.read().pin.settings.score?.better };
  const words = { title: phrase(`card.${kind}.title`, values), body: phrase(`card.${kind}.body`) };
  const place = { status: 'todo', priority: 'medium' };
  return createFor(loop, 'criterion', { ...words, fingerprint: criterionFingerprint(result) }, place);
}

/** Each is made once. */
export function addFlakyCards(loop: Loop, flaky: { id: string; name: string }[]): void {
  for (const { id, name } of flaky) {
    const words = {
      fingerprint: shortHash('flaky', id),
      title: phrase('card.flaky.title', { name: oneLine(name) }),
      body: phrase('card.flaky.body'),
    };
    if (!loop.board.list().cards.some((card) => tagValue(card, 'fp') === words.fingerprint))
      createFor(loop, 'flaky', words, { status: 'backlog', priority: 'low' });
  }
}
