import type { Card } from '../../board-adapter/index.ts';
import { goalIsAboutMarkers } from '../anchor/settings.ts';
import type { Finding } from '../discovery/finding.ts';
import { type LoopState, stepsInFlight } from '../ledger/state.ts';
import type { Loop } from '../loop/loop.ts';
import { isOpen, isPlanned, RED_BEFORE_TAG } from './kinds.ts';
import { createFor, handOff, isClaimedByOthers, reopen } from './moves.ts';
import { wasRedBefore } from './red-before.ts';
import type { Sources } from './sources.ts';
import { hasTag, tagValue } from './terms.ts';

export interface Plan {
  create: Finding[];
  reopen: Card[];
  gone: Card[];
  /** Cards, open or finished, whose test no longer exists. That proves nothing. */
  removed: Card[];
  /** Findings that get no card in this pass. */
  overCap: number;
}

const PRIORITIES = { tests: 'high', diagnostics: 'high', command: 'medium', todo: 'low' };
const PROOFS: Record<string, string> = {
  tests: 'its test no longer fails',
  diagnostics: 'its diagnostics are gone',
  todo: 'its marker is gone',
  command: 'its command no longer lists it',
};

const REMOVED = 'its test was removed or renamed';

/** A card that was sent back needs a new step that its agent calls done, whatever its proof says. */
export function mayBeHandedOff(card: Card, state: LoopState): boolean {
  const record = state.cards[card.id];
  const inFlight = stepsInFlight(state).some((open) => open.card === card.id);
  return (
    isOpen(card) && !inFlight && !record?.broke && (!record?.sentBack || (record.worked === true && !record.unfinished))
  );
}

/** With `topUp`, cards that are still open count against the cap, so that pass after pass does not flood the board. */
export function planCards(cards: Card[], sources: Sources, state: LoopState, { topUp }: { topUp: boolean }): Plan {
  const plan: Plan = { create: [], reopen: [], gone: [], removed: [], overCap: 0 };
  const found = cards.filter((card) => tagValue(card, 'fp'));
  const byFingerprint = new Map(found.map((card) => [tagValue(card, 'fp'), card]));
  const wasRed = wasRedBefore(state);
  for (const [source, { findings, isGone, wasRemoved }] of Object.entries(sources)) {
    const open = found.filter((card) => isOpen(card) && tagValue(card, 'source') === source);
    const gone = open.filter((card) => isGone(tagValue(card, 'fp') ?? '') && mayBeHandedOff(card, state));
    const waiting = topUp ? open.filter((card) => !card.blocked && !gone.includes(card)) : [];
    const fresh = findings.filter(({ fingerprint }) => !byFingerprint.has(fingerprint));
    // A card that a person closed while its finding was there has not come back; it never left.
    const back = findings
      .flatMap(({ fingerprint }) => byFingerprint.get(fingerprint) ?? [])
      .filter(
        ({ id, status }) =>
          (status === 'review' || status === 'done') &&
          (state.cards[id]?.handOff?.proven || state.cards[id]?.handOff?.proof === REMOVED),
      );
    const proved = found.filter(
      (card) => tagValue(card, 'source') === source && !isOpen(card) && state.cards[card.id]?.handOff?.proven,
    );
    const isRemoved = (card: Card): boolean =>
      Boolean(wasRemoved?.(tagValue(card, 'fp') ?? '')) && isGone(tagValue(card, 'fp') ?? '');
    plan.gone.push(...gone);
    plan.removed.push(...[...gone, ...proved].filter(isRemoved));
    plan.reopen.push(...back);
    // Old failures have a cap of their own, so that they leave room for new ones.
    for (const old of [false, true]) {
      const room = Math.max(
        0,
        state.pin.discovery.maxNewCards - waiting.filter((card) => hasTag(card, RED_BEFORE_TAG) === old).length,
      );
      const wanted = fresh.filter((finding) => wasRed(finding) === old);
      plan.create.push(...wanted.slice(0, room));
      plan.overCap += Math.max(0, wanted.length - room);
    }
  }
  return plan;
}

/** What a plan's card has turned red waits for the rest of that plan, which most often fixes it. */
function placeInPlan(finding: Finding, state: LoopState, cards: Card[]): object {
  if (wasRedBefore(state)(finding)) return { status: 'backlog', priority: 'low', tags: [RED_BEFORE_TAG] };
  const culprit = cards.find(({ id }) => finding.tests?.some((test) => state.cards[id]?.broke?.tests?.includes(test)));
  if (culprit) return { after: [culprit.id] };
  const writer = cards.find((card) => card.id === state.lastCard && isPlanned(card));
  const isRed = finding.source === 'tests' || finding.source === 'diagnostics';
  if (!writer || !isRed) return {};
  const next = cards.filter((card) => isPlanned(card) && isOpen(card) && card.depends_on.includes(writer.id));
  return { priority: 'low', after: [writer, ...next].map(({ id }) => id) };
}

/** Returns the cards as they are afterwards. */
export function applyPlan(loop: Loop, plan: Plan, cards: Card[]): Card[] {
  for (const { id } of plan.removed.filter((card) => !isOpen(card)))
    loop.ledger.append({ type: 'unproven', card: id, why: REMOVED });
  if (plan.create.length + plan.reopen.length + plan.gone.length === 0) return cards;
  const state = loop.ledger.read();
  const { pin } = state;
  const statusFor = (source: string | undefined): string =>
    source === 'todo' && !goalIsAboutMarkers(pin) ? 'backlog' : 'todo';
  const changed = [
    ...plan.gone
      .filter((card) => !isClaimedByOthers(loop, card))
      .map((card) =>
        plan.removed.includes(card)
          ? handOff(loop, card, REMOVED, false)
          : handOff(loop, card, PROOFS[tagValue(card, 'source') ?? ''] ?? '', true),
      ),
    ...plan.reopen.map((card) => reopen(loop, card, statusFor(tagValue(card, 'source')))),
    ...plan.create.map((finding) =>
      createFor(loop, finding.source, finding, {
        status: statusFor(finding.source),
        priority: PRIORITIES[finding.source],
        ...placeInPlan(finding, state, cards),
      }),
    ),
  ];
  return withCards(cards, changed);
}

export function withCards(cards: Card[], changed: Card[]): Card[] {
  return changed.length === 0 ? cards : [...new Map([...cards, ...changed].map((card) => [card.id, card])).values()];
}
