import type { Card } from '../../board-adapter/index.ts';
import type { Finding } from '../checks/findings/finding.ts';
import type { GroupKind } from '../state/entries.ts';
import { MOST_TASKS } from '../state/folds/groups.ts';
import type { LoopState } from '../state/state.ts';
import { cardsInFlight } from '../state/state.ts';
import type { ReportedCard } from '../state/verdict.ts';
import { isAboutScore, isOpen, isPlanned } from './kinds.ts';
import { kindOf, labelOf } from './label.ts';
import { partsOf } from './proofs.ts';
import { cardSettingsOf } from './settings.ts';
import { ownText } from './text.ts';

/* A brief offers a group of like cards, since it is calls of the agent that a night costs. */

/** A task with more text than this is a sitting of its own. */
const SMALL_TASK_BYTES = 800;

function groupSize({ groupSizes, frozen }: LoopState, kind: GroupKind): number {
  const { batch = Number.POSITIVE_INFINITY, brief } = frozen.settings;
  // A brief of the person's own knows of one card.
  return brief ? 1 : Math.min(groupSizes[kind], batch);
}

/** How many cards of a source must be on the board, so that each worker can have a full group. */
export function cardsForGroups(state: LoopState, source: Finding['source']): number {
  const size = source === 'diagnostics' ? groupSize(state, source) : 0;
  return size > 1 ? size * (state.place?.workers ?? 1) : 0;
}

function isSmallTask({ title, body = '' }: { title: string; body?: string | undefined }): boolean {
  return Buffer.byteLength(title + body) <= SMALL_TASK_BYTES;
}

/** Undefined for a card that goes alone: a large one, one that may edit tests or must gain a score, and one with a history. */
export function groupKindOf(card: Card, state: LoopState, cards: Card[]): GroupKind | undefined {
  const { attempts, worked, sentBack, broke, handOff } = state.cards[card.id] ?? {};
  const { mayEditTests, research, isGroup } = cardSettingsOf(card, state);
  const { score, tests } = state.frozen.settings;
  const hasHistory = attempts || sentBack || broke || handOff || state.merging?.card === card.id;
  if (hasHistory || mayEditTests || tests?.allowEdits || research || isGroup || (score && isAboutScore(state, card)))
    return undefined;
  const kind = kindOf(card);
  if (kind === 'diagnostics' || kind === 'tests') return kind;
  const isSmall = isSmallTask({ title: card.title, body: ownText(card) });
  return isPlanned(card) && !worked && isSmall && partsOf(card, cards).length === 0 ? 'tasks' : undefined;
}

/** The rule that a file's diagnostics break most often. */
export function mainRuleOf({ rules = {} }: Finding): string | undefined {
  return Object.entries(rules).sort(([, a], [, b]) => b - a)[0]?.[0];
}

/** Tells the cards that are like the first: of its rule, its file or its phase. */
function likeness(kind: GroupKind, first: Card, state: LoopState, findings: Finding[]): (card: Card) => boolean {
  if (kind === 'tasks')
    return (card) => state.phases[card.id] === state.phases[first.id] && card.parent === first.parent;
  const byFingerprint = new Map(findings.map((finding) => [finding.fingerprint, finding]));
  const findingOf = (card: Card): Finding | undefined => byFingerprint.get(labelOf(card).fingerprint ?? '');
  const own = findingOf(first);
  if (kind === 'tests') return (card) => own?.files[0] !== undefined && findingOf(card)?.files[0] === own.files[0];
  const rule = own && mainRuleOf(own);
  return (card) => rule !== undefined && findingOf(card)?.rules?.[rule] !== undefined;
}

/** The cards to offer beside the first, in the order of work. One may wait for those before it in the group. */
export function companionsOf(
  first: Card,
  state: LoopState,
  choices: { cards: Card[]; findings: Finding[]; claims: Record<number, string> },
): Card[] {
  const { cards, findings, claims } = choices;
  const kind = groupKindOf(first, state, cards);
  if (!kind || groupSize(state, kind) === 1) return [];
  const [isLike, inFlight] = [likeness(kind, first, state, findings), cardsInFlight(state)];
  const isFree = ({ id, status, blocked }: Card): boolean =>
    !blocked && !inFlight.has(id) && (claims[id] === 'own' || (status === 'todo' && claims[id] === undefined));
  const open = cards.filter(isOpen);
  const like = open.filter((card) => card.id !== first.id && isFree(card) && isLike(card));
  // Each worker gets its share, so that none stands idle while another holds a group.
  const most = Math.min(groupSize(state, kind), Math.ceil((like.length + 1) / (state.place?.workers ?? 1)));
  const unfinished = new Set(open.flatMap(({ id }) => (id === first.id ? [] : id)));
  const group: Card[] = [];
  for (const card of like) {
    if (group.length + 1 >= most) break;
    if (card.depends_on.some((id) => unfinished.has(id)) || groupKindOf(card, state, cards) !== kind) continue;
    group.push(card);
    unfinished.delete(card.id);
  }
  return group;
}

/** About how many calls a plan takes if all goes well: one for each large card, and groups of small ones that double in size. */
export function expectedCalls(cards: ReportedCard[], state: LoopState): number {
  const most = state.frozen.settings.brief ? 1 : Math.min(state.frozen.settings.batch ?? MOST_TASKS, MOST_TASKS);
  let left = cards.filter((card) => isSmallTask(card) && !card.mayEditTests).length;
  let calls = cards.length - left;
  for (let size = 1; left > 0; size = Math.min(2 * size, most), calls++) left -= size;
  return calls;
}
