import type { Card } from '../../board-adapter/index.ts';
import type { Finding } from '../checks/findings/finding.ts';
import { oneLine } from '../system/text.ts';

/*
 * A card's file has only tags to say what the card is. They are read and written here, and nowhere else.
 */

/** What made a card. */
export type CardKind =
  /** A person or their plan asked for it. */
  | 'planned'
  /** An agent thought of it. */
  | 'idea'
  /** It shows the person a step that had no card. */
  | 'step'
  | FindingKind;

/** `other` is a finding whose source this release does not know. */
export type FindingKind = Finding['source'] | 'criterion' | 'flaky' | 'reviewer' | 'comment' | 'ci' | 'other';

export interface CardLabel {
  kind: CardKind;
  /** Of its finding. A card has one just where its kind is a finding's. */
  fingerprint?: string | undefined;
  /** A task's id in its plan, or the key that a report gave it. */
  key?: string | undefined;
  /** For a step: its cycle. */
  cycle?: number | undefined;
  /** For the reviewer's: how many reviews in a row have led to it. */
  round?: number | undefined;
  /** Its tests failed before any work. */
  wasRedBefore?: boolean;
  /** It is finished when its parts are. */
  isGroup?: boolean;
  mayEditTests?: boolean;
  isResearch?: boolean;
}

const FINDING_KINDS: Record<FindingKind, true> = {
  tests: true,
  diagnostics: true,
  todo: true,
  command: true,
  criterion: true,
  flaky: true,
  reviewer: true,
  comment: true,
  ci: true,
  other: true,
};

const BY_AGENT = 'by:agent';
const RED_BEFORE = 'red-before';
const GROUP = 'group';
const MAY_EDIT_TESTS = 'may-edit-tests';
const UNPROVEN = 'unproven';

export function labelOf({ tags }: Pick<Card, 'tags'>): CardLabel {
  const has = (wanted: string): boolean => tags.some((tag) => tag.toLowerCase() === wanted);
  const value = (name: string): string | undefined =>
    tags.find((tag) => tag.startsWith(`${name}:`))?.slice(name.length + 1) || undefined;
  const [fingerprint, source = '', cycle] = [value('fp'), value('source'), value('cycle')];
  const kind = (): CardKind => {
    if (fingerprint) return Object.hasOwn(FINDING_KINDS, source) ? (source as FindingKind) : 'other';
    if (cycle) return 'step';
    return has(BY_AGENT) ? 'idea' : 'planned';
  };
  return {
    kind: kind(),
    fingerprint,
    key: value('key'),
    cycle: Number(cycle) || undefined,
    round: Number(value('round')) || undefined,
    wasRedBefore: has(RED_BEFORE),
    isGroup: has(GROUP),
    mayEditTests: has(MAY_EDIT_TESTS),
    isResearch: has('research'),
  };
}

export const kindOf = (card: Card): CardKind => labelOf(card).kind;

export function findByFingerprint(cards: Card[], fingerprint: string): Card | undefined {
  return cards.find((card) => labelOf(card).fingerprint === fingerprint);
}

/** A key as a tag can hold it. */
export const plainKey = (key: string): string => oneLine(key, 100).replace(/[\s,]+/g, '-');

/** The tags of a new card. */
export function tagsFor(label: Omit<CardLabel, 'isResearch'>): string[] {
  const { kind, fingerprint, key, cycle, round, wasRedBefore, isGroup, mayEditTests } = label;
  return [
    fingerprint ? [`source:${kind}`, `fp:${fingerprint}`] : [],
    kind === 'idea' || kind === 'step' ? [BY_AGENT] : [],
    cycle ? [`cycle:${cycle}`, UNPROVEN] : [],
    key ? [`key:${plainKey(key)}`] : [],
    round ? [`round:${round}`] : [],
    wasRedBefore ? [RED_BEFORE] : [],
    isGroup ? [GROUP] : [],
    mayEditTests ? [MAY_EDIT_TESTS] : [],
  ].flat();
}

/** The board shows which of the cards in review have no proof. */
export function tagsAfterHandOff({ tags }: Card, proven: boolean): string[] {
  return [...tags.filter((tag) => tag !== UNPROVEN), ...(proven ? [] : [UNPROVEN])];
}

export function tagsWithTestEdits({ tags }: Card): string[] {
  return [...new Set([...tags, MAY_EDIT_TESTS])];
}

/** Those that stay when a card's task is read again from its plan. */
export function tagsNotFromPlan({ tags }: Card): string[] {
  return tags.filter((tag) => !tag.startsWith('key:') && tag !== GROUP);
}
