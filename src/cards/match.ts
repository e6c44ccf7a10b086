import type { Card, NewCard } from '../../board-adapter/index.ts';
import type { Finding } from '../checks/findings/finding.ts';
import type { LoopState } from '../state/state.ts';
import { cardsForGroups } from './groups.ts';
import { isOpen, isPlanned, mayBeHandedOff } from './kinds.ts';
import { kindOf, labelOf } from './label.ts';
import type { BoardState, Move } from './moves.ts';
import { record } from './moves.ts';
import { cardForFinding } from './new-cards.ts';
import type { Proof } from './proofs.ts';
import { PROOFS } from './proofs.ts';
import { wasRedBefore } from './red-before.ts';
import type { SourceResults } from './sources/index.ts';
import { SOURCES } from './sources/index.ts';

/** How the board differs from what the sources have found. */
export interface FindingChanges {
  /** Findings that need a card. */
  create: Finding[];
  /** Finished cards whose finding is back. */
  reopen: Card[];
  /** Open cards whose finding is gone. */
  gone: Card[];
  /** Cards, open or finished, whose test no longer exists. That proves nothing. */
  removed: Card[];
  /** How many findings get no card in this pass. */
  overCap: number;
}

const REMOVED = 'its test was removed or renamed';
export const FINDING_IS_BACK = 'its finding is back';

const fingerprintOf = (card: Card): string => labelOf(card).fingerprint ?? '';

/** A card that a person closed while its finding was there has not come back; it never left. */
function wasGoneBefore({ id, status }: Card, state: LoopState): boolean {
  const { proven, proof } = state.cards[id]?.handOff ?? {};
  return (status === 'review' || status === 'done') && (proven === true || proof === REMOVED);
}

/** With `topUp`, cards that are still open count against the cap, so that pass after pass does not flood the board. */
export function compareWithFindings(
  { cards, state }: BoardState,
  sources: SourceResults,
  { topUp }: { topUp: boolean },
): FindingChanges {
  const changes: FindingChanges = { create: [], reopen: [], gone: [], removed: [], overCap: 0 };
  const byFingerprint = new Map(cards.map((card) => [fingerprintOf(card), card]));
  const wasRed = wasRedBefore(state);
  for (const [source, { findings, isGone, wasRemoved }] of sources) {
    const own = cards.filter((card) => kindOf(card) === source);
    const open = own.filter(isOpen);
    const gone = open.filter((card) => isGone(fingerprintOf(card)) && mayBeHandedOff(card, state));
    const proved = own.filter((card) => !isOpen(card) && state.cards[card.id]?.handOff?.proven);
    const isRemoved = (card: Card): boolean =>
      wasRemoved?.(fingerprintOf(card)) === true && isGone(fingerprintOf(card));
    const stillFound = findings.flatMap(({ fingerprint }) => byFingerprint.get(fingerprint) ?? []);
    changes.gone.push(...gone);
    changes.removed.push(...[...gone, ...proved].filter(isRemoved));
    changes.reopen.push(...stillFound.filter((card) => wasGoneBefore(card, state)));

    const waiting = topUp ? open.filter((card) => !card.blocked && !gone.includes(card)) : [];
    const fresh = findings.filter(({ fingerprint }) => !byFingerprint.has(fingerprint));
    // Old failures have a cap of their own, so that they leave room for new ones.
    for (const isOld of [false, true]) {
      const taken = waiting.filter((card) => labelOf(card).wasRedBefore === isOld).length;
      const room = Math.max(0, Math.max(state.frozen.discovery.maxNewCards, cardsForGroups(state, source)) - taken);
      const wanted = fresh.filter((finding) => wasRed(finding) === isOld);
      changes.create.push(...wanted.slice(0, room));
      changes.overCap += Math.max(0, wanted.length - room);
    }
  }
  return changes;
}

function statusFor(source: Finding['source'], { frozen }: LoopState): string {
  return SOURCES[source].waitsInBacklog?.(frozen) ? 'backlog' : 'todo';
}

/** What a plan's card has turned red waits for the rest of that plan, which most often fixes it. */
function placeInPlan(finding: Finding, { cards, state }: BoardState): Pick<NewCard, 'priority' | 'depends_on'> {
  const culprit = cards.find(({ id }) => finding.tests?.some((test) => state.cards[id]?.broke?.tests?.includes(test)));
  if (culprit) return { depends_on: [culprit.id] };
  const writer = cards.find((card) => card.id === state.lastCard && isPlanned(card));
  const isRed = finding.source === 'tests' || finding.source === 'diagnostics';
  if (!writer || !isRed) return {};
  const next = cards.filter((card) => isPlanned(card) && isOpen(card) && card.depends_on.includes(writer.id));
  return { priority: 'low', depends_on: [writer, ...next].map(({ id }) => id) };
}

function newCard(finding: Finding, board: BoardState): Move {
  const { source: kind } = finding;
  if (wasRedBefore(board.state)(finding))
    return cardForFinding(finding, { kind, wasRedBefore: true }, { status: 'backlog', priority: 'low' });
  const place = { status: statusFor(kind, board.state), priority: SOURCES[kind].priority };
  return cardForFinding(finding, { kind }, { ...place, ...placeInPlan(finding, board) });
}

export function planFindings({ create, reopen, gone, removed }: FindingChanges, board: BoardState): Move[] {
  const sourceOf = (card: Card): Finding['source'] => kindOf(card) as Finding['source'];
  const proofOf = (card: Card): Proof =>
    removed.includes(card) ? PROOFS.none(REMOVED) : PROOFS.findingGone(sourceOf(card));
  const statusOf = (card: Card): string => (kindOf(card) in SOURCES ? statusFor(sourceOf(card), board.state) : 'todo');
  return [
    ...removed
      .filter((card) => !isOpen(card))
      .map(({ id }): Move => record({ type: 'unproven', card: id, why: REMOVED })),
    ...gone
      .filter(({ id }) => !board.claimedByOthers.has(id))
      .map((card): Move => ({ kind: 'hand-off', card, proof: proofOf(card) })),
    ...reopen.map((card): Move => ({ kind: 'reopen', card, status: statusOf(card), why: FINDING_IS_BACK })),
    ...create.map((finding) => newCard(finding, board)),
  ];
}
