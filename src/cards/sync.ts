import type { Card } from '../../board-adapter/index.ts';
import type { Finding } from '../checks/findings/finding.ts';
import type { CriterionResult } from '../loop/dod.ts';
import { criterionFingerprint, SCORE_CARD } from '../loop/dod.ts';
import { otherCopy, resultsIn } from '../loop/other-versions.ts';
import { isLoopsClaim } from '../loop/worker.ts';
import { phrase } from '../system/templates.ts';
import { COMMITTED, isOpen, mayBeHandedOff } from './kinds.ts';
import { labelOf } from './label.ts';
import { compareWithFindings, planFindings } from './match.ts';
import type { BoardState, Move } from './moves.ts';
import { applyMoves, isClaimedByOthers, readBoard, record } from './moves.ts';
import { noteBoardEdits } from './outside-edits.ts';
import type { Proof } from './proofs.ts';
import { PROOFS, proofByParts } from './proofs.ts';
import { planRedBefore } from './red-before.ts';
import { cardSettingsOf } from './settings.ts';
import { allFindings, readSources, whyBlind } from './sources/index.ts';
import type { SourceScene } from './sources/source.ts';

/** A card that the loop handed off, and that is open again with no finding to blame, was moved by a person. */
function planSentBack({ cards, state }: BoardState): Move[] {
  return cards
    .filter((card) => state.cards[card.id]?.handOff && isOpen(card))
    .map(({ id }) => record({ type: 'sent-back', card: id, note: '' }));
}

/** Hands off every card whose finding is gone or whose proof holds, and makes cards for new findings. */
export async function syncCards(scene: Omit<SourceScene, 'known'>): Promise<{ cards: Card[]; findings: Finding[] }> {
  const { loop, results } = scene;
  const listed = noteBoardEdits(loop);
  applyMoves(loop, planSentBack(readBoard(loop, listed)));
  applyMoves(loop, await planRedBefore(loop, results, listed));
  const sources = await readSources(scene, listed);
  const problem = whyBlind(sources, results);
  if (problem !== loop.ledger.read().sourceProblem) applyMoves(loop, [record({ type: 'sources-read', problem })]);

  const board = readBoard(loop, listed);
  let cards = applyMoves(loop, planFindings(compareWithFindings(board, sources, { topUp: true }), board), listed);
  for (const card of cards.filter(({ claimed_by }) => isLoopsClaim(loop, claimed_by)))
    cards = applyMoves(loop, await planByOwnProof(scene, card), cards);
  return { cards, findings: allFindings(sources) };
}

/**
 * Hands off the card of each criterion that passes. That of one which has left the DoD would stay open for ever, so it
 * is archived, unless it has work or doubts of its own: then it goes to review at the end.
 */
export function planCriteria({ cards, state }: BoardState, criteria: CriterionResult[]): Move[] {
  const results = new Map(criteria.map((result) => [criterionFingerprint(result), result]));
  return cards.flatMap((card): Move[] => {
    const { kind, fingerprint = '' } = labelOf(card);
    if (kind !== 'criterion' || !mayBeHandedOff(card, state)) return [];
    const result = results.get(fingerprint);
    if (result?.passed) return [{ kind: 'hand-off', card, proof: PROOFS.command(result.command) }];
    const { commits = [], doubts = [] } = state.cards[card.id] ?? {};
    const isStillWanted = result !== undefined || fingerprint === COMMITTED || fingerprint === SCORE_CARD;
    if (isStillWanted || commits.length + doubts.length > 0) return [];
    return [{ kind: 'archive', id: card.id, note: phrase('card.criterion.gone') }];
  });
}

/** A card that an agent has worked on was red when it was taken. One that other cards' work has finished is tried at the start. */
async function passedBeforeAnyWork(
  { loop, worker }: Pick<SourceScene, 'loop' | 'worker'>,
  card: Card,
  command: string,
): Promise<boolean> {
  const { goalCards, cards, kept, branch } = loop.ledger.read();
  const wasTaken = isLoopsClaim(loop, card.claimed_by) || Boolean(cards[card.id]?.commits.length);
  if (!goalCards.includes(card.id) || wasTaken || !branch) return false;
  if (kept === 0) return true;
  const atStart = await resultsIn({ loop, worker }, otherCopy(loop, worker), branch.base, { label: 'at the start' });
  return (await atStart.run(command)).passed;
}

/** Hands a card off if it has a command of its own that passes, or only groups cards that are finished. */
export async function planByOwnProof(scene: Omit<SourceScene, 'known' | 'commit'>, card: Card): Promise<Move[]> {
  const { loop, results } = scene;
  const state = loop.ledger.read();
  const { verify, isGroup } = cardSettingsOf(card, state);
  if (!mayBeHandedOff(card, state) || isClaimedByOthers(loop, card)) return [];
  let proof: Proof | undefined;
  if (!verify) proof = isGroup && proofByParts(card, loop.board.list().cards, state);
  else if ((await results.run(verify)).passed) proof = PROOFS.command(verify, state.cards[card.id]?.provingTests);
  if (proof && verify && (await passedBeforeAnyWork(scene, card, verify)))
    return [record({ type: 'weak-proof', card: card.id, command: verify })];
  return proof ? [{ kind: 'hand-off', card, proof }] : [];
}
